"""What the reader returns. Boxes are x0, y0, x1, y1 in the pixels of the user's image, as a viewer shows it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ipa_yolo import alphabet

Box = list[float]
DOUBTFUL = 0.6  # a glyph with less confidence is marked for the proofreader


@dataclass(frozen=True)
class Glyphs:
    """Parallel arrays with a row for each printed symbol. A combining mark has a row of its own."""

    names: Sequence[str]
    boxes: np.ndarray
    presence: np.ndarray  # the probability that there is a glyph at all
    classes: np.ndarray  # indices into `names`, the best guess first
    probabilities: np.ndarray  # of those classes
    baselines: np.ndarray  # y, with the text turned upright
    sizes: np.ndarray  # the em of the line's type
    space_logits: np.ndarray  # above 0 where a word seems to start

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, rows: Any) -> Glyphs:
        return Glyphs(self.names, *(getattr(self, column.name)[rows] for column in fields(self)[1:]))

    @staticmethod
    def join(parts: Sequence[Glyphs]) -> Glyphs:
        """Of two lists of names, the longer must begin with the shorter."""
        columns = ([getattr(part, column.name) for part in parts] for column in fields(Glyphs)[1:])
        return Glyphs(max((part.names for part in parts), key=len), *map(np.concatenate, columns))

    @property
    def symbols(self) -> list[str]:
        return [self.names[index] for index in self.classes[:, 0].tolist()]

    def where(self, test: Callable[[str], object]) -> np.ndarray:
        """Whether each glyph's symbol passes a test."""
        used, positions = np.unique(self.classes[:, 0], return_inverse=True)
        return np.array([bool(test(self.names[index])) for index in used.tolist()], bool)[positions]

    @property
    def confidence(self) -> np.ndarray:
        return self.presence * self.probabilities[:, 0]

    @cached_property
    def centres(self) -> np.ndarray:
        return (self.boxes[:, :2] + self.boxes[:, 2:]) / 2

    def moved(self, affine: np.ndarray) -> Glyphs:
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
    gap: float = 0.0  # ems of white space before it


@dataclass(frozen=True)
class Line:
    """Lengths are in ems of the page's main text, and count from the margins of the line's column."""

    words: list[Word]
    indent: float = 0.0
    room: float = 0.0  # left over at its end
    space_above: float = 1.0  # in usual steps from line to line; infinite at the top of a column
    size: float = 1.0

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def rows(self) -> list[int]:
        return [row for word in self.words for row in word.rows]


@dataclass(frozen=True)
class Cell:
    """Its place counts from 0, and its size is in rows and columns."""

    row: int
    column: int
    height: int
    width: int
    lines: list[Line]


@dataclass(frozen=True)
class Block:
    kind: str  # text, heading, caption, footnote, table, figure; or furniture: head, margin, foot, page_number
    lines: list[Line]  # of a table, its rows
    cells: list[Cell] = field(default_factory=list)
    box: Box | None = None  # of a figure; other blocks are as large as their glyphs
    article: int | None = None  # from 1 on each page
    vertical: bool = False
    turn: int = 0  # degrees clockwise by which its text is turned in the image

    @property
    def direction(self) -> int:
        """In which its lines run, in degrees clockwise from the right."""
        return (self.turn + 90 * self.vertical) % 360

    @property
    def is_furniture(self) -> bool:
        return self.kind in ("head", "margin", "foot", "page_number")


@dataclass(frozen=True)
class Page:
    number: int  # from 1
    width: int
    height: int
    glyphs: Glyphs
    blocks: list[Block]  # in reading order
    turn: int = 0  # that of its main text

    @property
    def lines(self) -> list[Line]:
        """The running text, which leaves out the labels in figures."""
        return [line for block in self.blocks if block.kind != "figure" for line in block.lines]

    @property
    def text(self) -> str:
        return "".join(line.text + "\n" for line in self.lines)

    @cached_property
    def printed_number(self) -> str:
        """Empty if the page shows none; a spread has two."""
        return ", ".join(block.lines[0].text for block in self.blocks if block.kind == "page_number")

    @cached_property
    def boxes(self) -> list[Box]:
        return self.glyphs.boxes.astype(float).round(1).tolist()

    @cached_property
    def _guesses(self) -> tuple[list[list[int]], list[list[float]]]:
        confidences = self.glyphs.probabilities * self.glyphs.presence[:, None]
        return self.glyphs.classes.tolist(), confidences.astype(float).round(4).tolist()

    @cached_property
    def confidences(self) -> list[float]:
        return [own[0] for own in self._guesses[1]]

    def guesses(self, row: int) -> list[tuple[str, float]]:
        """What a glyph was read as and then its alternatives, each with its confidence."""
        classes, confidences = self._guesses
        return [
            (alphabet.compose(self.glyphs.names[i]), own) for i, own in zip(classes[row], confidences[row], strict=True)
        ]

    def characters(self, word: Word) -> list[tuple[str, list[int], int]]:
        """The text, glyph rows and underline of each base with its marks."""
        groups: list[tuple[list[str], list[int], int]] = []
        for row, underline in zip(word.rows, word.underlines, strict=True):
            symbol = self.glyphs.names[self._guesses[0][row][0]]
            if not alphabet.is_mark(symbol):
                groups.append(([], [], underline))
            groups[-1][0].append(symbol)
            groups[-1][1].append(row)
        return [(alphabet.compose(base, "".join(marks)), rows, underline) for (base, *marks), rows, underline in groups]

    def size_of(self, line: Line) -> float:
        """Its em in pixels."""
        return float(self.glyphs.sizes[line.rows].mean())

    def box(self, part: Word | Line | Cell | Block) -> Box:
        """Around the glyphs of a part that has some."""
        rows = part.rows if isinstance(part, Word | Line) else [row for line in part.lines for row in line.rows]
        own = [part.box] if isinstance(part, Block) and part.box else []
        left, top, right, bottom = zip(*own, *map(self.boxes.__getitem__, rows), strict=True)
        return [min(left), min(top), max(right), max(bottom)]


@dataclass(frozen=True)
class Document:
    source: Path
    pages: Sequence[Page]

    @property
    def text(self) -> str:
        return "\f".join(page.text for page in self.pages)
