"""Chain glyphs into phrases, and phrases into lines."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from ipa_yolo.document import Glyphs
from ipa_yolo.reader.neighbours import cheapest, points_in_boxes

PHRASE_GAP = 0.8  # ems; a wider gap may be a gutter or part the cells of a table
SAME_BASELINE = 0.4  # ems
TEXT = -1


@dataclass(frozen=True)
class Phrases:
    """Parallel arrays with a row for each run of close glyphs. The baseline may curl between its ends."""

    glyph_rows: np.ndarray  # of arrays
    left: np.ndarray
    right: np.ndarray
    left_y: np.ndarray
    right_y: np.ndarray
    em: np.ndarray
    stands_for: np.ndarray  # TEXT, or the number of a finished block whose room the phrase keeps

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, rows: np.ndarray | Sequence[int]) -> Phrases:
        return Phrases(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __add__(self, other: Phrases) -> Phrases:
        return Phrases(*(np.concatenate([getattr(self, f.name), getattr(other, f.name)]) for f in fields(self)))

    @cached_property
    def y(self) -> np.ndarray:
        return (self.left_y + self.right_y) / 2

    @cached_property
    def boxes(self) -> np.ndarray:
        return np.stack([self.left, self.y - 0.8 * self.em, self.right, self.y + 0.15 * self.em], 1)

    @cached_property
    def rows(self) -> np.ndarray:
        return np.concatenate([np.zeros(0, int), *self.glyph_rows])

    @cached_property
    def counts(self) -> np.ndarray:
        return np.fromiter(map(len, self.glyph_rows), int, len(self))

    def within(self, box: np.ndarray) -> np.ndarray:
        centres = np.stack([(self.left + self.right) / 2, self.y - 0.3 * self.em], 1)
        return np.all((centres >= box[:2]) & (centres <= box[2:]), axis=1)

    def sum(self, values: np.ndarray) -> np.ndarray:
        """Of a value that each glyph of the page has."""
        return np.bincount(np.repeat(np.arange(len(self)), self.counts), values[self.rows], len(self))

    def mean(self, values: np.ndarray) -> np.ndarray:
        return self.sum(values) / self.counts.clip(min=1)


def stand_ins(box: np.ndarray, em: float, number: int) -> Phrases:
    """Empty phrases that fill the box of a figure or table, so that columns form around it."""
    y = np.linspace(box[1] + 0.8 * em, max(box[3] - 0.2 * em, box[1] + 0.8 * em), int((box[3] - box[1]) / em) + 1)
    no_rows = np.fromiter((np.zeros(0, int) for _ in y), object)
    return Phrases(
        no_rows, np.full_like(y, box[0]), np.full_like(y, box[2]), y, y, np.full_like(y, em), np.full(len(y), number)
    )


def chain_phrases(glyphs: Glyphs, rows: np.ndarray, walls: np.ndarray | None = None) -> Phrases:
    """Link each of the given glyphs to the nearest one on its left that shares its baseline.

    No link passes `walls`, the points of upright rules.
    """
    rows = rows[glyphs.centres[rows, 0].argsort()]
    boxes, x, y, em = glyphs.boxes[rows], glyphs.centres[rows, 0], glyphs.baselines[rows], glyphs.sizes[rows]
    reach = np.stack([boxes[:, 0] - (PHRASE_GAP + 0.6) * em, y - SAME_BASELINE * em, x, y + SAME_BASELINE * em], 1)
    glyph, other = points_in_boxes(np.stack([x, y], 1), reach)
    close = (other < glyph) & (boxes[glyph, 0] - boxes[other, 2] < PHRASE_GAP * em[glyph])
    glyph, other = glyph[close], other[close]
    nearest = cheapest(glyph, x[glyph] - x[other] + 2 * np.abs(y[glyph] - y[other]))
    glyph, other = glyph[nearest], other[nearest]
    first = np.arange(len(rows))
    first[glyph] = other
    if walls is not None:
        gaps = np.stack([boxes[other, 2] - 1, y[glyph] - 0.65 * em[glyph], boxes[glyph, 0] + 1, y[glyph]], 1)
        walled = glyph[points_in_boxes(walls, gaps)[0]]
        first[walled] = walled
    while (first[first] != first).any():
        first = first[first]
    order = first.argsort(kind="stable")
    starts = np.flatnonzero(np.diff(first[order], prepend=-1))
    ends = np.append(starts[1:], len(order))[: len(starts)]
    ordered = rows[order]

    def mean_between(values: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        sums = np.r_[0, values[order].cumsum(dtype=float)]
        return (sums[end] - sums[start]) / (end - start)

    return Phrases(
        np.fromiter((ordered[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)), object),
        np.minimum.reduceat(boxes[order, 0], starts),
        np.maximum.reduceat(boxes[order, 2], starts),
        mean_between(y, starts, np.minimum(starts + 4, ends)),
        mean_between(y, np.maximum(ends - 4, starts), ends),
        mean_between(em, starts, ends),
        np.full(len(starts), TEXT),
    )


def join_lines(phrases: Phrases) -> list[list[int]]:
    """The phrases of each line of a column: lines from the top, phrases from the left."""
    left, right, left_y, right_y, ems = (
        getattr(phrases, name).tolist() for name in ("left", "right", "left_y", "right_y", "em")
    )
    lines: list[list[int]] = []
    band = max(ems, default=1)
    ending_in: dict[int, list[list[int]]] = {}
    for index in phrases.left.argsort().tolist():
        best, least, own_band = None, 1.0, int(left_y[index] // band)
        for line in (line for near in (-1, 0, 1) for line in ending_in.get(own_band + near, ())):
            # Over a long gap the page may have curled.
            allowed = min(SAME_BASELINE * ems[index] + 0.015 * max(0, left[index] - right[line[-1]]), 0.6 * ems[index])
            if (misfit := abs(right_y[line[-1]] - left_y[index]) / allowed) < least:
                best, least = line, misfit
        if best is None:
            lines.append(best := [])
        else:
            ending_in[int(right_y[best[-1]] // band)].remove(best)
        best.append(index)
        ending_in.setdefault(int(right_y[index] // band), []).append(best)
    return sorted(lines, key=lambda line: left_y[line[0]])
