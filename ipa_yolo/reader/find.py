"""Find the glyphs of a page, whatever its text size and skew."""

import numpy as np

from ipa_yolo.document import Glyphs
from ipa_yolo.reader.detector import detect
from ipa_yolo.reader.network import Network
from ipa_yolo.reader.prepare import survey, view

MIN_EM = 9  # pixels; smaller text is not enlarged further
_PROBE = np.array([14, 7])  # width and height in ems of the window that measures the text
_SURE = 0.6


def _measured_size(glyphs: Glyphs) -> float | None:
    sure = glyphs.sizes[glyphs.confidence > _SURE]
    return float(np.median(sure)) if len(sure) else None


def _read_part(detector: Network, grey: np.ndarray, box: np.ndarray, em: float, skew: float) -> Glyphs:
    """The glyphs in a box of the page, in the page's pixels."""
    left, top, right, bottom = box.clip(0, grey.shape[::-1] * 2).astype(int)
    part = view(grey[top : max(bottom, top + 1), left : max(right, left + 1)], em, skew)
    return detect(detector, part.image).moved(part.to_page + np.array([[0, 0, left], [0, 0, top]]))


def _probe(detector: Network, grey: np.ndarray, centre: np.ndarray, em: float, skew: float) -> float:
    """Let the detector measure the text around a point, starting from a guess."""
    for _ in range(3):
        em = max(em, MIN_EM)
        corner = (centre - _PROBE * em / 2).clip(0)
        measured = _measured_size(_read_part(detector, grey, np.r_[corner, corner + _PROBE * em], em, skew))
        if measured is None or abs(np.log(measured / em)) < 0.2:
            return max(measured or em, MIN_EM)
        em = measured
    return max(em, MIN_EM)


def _busiest_point(blots: np.ndarray, em: float) -> np.ndarray:
    centres = (blots[:, :2] + blots[:, 2:]) / 2
    letters = centres[np.abs(np.log((blots[:, 3] - blots[:, 1]) / (0.62 * em))) < 0.6]
    cells = (letters // (_PROBE * em)).astype(int) @ (1, 1 << 16)
    distinct, counts = np.unique(cells, return_counts=True)
    return letters[cells == distinct[counts.argmax()]].mean(0)


def find_glyphs(detector: Network, grey: np.ndarray) -> tuple[Glyphs, float]:
    """The glyphs in the page's pixels, and the skew of its lines in radians."""
    if (first_look := survey(grey)) is None:
        return detect(detector, np.full((1, 1), 255, np.uint8))[:0], 0.0
    em, skew, blots = first_look
    em = _probe(detector, grey, _busiest_point(blots, em), em, skew)
    inked = np.r_[blots[:, :2].min(0) - 1.5 * em, blots[:, 2:].max(0) + 1.5 * em]
    glyphs = _read_part(detector, grey, inked, em, skew)
    overall = _measured_size(glyphs)
    if overall and overall >= MIN_EM and abs(np.log(overall / em)) > 0.17:  # the probe fell on unusual text
        em = overall
        glyphs = _read_part(detector, grey, inked, em, skew)
    return glyphs, skew
