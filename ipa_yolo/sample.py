"""A labelled image: what the renderer draws, datasets store and training reads."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ipa_yolo import alphabet

TEXT_SIZE = 32  # the em, in pixels, at which the detector learns and reads


class Label(NamedTuple):
    """One row of a sample."""

    symbol: str
    left: float
    top: float
    right: float
    bottom: float
    baseline: float = np.nan
    size: float = np.nan
    starts_word: float = np.nan

    @property
    def box(self) -> tuple[float, float, float, float]:
        return self[1:5]

    def at(self, box: Sequence[float]) -> Label:
        return Label(self.symbol, box[0], box[1], box[2], box[3], *self[5:])

    def within(self, width: float, height: float) -> Label | None:
        """Cut to an image of this size; None if nothing is left."""
        box = max(self.left, 0), max(self.top, 0), min(self.right, width), min(self.bottom, height)
        return self.at(box) if box[0] < box[2] and box[1] < box[3] else None


def digest(image: np.ndarray) -> str:
    return hashlib.sha256(repr(image.shape).encode() + image.tobytes()).hexdigest()[:20]


def spelled(labels: Sequence[Label]) -> str:
    """The text of labels in which marks follow their bases, with underlines as combining marks."""
    characters: list[list[str]] = []
    for label in labels:
        if not characters or not alphabet.is_mark(label.symbol):
            characters.append([])
        characters[-1].append(label.symbol)
    return "".join(alphabet.compose(base, "".join(marks)) for base, *marks in characters)


def boxes_of(labels: Sequence[Label]) -> np.ndarray:
    return np.array([label.box for label in labels], np.float32).reshape(-1, 4)


@dataclass(frozen=True)
class Sample:
    """`setting` has a row a box: baseline y, type size, and 1 where a word starts. NaN is unknown."""

    image: np.ndarray  # grey, uint8
    boxes: np.ndarray  # x0, y0, x1, y1 in pixels
    symbols: list[str]
    setting: np.ndarray

    @staticmethod
    def of(image: np.ndarray, labels: Sequence[Label]) -> Sample:
        setting = np.array([label[5:] for label in labels], np.float32).reshape(-1, 3)
        return Sample(image, boxes_of(labels), [label.symbol for label in labels], setting)

    @property
    def labels(self) -> list[Label]:
        rows = np.hstack([self.boxes, self.setting]).tolist()
        return [Label(symbol, *row) for symbol, row in zip(self.symbols, rows, strict=True)]

    @property
    def text_size(self) -> float:
        if np.isfinite(self.setting[:, 1]).any():
            return float(np.nanmedian(self.setting[:, 1]))
        # Letters are 0.6 em high on average, and hanzi 0.9.
        ems = [
            height / (0.9 if alphabet.class_of(symbol) == alphabet.HANZI else 0.6)
            for height, symbol in zip(self.boxes[:, 3] - self.boxes[:, 1], self.symbols, strict=True)
            if not alphabet.is_mark(symbol)
        ]
        return float(np.median(ems)) if ems else TEXT_SIZE
