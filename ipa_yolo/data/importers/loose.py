"""Lay loose pictures of glyphs out on sheets, with a box around the ink of each."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ipa_yolo.data.dataset import Entry
from ipa_yolo.reader.crops import loose_glyph
from ipa_yolo.reader.prepare import resized
from ipa_yolo.sample import Sample

MAX_SIDE = 256  # pixels; no classifier takes more
_PER_SHEET = 400


class Glyph(NamedTuple):
    grey: np.ndarray
    label: str
    split: str | None  # None where the source does not say


def _sheet(glyphs: list[tuple[np.ndarray, str]]) -> Sample:
    # A cell has room for the square that a classifier cuts around a box.
    cell, columns = math.ceil(1.25 * max(max(ink.shape) for ink, _ in glyphs)) + 2, math.ceil(len(glyphs) ** 0.5)
    image, boxes = np.full((math.ceil(len(glyphs) / columns) * cell, columns * cell), 255, np.uint8), []
    for place, (ink, _) in enumerate(glyphs):
        height, width = ink.shape
        left, top = place % columns * cell + (cell - width) // 2, place // columns * cell + (cell - height) // 2
        image[top : top + height, left : left + width] = ink
        boxes.append((left, top, left + width, top + height))
    setting = np.full((len(boxes), 3), np.nan, np.float32)
    return Sample(image, np.array(boxes, np.float32), [label for _, label in glyphs], setting)


def sheets(glyphs: Iterable[Glyph]) -> Iterator[Entry]:
    """Of glyphs with no split, the second of each class and then every tenth go to validation."""
    waiting: dict[str, list[tuple[np.ndarray, str]]] = defaultdict(list)
    seen = Counter[str]()
    for grey, label, split in glyphs:
        if split is None:
            seen[label] += 1
            split = "val" if seen[label] % 10 == 2 else "train"
        ink = loose_glyph(grey)
        waiting[split].append((resized(ink, MAX_SIDE / max(ink.shape)) if max(ink.shape) > MAX_SIDE else ink, label))
        if len(waiting[split]) == _PER_SHEET:
            yield Entry(split, _sheet(waiting.pop(split)))
    yield from (Entry(split, _sheet(rest)) for split, rest in waiting.items())
