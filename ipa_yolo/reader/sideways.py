"""Find text that runs at a right angle to the rest: a table set sideways, or the head of a page that is."""

from collections.abc import Iterator

import numpy as np

from ipa_yolo.document import Glyphs
from ipa_yolo.reader.find import CONVINCING, Found, legible
from ipa_yolo.reader.ink import Ink, levelling
from ipa_yolo.reader.neighbours import areas, joined_boxes, points_in_boxes
from ipa_yolo.reader.recogniser import Recogniser

_MIN_LENGTH = 4  # ems
_WINDOW = 12
_MAX_TRIALS = 8


def _turns_of(recogniser: Recogniser, found: Found, box: np.ndarray) -> int:
    centre, half = (box[:2] + box[2:]) / 2, np.minimum(box[2:] - box[:2] + found.em, _WINDOW * found.em) / 2
    left, top, right, bottom = np.r_[centre - half, centre + half].clip(0).astype(int)
    for turns in (3, 1):
        part = np.ascontiguousarray(np.rot90(found.grey[top:bottom, left:right], turns))
        glyphs = recogniser.find(part, np.array([0, 0, *part.shape[::-1]]), found.em, found.skew)
        if legible(recogniser.named(part, glyphs, found.skew), enough=4)[1] > 0.9 * CONVINCING:
            return turns
    return 0


def sideways_parts(
    recogniser: Recogniser, found: Found, glyphs: Glyphs, ink: Ink
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """The quarter turns that such text needs, the page with that text alone, and the glyphs misread in it."""
    em, level = found.em, glyphs.moved(levelling(found.skew))
    pieces = ink.patches(level[level.confidence > 0.8])
    tall = pieces[(pieces[:, 3] - pieces[:, 1] > 1.5 * em) & (areas(pieces) > em**2)]
    boxes = joined_boxes(tall[np.argsort(-areas(tall))[:200]], (2.5 * em, 2.5 * em))
    boxes = boxes[boxes[:, 3] - boxes[:, 1] > _MIN_LENGTH * em]
    chosen: dict[int, list[np.ndarray]] = {}
    for box in boxes[np.argsort(-areas(boxes))[:_MAX_TRIALS]]:
        within = glyphs[points_in_boxes(level.centres, box[None])[1]]
        if legible(within)[0] > 0.12 * areas(box[None])[0]:
            continue  # upright text, with a few doubtful glyphs above one another
        inside = tall[points_in_boxes((tall[:, :2] + tall[:, 2:]) / 2, box[None])[1]]
        if turns := _turns_of(recogniser, found, ink.to_page(inside[areas(inside).argmax()][None])[0]):
            # The page number of a sideways head is too short to be tried, and lies in line with it.
            in_line = (pieces[:, 0] < box[2]) & (pieces[:, 2] > box[0]) & (box[2] - box[0] < 2 * em)
            chosen.setdefault(turns, []).extend([box, *pieces[in_line]])
    for turns, own in chosen.items():
        grown = np.array(own) + 0.6 * em * np.array([-1, -1, 1, 1])
        alone = np.full_like(found.grey, np.median(ink.ground))
        for left, top, right, bottom in ink.to_page(grown).clip(0).astype(int):
            alone[top:bottom, left:right] = found.grey[top:bottom, left:right]
        yield turns, alone, points_in_boxes(level.centres, grown)[1]
