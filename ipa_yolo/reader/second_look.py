"""Read again, each at its own size and in its own colours, the patches that the first reading did not explain."""

from dataclasses import replace

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.document import Glyphs
from ipa_yolo.reader.find import Found, look
from ipa_yolo.reader.ink import Ink, levelling
from ipa_yolo.reader.neighbours import areas, overlap, points_in_boxes
from ipa_yolo.reader.recogniser import Recogniser

USUAL_SIZES = (0.72, 1.35)  # times the size of the main text, which the first reading serves well
_MAX_PATCHES = 40  # the largest; a page has more only where it is all picture


def _worth(glyphs: Glyphs) -> float:
    return float((areas(glyphs.boxes) * (glyphs.confidence - 0.4).clip(0)).sum())


def _is_light_on_dark(part: np.ndarray) -> bool:
    darkest, lightest = np.percentile(part[::2, ::2], (2, 98))
    ground = np.median(np.concatenate([part[0], part[-1], part[:, 0], part[:, -1]]))
    return bool(lightest - ground > 1.5 * (ground - darkest))


def _read_patch(recogniser: Recogniser, found: Found, box: np.ndarray) -> Glyphs | None:
    sides = box[2:] - box[:2]
    margin = min(0.25 * sides.min(), 0.5 * found.em)
    left, top, right, bottom = (box + margin * np.array([-1, -1, 1, 1])).clip(0, found.grey.shape[::-1] * 2).astype(int)
    part = found.grey[top:bottom, left:right]
    if min(part.shape) < 6:
        return None
    if _is_light_on_dark(part):
        part = 255 - part
    elif sides.min() < USUAL_SIZES[1] * found.em and sides.max() < 2.5 * found.em:
        return None  # a doubtful glyph of the usual size, or a blot
    # Paper around it lets the light be measured where the strokes are thick.
    pad = round(min(sides.min(), 3 * found.em) / 2)
    part = np.pad(part, pad, constant_values=np.percentile(part[::2, ::2], 80))
    first = look(recogniser, part, found.skew)
    if not first or not _worth(first.glyphs):
        return None
    glyphs = recogniser.named(part, recogniser.find(part, first.inked, first.em, found.skew), found.skew)
    return glyphs.moved(np.array([[1, 0, left - pad], [0, 1, top - pad]]))


def _with_circles_enlarged(recogniser: Recogniser, found: Found) -> Glyphs:
    """The digit in a circled number is half as high as any other, and reads better larger."""
    glyphs, is_circled = found.glyphs, frozenset(alphabet.CIRCLED_NUMBERS).__contains__
    classes, probabilities = glyphs.classes.copy(), glyphs.probabilities.copy()
    for row in np.flatnonzero(glyphs.where(is_circled) & (probabilities[:, 0] < 0.9)):
        side = glyphs.boxes[row, 3] - glyphs.boxes[row, 1]
        near = recogniser.find(found.grey, glyphs.boxes[row] + side * np.array([-1, -0.3, 1, 0.3]), side / 1.4, 0)
        near = near[points_in_boxes(near.centres, glyphs.boxes[[row]])[1]]
        if len(near := near[near.where(is_circled)]) and near.probabilities[0, 0] > probabilities[row, 0]:
            classes[row], probabilities[row] = near.classes[0], near.probabilities[0]
    return replace(glyphs, classes=classes, probabilities=probabilities)


def second_look(recogniser: Recogniser, found: Found, ink: Ink) -> Glyphs:
    glyphs, to_level = _with_circles_enlarged(recogniser, found), levelling(found.skew)
    level = glyphs.moved(to_level)
    usual = (glyphs.sizes > USUAL_SIZES[0] * found.em) & (glyphs.sizes < USUAL_SIZES[1] * found.em)
    patches = ink.patches(level[usual & (glyphs.confidence > 0.5)])
    kept, parts = np.ones(len(glyphs), bool), []
    for patch in patches[np.argsort(-areas(patches))[:_MAX_PATCHES]]:
        if (again := _read_patch(recogniser, found, ink.to_page(patch[None])[0])) is None:
            continue
        old = points_in_boxes(level.centres, patch[None])[1]
        again = again[points_in_boxes(again.moved(to_level).centres, patch[None])[1]]
        covered = float(areas(again.boxes).sum())
        legible = covered > 0.25 * areas(patch[None])[0] and _worth(again) > 0.25 * covered
        if legible and _worth(again) > 1.1 * _worth(glyphs[old]):
            kept[old] = False
            parts.append(again)
    if not parts:
        return glyphs
    # A glyph on the border of a patch may have been found from both sides.
    both = Glyphs.join([glyphs[kept], *parts])
    first, second = points_in_boxes(both.centres, both.boxes)
    repeats = (first < second) & (second >= kept.sum()) & (overlap(both.boxes[first], both.boxes[second]) > 0.4)
    return both[np.setdiff1d(np.arange(len(both)), second[repeats])]
