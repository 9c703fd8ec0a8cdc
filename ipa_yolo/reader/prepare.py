"""Make a page look like the detector's training text: evenly lit, level, and of one size."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ipa_yolo.sample import TEXT_SIZE

GRID = 32  # the network's coarsest stride divides this
MAX_SKEW = 12  # degrees
_SURVEY_PIXELS = 1_500_000


def resized(grey: np.ndarray, scale: float) -> np.ndarray:
    size = max(1, round(grey.shape[1] * scale)), max(1, round(grey.shape[0] * scale))
    # Interpolation skips pixels beyond a halving, and averaging over areas is slow at other ratios.
    while grey.shape[1] >= 1.7 * size[0] and min(grey.shape) >= 2:
        grey = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(grey, size, interpolation=cv2.INTER_CUBIC if grey.shape[1] < size[0] else cv2.INTER_LINEAR)


def padded(grey: np.ndarray, at_least: Sequence[int] = (0, 0)) -> np.ndarray:
    height, width = (math.ceil(max(sides) / GRID) * GRID for sides in zip(grey.shape, at_least, strict=True))
    return cv2.copyMakeBorder(grey, 0, height - len(grey), 0, width - grey.shape[1], cv2.BORDER_CONSTANT, value=255)


def flatten_light(grey: np.ndarray, em: float = TEXT_SIZE) -> np.ndarray:
    """Divide by the brightness of the paper nearby, then stretch the contrast until ink is black."""
    small = resized(grey, min(1, 8 / em))
    paper = cv2.blur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8)), (5, 5))
    # The floor keeps the noise of a dark desk from being stretched into ink.
    floor = max(1, int(np.percentile(paper[::4, ::4], 90)) // 4)
    paper = cv2.resize(np.maximum(paper, floor), grey.shape[::-1])
    flat = cv2.divide(cv2.max(grey, np.full_like(grey, floor // 2)), paper, scale=255)
    sample = np.ascontiguousarray(flat[::3, ::3])
    threshold, _ = cv2.threshold(sample, 0, 255, cv2.THRESH_OTSU)
    ink = sample[sample <= threshold]
    black = min(float(np.percentile(ink, 10)), 175) if ink.size else 0
    return cv2.LUT(flat, np.interp(np.arange(256), (black, 250), (0, 255)).round().astype(np.uint8))


class Survey(NamedTuple):
    """A first look at a page, in its own pixels."""

    em: float  # within a factor of about 1.5; the detector measures it better
    skew: float  # radians, clockwise
    blots: np.ndarray  # boxes of the connected pieces of ink


def survey(grey: np.ndarray, known_skew: float | None = None) -> Survey | None:
    """None for a page without ink."""
    scale = 0.5 ** max(0, math.floor(math.log(grey.size / _SURVEY_PIXELS, 4) + 0.5))
    small = flatten_light(resized(grey, scale), max(48, min(grey.shape) * scale / 25))
    _, _, stats, _ = cv2.connectedComponentsWithStats((small < 150).view(np.uint8))
    stats = stats[1:].astype(np.float32)
    width, height = stats[:, 2], stats[:, 3]
    stats = stats[(height >= 3) & (width < 8 * height) & (height < 12 * width)]
    if not len(stats):
        return None
    blots = np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]]) / scale
    heights = np.sort(blots[:, 3] - blots[:, 1])
    # Weighting by height keeps specks from outvoting letters; the cap does the same for pictures.
    weights = np.minimum(heights, 2 * np.percentile(heights, 90)).cumsum()
    typical = float(heights[np.searchsorted(weights, weights[-1] / 2)])
    letters = blots[np.abs(np.log((blots[:, 3] - blots[:, 1]) / typical)) < 0.6]
    return Survey(typical / 0.62, _skew(letters, typical) if known_skew is None else known_skew, blots)


def _skew(letters: np.ndarray, height: float) -> float:
    """The angle at which the feet of the letters gather most sharply into lines."""
    if len(letters) < 12:
        return 0.0
    letters = letters[letters[:, 1].argsort()[:4000]]
    x, y = (letters[:, 0] + letters[:, 2]) / 2, letters[:, 3]

    def sharpness(degrees: float) -> float:
        across = (y - x * math.tan(math.radians(degrees))) / (height / 6)
        counts = np.convolve(np.bincount((across - across.min()).astype(int)), (1, 2, 1))
        return float(counts @ counts) * (1 - 0.004 * abs(degrees))

    coarse = max(np.arange(-MAX_SKEW, MAX_SKEW + 0.1, 0.5).tolist(), key=sharpness)
    return math.radians(max((coarse + np.arange(-0.4, 0.41, 0.1)).tolist(), key=sharpness))


class View(NamedTuple):
    """A part of a page as the detector sees it."""

    image: np.ndarray
    to_page: np.ndarray  # 2×3 affine map from its pixels to the page's


def view(grey: np.ndarray, em: float, skew: float) -> View:
    scale = TEXT_SIZE / em
    # The light is flattened at whichever size is the smaller.
    image = flatten_light(resized(grey, scale)) if scale < 1 else resized(flatten_light(grey, em), scale)
    to_page = np.diag([grey.shape[1] / image.shape[1], len(grey) / len(image), 1])
    if abs(skew) > math.radians(0.6):  # less than this is not worth the blur of turning
        cos, sin = math.cos(skew), math.sin(skew)
        size = np.abs([[cos, sin], [sin, cos]]) @ image.shape[::-1]
        turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        turn[:2, 2] = np.array(image.shape[::-1]) / 2 - turn[:2, :2] @ size / 2
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        image = cv2.warpAffine(image, turn[:2], tuple(np.ceil(size).astype(int)), flags=flags, borderValue=(255,))
        to_page = to_page @ turn
    return View(image, to_page[:2])
