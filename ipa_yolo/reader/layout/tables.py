"""Find tables: nets of rules, and lines whose gaps stand above one another."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ipa_yolo.reader.ink import RulePoints
from ipa_yolo.reader.layout.lines import Phrases, join_lines
from ipa_yolo.reader.neighbours import around

MIN_CHANNEL = 1.05  # ems; a typewriter's space is narrower


class Rules(NamedTuple):
    """Boxes with no thickness."""

    lying: np.ndarray
    upright: np.ndarray

    def within(self, box: np.ndarray) -> Rules:
        return Rules(*(rules[((rules[:, 2:] >= box[:2]) & (rules[:, :2] <= box[2:])).all(1)] for rules in self))


def straightened(rules: RulePoints, axis: int) -> tuple[np.ndarray, np.ndarray]:
    """A box for each rule that runs along this axis, and the number of its net."""
    starts = np.flatnonzero(np.diff(rules.rule, prepend=-1))
    boxes = np.hstack([np.minimum.reduceat(rules.points, starts), np.maximum.reduceat(rules.points, starts)])
    middles = np.add.reduceat(rules.points[:, 1 - axis], starts) / np.diff(starts, append=len(rules.rule))
    boxes[:, 1 - axis] = boxes[:, 3 - axis] = middles
    return boxes, rules.net[starts]


def places_between(rules: np.ndarray, axis: int, phrases: Phrases, em: float, strays: int = 0) -> np.ndarray:
    """Where rules cross this axis with text on both sides. A double rule, or one in pieces, counts once."""
    centres = np.sort(phrases.boxes[:, axis] + phrases.boxes[:, axis + 2]) / 2
    places = np.sort(rules[:, axis])
    places = places[(places > centres[strays]) & (places < centres[-1 - strays])]
    return places[np.diff(places, prepend=-np.inf) > 0.6 * em]


def ruled_tables(
    rules: Rules, nets: tuple[np.ndarray, np.ndarray], phrases: Phrases, em: float
) -> Iterator[np.ndarray]:
    """The boxes of nets that part text into cells, unlike a frame or the rule between columns of running text."""
    for net in np.intersect1d(*nets):
        own = Rules(*(boxes[numbers == net] for boxes, numbers in zip(rules, nets, strict=True)))
        box = around(np.vstack(own)) + 0.3 * em * np.array([-1, -1, 1, 1])
        if len(inside := phrases[phrases.within(box)]) < 3:
            continue
        # In a photograph the edges of the book make a net too, and a few scraps lie beyond them.
        columns = len(places_between(own.upright, 0, inside, em, strays=len(inside) // 25))
        rows = len(places_between(own.lying, 1, inside, em))
        lines = len(join_lines(inside))
        short = np.median(inside.right - inside.left) < 8 * em
        if columns and lines > 1 and ((rows and lines <= 4 * (rows + 1)) or (columns > 1 and short)):
            yield box


def _merged(spans: list[tuple[float, float]], gap: float) -> list[tuple[float, float]]:
    merged: list[tuple[float, float]] = []
    for left, right in sorted(spans):
        if merged and left - merged[-1][1] < gap:
            merged[-1] = merged[-1][0], max(merged[-1][1], right)
        else:
            merged.append((left, right))
    return merged


def banded_tables(lying: np.ndarray, phrases: Phrases, em: float) -> Iterator[np.ndarray]:
    """The boxes of rules of one length above one another, with a few lines of three or more columns between."""
    lying = lying[lying[:, 2] - lying[:, 0] > 10 * em]
    while len(lying):
        alike = (np.abs(lying - lying[0])[:, ::2] < em).all(1)
        stack, lying = lying[alike], lying[~alike]
        stack, start, bands, columns = stack[stack[:, 1].argsort()], 0, 0, list[tuple[float, float]]()
        for end in range(1, len(stack) + 1):
            band = phrases[phrases.within(around(stack[end - 1 : end + 1]))]
            spans = list(zip(band.left.tolist(), band.right.tolist(), strict=True))
            wider = _merged(columns + spans, 0.7 * em)
            if end < len(stack) and (not spans or (len(wider) >= 3 and np.ptp(band.y) < 20 * em)):
                columns, bands = wider, bands + bool(spans)
                continue
            if bands >= 2:
                yield around(stack[start:end]) + 0.3 * em * np.array([-1, -1, 1, 1])
            start, bands, columns = end, 0, []


def _is_aligned(rows: list[list[tuple[float, float]]], columns: list[tuple[float, float]], em: float) -> bool:
    """Whether the cells of most columns share a left edge, a middle or a right edge."""
    cells = np.array([span for row in rows for span in row])
    owners = np.searchsorted([left for left, _ in columns], cells[:, 0], "right") - 1
    aligned = 0
    for column in range(1, len(columns)):
        left, right = cells[owners == column].T
        edges = np.sort(np.stack([left, (left + right) / 2, right]), 1)
        most = -(-len(left) * 2 // 3) - 1
        aligned += len(left) > 1 and (edges[:, most:] - edges[:, : len(left) - most]).min() < 0.5 * em
    return aligned >= 0.6 * (len(columns) - 1)


def spaced_tables(phrases: Phrases, lines: list[list[int]], em: float) -> Iterator[range]:
    """Runs of lines through which channels of white space go down."""
    spans = list(zip(phrases.left.tolist(), phrases.right.tolist(), strict=True))
    rows = [_merged([spans[index] for index in line], MIN_CHANNEL * em) for line in lines]
    y = [float(phrases.left_y[line[0]]) for line in lines]
    start = 0
    while start < len(rows):
        columns, end = rows[start], start + 1
        while len(columns) > 1 and end < len(rows) and y[end] - y[end - 1] < 3.6 * em:
            wider = _merged(columns + rows[end], 0.7 * MIN_CHANNEL * em)
            if len(wider) < max(2, 0.66 * len(columns)) or (len(rows[end]) == 1 and len(wider) != len(columns)):
                break
            columns, end = wider, end + 1
        while len(rows[end - 1]) == 1 and end - 1 > start and rows[end - 1][0][0] < columns[0][1]:
            end -= 1
        full = sum(len(row) > 1 for row in rows[start:end])
        # In a word list or in typewriting, the spaces of a few lines stand above one another by chance.
        among_text = any(0 < line < len(rows) and y[line] - y[line - 1] < 2.4 * em for line in (start, end))
        wide = len(columns) >= 3 and np.median([len(row) for row in rows[start:end]]) >= 3
        channel = min((right[0] - left[1] for left, right in pairwise(columns)), default=0) / em
        fewest = (3 if channel > 1.5 or not among_text else 5) if wide else 4 if channel > 2 and not among_text else 12
        enough = full >= min(fewest, max(4, len(rows))) and full >= 0.4 * (end - start)
        if enough and _is_aligned(rows[start:end], columns, em):
            yield range(start, end)
            start = end
        else:
            start += max(1, (end - start) // 2)
