"""Find the glyphs of a page, whatever its text size, skew, orientation and colours."""

from typing import NamedTuple

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.document import Glyphs
from ipa_yolo.reader.neighbours import areas
from ipa_yolo.reader.prepare import survey
from ipa_yolo.reader.recogniser import Recogniser

MIN_EM = 9  # pixels; smaller text is not enlarged further
_PROBE = 10  # ems a side of the window that measures the text
_SURE = 0.6
CONVINCING = 0.72  # the legibility at which no other orientation is tried
_CLEARLY_BETTER = 1.25


class Look(NamedTuple):
    """What a small window shows of a page."""

    grey: np.ndarray
    em: float
    skew: float
    inked: np.ndarray  # the box around all ink
    window: np.ndarray
    glyphs: Glyphs


class Found(NamedTuple):
    """Glyphs in the pixels of `grey`: the page turned upright, with its main text dark on light."""

    grey: np.ndarray
    glyphs: Glyphs
    em: float
    skew: float = 0.0  # radians, clockwise
    turns: int = 0  # quarter turns anticlockwise that made the page upright
    inverted: bool = False


def measured_size(glyphs: Glyphs) -> float | None:
    sure = glyphs.sizes[glyphs.confidence > _SURE]
    return float(np.median(sure)) if len(sure) else None


def _busiest_point(blots: np.ndarray, em: float) -> np.ndarray:
    centres = (blots[:, :2] + blots[:, 2:]) / 2
    letters = centres[np.abs(np.log((blots[:, 3] - blots[:, 1]) / (0.62 * em))) < 0.6]
    cells = (letters // (_PROBE * em)).astype(int) @ (1, 1 << 16)
    distinct, counts = np.unique(cells, return_counts=True)
    return letters[cells == distinct[counts.argmax()]].mean(0)


def look(recogniser: Recogniser, grey: np.ndarray, known_skew: float | None = None) -> Look | None:
    """Let the detector measure the busiest text, starting from the sizes of its blots. None without ink."""
    if (surveyed := survey(grey, known_skew)) is None:
        return None
    em, skew, blots = surveyed
    centre = _busiest_point(blots, em)
    for _ in range(3):
        tried = max(em, MIN_EM)
        corner = (centre - _PROBE * tried / 2).clip(0)
        window = np.r_[corner, corner + _PROBE * tried]
        glyphs = recogniser.find(grey, window, tried, skew)
        em = measured_size(glyphs) or tried
        if abs(np.log(em / tried)) < 0.2:
            break
    em = max(em, MIN_EM)
    inked = np.r_[blots[:, :2].min(0) - 1.5 * em, blots[:, 2:].max(0) + 1.5 * em]
    return Look(grey, em, skew, inked, window, glyphs)


def legible(glyphs: Glyphs, enough: int = 10) -> tuple[float, float]:
    """The area of what reads well, and its share of all glyphs, which is less for fewer than `enough`.

    Many letters upside down are phonetic letters too, so those count for less than plain ones and hanzi.
    """
    plain = glyphs.where(lambda name: name.isascii() or alphabet.is_hanzi(name))
    sizes = areas(glyphs.boxes) * glyphs.where(lambda name: name.isalnum() or name == alphabet.UNREAD_LETTER)
    area = float((sizes * glyphs.confidence**2 * np.where(plain, 1, 0.7)).sum())
    return area, area / (float(sizes.sum()) + 1e-6) * min(1, np.count_nonzero(sizes) / enough)


def _best_turn(recogniser: Recogniser, first: Look) -> tuple[int, float]:
    """The quarter turns after which the window reads best, and how legible it is then."""
    legibility = legible(recogniser.named(first.grey, first.glyphs, first.skew))[1]
    if legibility >= CONVINCING:
        return 0, legibility
    left, top, right, bottom = first.window.astype(int)
    trials = []
    for turns in range(4):
        part = np.ascontiguousarray(np.rot90(first.grey[top:bottom, left:right], turns))
        glyphs = recogniser.find(part, np.array([0, 0, *part.shape[::-1]]), first.em, 0)
        area, share = legible(recogniser.named(part, glyphs, 0))
        trials.append(
            (area * _CLEARLY_BETTER, 0, max(share, legibility)) if not turns else (area * (share > 0.4), turns, share)
        )
    return max(trials, key=lambda trial: trial[0])[1:]


def find_glyphs(recogniser: Recogniser, grey: np.ndarray, may_turn: bool = True) -> Found:
    best: tuple[float, Look, int, bool] | None = None
    for inverted in (False, True):
        if first := look(recogniser, 255 - grey if inverted else grey):
            turns, legibility = _best_turn(recogniser, first)
            if best is None or legibility > max(0.4, _CLEARLY_BETTER * best[0]):
                best = legibility, first, turns * may_turn, inverted
            if legibility > 0.55:
                break
    if best is None:
        return Found(grey, recogniser.find(grey, np.zeros(4), MIN_EM, 0)[:0], MIN_EM)
    _, first, turns, inverted = best
    grey = np.ascontiguousarray(np.rot90(first.grey, turns))
    _, em, skew, inked, *_ = (look(recogniser, grey) if turns else None) or first
    glyphs = recogniser.find(grey, inked, em, skew)
    overall = measured_size(glyphs)
    if overall and overall >= MIN_EM and abs(np.log(overall / em)) > 0.17:  # the window fell on unusual text
        glyphs = recogniser.find(grey, inked, overall, skew)
    return Found(grey, recogniser.named(grey, glyphs, skew), max(overall or em, MIN_EM), skew, turns, inverted)


def find_turned(recogniser: Recogniser, found: Found, turns: int) -> Found:
    """Read a page again after more quarter turns, at the size and skew that are known."""
    grey = np.ascontiguousarray(np.rot90(found.grey, turns))
    glyphs = recogniser.find(grey, np.array([0, 0, *grey.shape[::-1]]), found.em, found.skew)
    glyphs, em = recogniser.named(grey, glyphs, found.skew), max(measured_size(glyphs) or found.em, MIN_EM)
    return found._replace(grey=grey, glyphs=glyphs, em=em, turns=(found.turns + turns) % 4)


def turned_back(boxes: np.ndarray, found: Found) -> np.ndarray:
    """Boxes in the pixels of the user's own image."""
    height, width = found.grey.shape
    boxes = boxes.clip(0, (width, height, width, height))
    for _ in range(found.turns):
        boxes = np.stack([height - boxes[:, 3], boxes[:, 0], height - boxes[:, 1], boxes[:, 2]], 1)
        height, width = width, height
    return boxes
