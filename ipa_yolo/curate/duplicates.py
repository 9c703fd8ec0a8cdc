"""Find pictures that are the same, or copies of one another after resizing, compression, shifts or other light."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ipa_yolo.reader.prepare import resized
from ipa_yolo.sample import digest

_SKETCH, _LONGER_SIDE = 20, 384
_CANDIDATES = 4
_SIMILAR_SKETCHES, _SIMILAR_DETAIL = 0.6, 0.75  # correlations; pages of one book differ in their detail


class Likeness(NamedTuple):
    digest: str
    small: np.ndarray

    @staticmethod
    def of(grey: np.ndarray) -> Likeness:
        return Likeness(digest(grey), resized(grey, min(1, _LONGER_SIDE / max(grey.shape))))


def _sketch(small: np.ndarray) -> np.ndarray:
    sketch = cv2.resize(small.astype(np.float32), (_SKETCH, _SKETCH), interpolation=cv2.INTER_AREA)
    sketch = (sketch - cv2.GaussianBlur(sketch, (0, 0), 4)).ravel()
    return (sketch - sketch.mean()) / (np.linalg.norm(sketch - sketch.mean()) + 1e-6)


def _detail(image: np.ndarray) -> np.ndarray:
    """Changes along the lines alone: across them, any two pages of text are alike."""
    smooth = cv2.GaussianBlur(image, (0, 0), 1.0)
    return (smooth - cv2.blur(smooth, (9, 1)))[3:-3, 3:-3].ravel()


def _is_copy(first: np.ndarray, second: np.ndarray) -> bool:
    size = min(first.shape, second.shape)[::-1]
    if min(size) < 16 or abs(np.log(first.shape[1] / len(first) * len(second) / second.shape[1])) > 0.15:
        return False
    one, other = (cv2.resize(image, size, interpolation=cv2.INTER_AREA).astype(np.float32) for image in (first, second))
    warp = np.eye(2, 3, dtype=np.float32)
    try:
        for scale in (0.25, 0.5):  # the coarse fit finds what is too far off for the fine one
            pair = [cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) for image in (one, other)]
            warp[:, 2] *= scale
            cv2.findTransformECC(
                pair[0], pair[1], warp, cv2.MOTION_AFFINE, (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 1e-3)
            )
            warp[:, 2] /= scale
    except cv2.error:  # no fit
        warp = np.eye(2, 3, dtype=np.float32)
    laid = cv2.warpAffine(
        other, warp, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE
    )
    a, b = _detail(one), _detail(laid)
    return bool(a @ b > _SIMILAR_DETAIL * np.linalg.norm(a) * np.linalg.norm(b))


def _near_pairs(pictures: Sequence[np.ndarray]) -> Iterator[tuple[int, int]]:
    sketches, pairs = np.array([_sketch(picture) for picture in pictures]), set()
    for start in range(0, len(pictures), 1000):
        for index, alike in enumerate(sketches[start : start + 1000] @ sketches.T, start):
            alike[index] = 0
            close = np.flatnonzero(alike > _SIMILAR_SKETCHES)
            pairs |= {
                (min(index, other), max(index, other))
                for other in close[np.argsort(-alike[close])[:_CANDIDATES]].tolist()
            }
    return (pair for pair in sorted(pairs) if _is_copy(pictures[pair[0]], pictures[pair[1]]))


def duplicate_pairs(likenesses: Sequence[Likeness]) -> list[tuple[int, int]]:
    """Of indices. A set of identical pictures is tied to its first."""
    first_with: dict[str, int] = {}
    exact = [(first, i) for i, each in enumerate(likenesses) if (first := first_with.setdefault(each.digest, i)) != i]
    distinct = list(first_with.values())
    return exact + [(distinct[a], distinct[b]) for a, b in _near_pairs([likenesses[index].small for index in distinct])]
