"""What the reader returns. Boxes are x0, y0, x1, y1 in the pixels of the upright page."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Glyphs:
    """Parallel arrays with a row for each printed symbol. A combining mark has a row of its own."""

    names: Sequence[str]
    boxes: np.ndarray
    presence: np.ndarray  # the probability that there is a glyph at all
    classes: np.ndarray  # indices into `names`, the best guess first
    probabilities: np.ndarray  # of those classes
    baselines: np.ndarray
    sizes: np.ndarray  # the em of the line's type
    space_logits: np.ndarray  # above 0 where a word seems to start

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, rows: Any) -> "Glyphs":
        return Glyphs(self.names, *(getattr(self, field.name)[rows] for field in fields(self)[1:]))

    @staticmethod
    def join(parts: Sequence["Glyphs"]) -> "Glyphs":
        columns = ([getattr(part, field.name) for part in parts] for field in fields(Glyphs)[1:])
        return Glyphs(parts[0].names, *map(np.concatenate, columns))

    @property
    def symbols(self) -> list[str]:
        return [self.names[index] for index in self.classes[:, 0].tolist()]

    @property
    def confidence(self) -> np.ndarray:
        return self.presence * self.probabilities[:, 0]

    @property
    def centres(self) -> np.ndarray:
        return (self.boxes[:, :2] + self.boxes[:, 2:]) / 2

    def moved(self, affine: np.ndarray) -> "Glyphs":
        """The glyphs under a 2×3 map that shifts, scales and turns them a little; boxes stay upright."""
        scale, centres = np.hypot(*affine[:, :2]), self.centres
        half = (self.boxes[:, 2:] - self.boxes[:, :2]) / 2 * scale
        baselines = centres[:, 0] * affine[1, 0] + self.baselines * affine[1, 1] + affine[1, 2]
        centres = centres @ affine[:, :2].T + affine[:, 2]
        boxes = np.hstack([centres - half, centres + half])
        return replace(self, boxes=boxes, baselines=baselines, sizes=self.sizes * scale[1])


@dataclass(frozen=True)
class Word:
    text: str
    rows: list[int]  # of the page's glyphs, in the order of the text
    underlines: list[int]  # for each of those rows: 0 none, 1 single, 2 double


@dataclass(frozen=True)
class Line:
    words: list[Word]

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


@dataclass(frozen=True)
class Block:
    """Lines that are read from top to bottom: a column, a heading or a table."""

    lines: list[Line]


@dataclass(frozen=True)
class Page:
    number: int  # from 1
    width: int
    height: int
    glyphs: Glyphs
    blocks: list[Block]

    @property
    def lines(self) -> list[Line]:
        return [line for block in self.blocks for line in block.lines]

    @property
    def text(self) -> str:
        return "".join(line.text + "\n" for line in self.lines)


@dataclass(frozen=True)
class Document:
    source: Path
    pages: list[Page]

    @property
    def text(self) -> str:
        return "\f".join(page.text for page in self.pages)
