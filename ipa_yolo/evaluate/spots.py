"""A text as the error rates count it, with the place of each character on its page."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.document import Page
from ipa_yolo.files import replacing


class Spots(NamedTuple):
    """Parallel arrays with a row for each code point of the text after NFD, without white space."""

    symbols: np.ndarray
    gaps: np.ndarray  # before it: 0 none, 1 a space, 2 a line break
    boxes: np.ndarray
    confidence: np.ndarray
    lines: np.ndarray  # counted through the whole file
    pages: np.ndarray
    turns: np.ndarray  # degrees clockwise

    @property
    def text(self) -> str:
        return "".join(self.symbols.tolist())

    def spelled(self, rows: Sequence[int]) -> str:
        symbols, gaps = self.symbols[rows].tolist(), self.gaps[rows].tolist()
        return unicodedata.normalize(
            "NFC", "".join(" " * bool(gap) + s for s, gap in zip(symbols, gaps, strict=True))
        ).strip()

    def masked(self) -> Spots:
        return self._replace(symbols=np.array(list(alphabet.mask_hanzi(self.text)), "U1"))

    def save(self, path: Path) -> None:
        with replacing(path) as partial, partial.open("wb") as file:
            np.savez(file, *self)

    @staticmethod
    def load(path: Path) -> Spots:
        with np.load(path) as arrays:
            return Spots(*arrays.values())


def _table(rows: list[tuple]) -> Spots:
    kinds = ("U1", "i8", "f4", "f4", "i8", "i8", "i8")
    spots = Spots(*(np.array([row[index] for row in rows], kind) for index, kind in enumerate(kinds)))
    return spots._replace(boxes=spots.boxes.reshape(-1, 4))


def page_spots(pages: Sequence[Page]) -> Spots:
    rows: list[tuple] = []
    lines = ((page, b.turn, line) for page in pages for b in page.blocks if b.kind != "figure" for line in b.lines)
    for number, (page, turn, line) in enumerate(lines):
        gap = 2
        for word in line.words:
            for text, (base, *marks), _ in page.characters(word):
                mark_rows = {page.glyphs.names[page.glyphs.classes[row, 0]]: row for row in marks}
                for symbol in "".join(unicodedata.normalize("NFD", text).split()):
                    row = mark_rows.get(symbol, base)
                    rows.append((symbol, gap, page.boxes[row], page.confidences[row], number, page.number, turn))
                    gap = 0
            gap = 1
    return _table(rows)


def text_spots(text: str) -> Spots:
    """A transcription, whose places are unknown."""
    rows, gap = [], 2
    for symbol in unicodedata.normalize("NFD", text):
        if not symbol.isspace():
            rows.append((symbol, gap, (0, 0, 0, 0), 1, 0, 1, 0))
        gap = max(gap, 1 + (symbol in "\n\f")) if symbol.isspace() else 0
    return _table(rows)
