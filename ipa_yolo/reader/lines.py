"""Chain glyphs into phrases, and phrases into lines."""

from dataclasses import dataclass, fields

import numpy as np

from ipa_yolo.document import Glyphs
from ipa_yolo.reader.neighbours import cheapest, points_in_boxes

PHRASE_GAP = 0.8  # ems; a wider gap may be a gutter or part the cells of a table
SAME_BASELINE = 0.4  # ems


@dataclass(frozen=True)
class Phrases:
    """Parallel arrays with a row for each run of close glyphs. The baseline may curl between its ends."""

    glyph_rows: np.ndarray  # of arrays
    left: np.ndarray
    right: np.ndarray
    left_y: np.ndarray
    right_y: np.ndarray
    em: np.ndarray

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, rows: np.ndarray) -> "Phrases":
        return Phrases(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def y(self) -> np.ndarray:
        return (self.left_y + self.right_y) / 2


def chain_phrases(glyphs: Glyphs, rows: np.ndarray) -> Phrases:
    """Link each of the given glyphs to the nearest one on its left that shares its baseline."""
    rows = rows[glyphs.centres[rows, 0].argsort()]
    boxes, x, y, em = glyphs.boxes[rows], glyphs.centres[rows, 0], glyphs.baselines[rows], glyphs.sizes[rows]
    reach = np.stack([boxes[:, 0] - (PHRASE_GAP + 0.6) * em, y - SAME_BASELINE * em, x, y + SAME_BASELINE * em], 1)
    glyph, other = points_in_boxes(np.stack([x, y], 1), reach)
    close = (other < glyph) & (boxes[glyph, 0] - boxes[other, 2] < PHRASE_GAP * em[glyph])
    glyph, other = glyph[close], other[close]
    nearest = cheapest(glyph, x[glyph] - x[other] + 2 * np.abs(y[glyph] - y[other]))
    first = np.arange(len(rows))
    first[glyph[nearest]] = other[nearest]
    while (first[first] != first).any():
        first = first[first]
    order = first.argsort(kind="stable")
    starts = np.flatnonzero(np.diff(first[order], prepend=-1))
    ends = np.append(starts[1:], len(order))
    members = np.fromiter(np.split(rows[order], starts[1:]), object)

    def mean_between(values: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        sums = np.r_[0, values[order].cumsum(dtype=float)]
        return (sums[end] - sums[start]) / (end - start)

    return Phrases(
        members,
        np.minimum.reduceat(boxes[order, 0], starts),
        np.maximum.reduceat(boxes[order, 2], starts),
        mean_between(y, starts, np.minimum(starts + 4, ends)),
        mean_between(y, np.maximum(ends - 4, starts), ends),
        mean_between(em, starts, ends),
    )


def join_lines(phrases: Phrases) -> list[np.ndarray]:
    """The glyph rows of each line of a block, from the top. A row of a table is one line."""
    lines: list[list[int]] = []
    end_x, end_y, start_y = np.zeros((3, len(phrases)))
    for index in phrases.left.argsort().tolist():
        gap = (phrases.left[index] - end_x[: len(lines)]).clip(min=0)
        # Over a long gap the page may have curled.
        allowed = np.minimum(SAME_BASELINE * phrases.em[index] + 0.015 * gap, 0.6 * phrases.em[index])
        misfit = np.abs(end_y[: len(lines)] - phrases.left_y[index]) / allowed
        if lines and misfit.min() < 1:
            line = int(misfit.argmin())
        else:
            line = len(lines)
            lines.append([])
            start_y[line] = phrases.left_y[index]
        lines[line].append(index)
        end_x[line], end_y[line] = phrases.right[index], phrases.right_y[index]
    return [np.concatenate(phrases.glyph_rows[lines[line]].tolist()) for line in start_y[: len(lines)].argsort()]
