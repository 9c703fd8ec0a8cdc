"""Find the boxes of glyphs that are known to be in a piece of ink."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.reader.prepare import flatten_light
from ipa_yolo.sample import Label

# Rough shapes in ems. They only say where to look for the gap between two pieces of ink.
_NARROW = frozenset("ijltfrIɪɩɨıɾ1.,:;!|ʻʼˈˌ'()[]ː")
_WIDE = frozenset("mwMWɯɰɱæœʍ")
_SHORT = frozenset("acegijmnopqrsuvwxyzɑɐɒæɛɜəɘɤɨɪɯɵøœɔʉʊʌʏᴀᴇɩɷıɡŋɲɳɱɣɕʑʒɹɾɿʅχ")
_DESCENDING = frozenset("gjpqyɡŋɲɳɱɣʒʃʅʂʐɖʈɥχβɸɽɻɭ")
_MARK_HEIGHT = 0.2


def width_of(symbol: str) -> float:
    if alphabet.is_chinese(symbol):
        return 1.0
    if symbol in _NARROW or symbol in alphabet.RAISED or symbol in alphabet.LOWERED:
        return 0.31
    return 0.75 if symbol in _WIDE or symbol.isupper() else 0.5


def _cuts(profile: np.ndarray, expected: Sequence[float], reach: float) -> list[int]:
    """From 0 to the end, with a cut where there is least ink near each expected place."""
    places = np.arange(len(profile))
    thinness = np.sqrt(profile / max(1, profile.max()))
    inner = (int((thinness + 0.35 * ((places + 0.5 - place) / reach) ** 2).argmin()) for place in expected)
    return [0, *inner, len(profile)]


class Piece:
    """Ink, and where its top left corner lies on the page."""

    def __init__(self, ink: np.ndarray, left: int, top: int) -> None:
        x, y, width, height = cv2.boundingRect(ink) if ink.size else (0, 0, 0, 0)
        self.ink, self.left, self.top = ink[y : y + height, x : x + width], left + x, top + y
        self.box = self.left, self.top, self.left + width, self.top + height

    def __bool__(self) -> bool:
        return bool(self.ink.size)

    def across(self, symbols: Sequence[str]) -> list[Piece]:
        """A piece for each symbol, from the left."""
        ends = np.cumsum([width_of(symbol) for symbol in symbols])
        em = self.ink.shape[1] / ends[-1]
        cuts = _cuts(self.ink.sum(0), ends[:-1] * em, 0.16 * em)
        return [Piece(self.ink[:, cuts[i] : cuts[i + 1]], self.left + cuts[i], self.top) for i in range(len(symbols))]

    def down(self, heights: Sequence[float], em: float) -> list[Piece]:
        """Cut near the given heights on the page."""
        cuts = _cuts(self.ink.sum(1), [height - self.top for height in heights], 0.17 * em)
        return [Piece(self.ink[cuts[i] : cuts[i + 1]], self.left, self.top + cuts[i]) for i in range(len(cuts) - 1)]


class Cutter:
    """For one page, with the boxes that are known on it."""

    def __init__(self, grey: np.ndarray, boxes: np.ndarray, em: float) -> None:
        self.grey, self.boxes, self.em = grey, boxes, em

    @cached_property
    def _ink(self) -> np.ndarray:
        return (flatten_light(self.grey, self.em) < 175).view(np.uint8)

    def piece(self, zone: Sequence[float], own: Sequence[Label] = ()) -> Piece:
        """The ink in a zone, without specks and without that of known boxes other than `own`."""
        left, top, right, bottom = np.round(zone).clip(0, self.grey.shape[::-1] * 2).astype(int).tolist()
        ink, corner = self._ink[top:bottom, left:right], np.array([left, top] * 2)
        if not ink.size:
            return Piece(ink, left, top)
        near = self.boxes[((self.boxes[:, :2] < (right, bottom)) & (self.boxes[:, 2:] > (left, top))).all(1)]
        allowed = np.ones_like(ink)
        for boxes, value in ((near + np.array([-1, -1, 1, 1]), 0), ([label.box for label in own], 1)):
            for x0, y0, x1, y1 in (np.reshape(boxes, (-1, 4)) - corner).round().clip(0).astype(int).tolist():
                allowed[y0:y1, x0:x1] = value
        _, blots, stats, _ = cv2.connectedComponentsWithStats(ink & allowed)
        large = stats[:, 4] >= 0.004 * self.em**2
        large[0] = False
        return Piece(large[blots.astype(int)].view(np.uint8), left, top)


def with_marks(piece: Piece, base: Label, marks: Sequence[str], em: float) -> list[Label] | None:
    """Share a piece out between a base and its marks. None if one of them would have no ink."""
    if not piece or not marks:
        return [base.at(piece.box)] if piece else None
    above, below = ([mark for mark in marks if alphabet.side_of(mark) == side] for side in (-1, 1))
    _, top, _, bottom = piece.box
    baseline = base.baseline if np.isfinite(base.baseline) else bottom - _MARK_HEIGHT * em * len(below)
    head = max(baseline - em * (0.52 if base.symbol in _SHORT else 0.74), top + 0.06 * em)
    foot = min(baseline + em * (0.25 if base.symbol in _DESCENDING else 0.04), bottom - 0.04 * em)
    heights = [*np.linspace(top, head, len(above) + 1)[1:], *np.linspace(foot, bottom, len(below) + 1)[:-1]]
    parts = piece.down(heights, em)
    if not all(parts):
        return None
    left, top, right, bottom = parts[len(above)].box
    boxes = dict(zip([*above[::-1], "", *below], (part.box for part in parts), strict=True))
    overlay = left, (top + bottom) / 2 - 0.1 * em, right, (top + bottom) / 2 + 0.1 * em
    mark = base._replace(starts_word=0 * base.starts_word)
    return [base.at(boxes[""]), *(mark._replace(symbol=symbol).at(boxes.get(symbol, overlay)) for symbol in marks)]
