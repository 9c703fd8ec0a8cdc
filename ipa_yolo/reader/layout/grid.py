"""Part a table into cells, by its rules where it has them and by its white space elsewhere."""

from collections import defaultdict
from itertools import groupby, product

import numpy as np

from ipa_yolo.document import Block, Cell, Line
from ipa_yolo.reader.layout.lines import Phrases, join_lines
from ipa_yolo.reader.layout.tables import Rules, places_between
from ipa_yolo.reader.layout.words import Speller


def _channels(phrases: Phrases, lines: list[list[int]], em: float) -> np.ndarray:
    """The middles of the white space between columns. A phrase over the gaps of most lines spans columns."""
    before, after = (np.array([i for line in lines for i in line[part]], int) for part in (slice(-1), slice(1, None)))
    gaps_ended = np.searchsorted(np.sort(phrases.left[after]), phrases.right + em, "right")
    covered = gaps_ended - np.searchsorted(np.sort(phrases.right[before]), phrases.left - em)
    middles = np.sort((phrases.right[before] + phrases.left[after]) / 2)
    crossed = np.searchsorted(middles, phrases.right) - np.searchsorted(middles, phrases.left)
    plain = phrases[np.minimum(covered, crossed) < max(1, 0.45 * sum(len(line) > 1 for line in lines))]
    order = plain.left.argsort()
    reached, starts = np.maximum.accumulate(plain.right[order])[:-1], plain.left[order][1:]
    return ((reached + starts) / 2)[starts - reached > 0.6 * em]


def _column_edges(phrases: Phrases, lines: list[list[int]], ruled: np.ndarray, em: float) -> np.ndarray:
    if len(ruled) >= 3:
        return ruled
    channels, middles = _channels(phrases, lines, em), np.sort((phrases.left + phrases.right) / 2)
    # A channel with a rule in it is that rule.
    return np.sort(
        np.r_[ruled, channels[~np.isin(np.searchsorted(middles, channels), np.searchsorted(middles, ruled))]]
    )


def _rows_of_lines(lines: list[list[int]], y: np.ndarray, columns: np.ndarray, bands: np.ndarray) -> np.ndarray:
    """A line with nothing in the first column goes on with a row: another reading, or the rest of a gloss."""
    filled = [set(columns[line].tolist()) for line in lines]
    steps, others = np.diff(y), int(columns.max())
    usual = np.percentile(steps, 75) if len(steps) else 0
    starts = np.ones(len(lines), bool)
    labelled = [0 in own for own in filled]
    for index in range(1, len(lines)):
        if bands[index] != bands[index - 1]:
            continue
        if steps[index - 1] < 0.72 * usual and not (labelled[index] and labelled[index - 1]):
            starts[index] = False  # set close, as around a label that stands midway between two readings
        elif not labelled[index]:
            above_a_label = index + 1 < len(lines) and labelled[index + 1] and steps[index] < 0.72 * usual
            starts[index] = above_a_label or (others >= 3 and len(filled[index]) == others)
    return starts.cumsum() - 1


def _covered(rules: np.ndarray, axis: int, places: np.ndarray, edges: np.ndarray, em: float) -> np.ndarray:
    """For each place along the axis, and each stretch between edges across it, whether a rule is drawn there."""
    starts, ends = rules[:, 1 - axis, None], rules[:, 3 - axis, None]
    shared = (np.minimum(ends, edges[1:]) - np.maximum(starts, edges[:-1])).clip(min=0)
    return (np.abs(rules[:, axis] - places[:, None]) < 0.7 * em) @ shared > 0.4 * np.diff(edges)


def _rectangles(right: np.ndarray, down: np.ndarray) -> dict[tuple[int, int], tuple[int, int, int, int]]:
    """For each place of the grid, the row, column, height and width of its cell, from which places are joined."""
    owners: dict[tuple[int, int], tuple[int, int, int, int]] = {}
    for row, column in product(range(len(right)), range(down.shape[1])):
        if (row, column) in owners:
            continue
        width = height = 1
        while right[row, column + width - 1] and (row, column + width) not in owners:
            width += 1
        while down[row + height - 1, column : column + width].all():
            height += 1
        places = product(range(row, row + height), range(column, column + width))
        owners |= dict.fromkeys(places, (row, column, height, width))
    return owners


def table_block(phrases: Phrases, rules: Rules, speller: Speller, em: float) -> Block:
    lines, middles = join_lines(phrases), phrases.y - 0.33 * phrases.em
    walls, floors = places_between(rules.upright, 0, phrases, em), places_between(rules.lying, 1, phrases, em)
    edges = _column_edges(phrases, lines, walls, em)
    inset = np.minimum(0.3 * em, (phrases.right - phrases.left) / 2)
    first, last = np.searchsorted(edges, phrases.left + inset), np.searchsorted(edges, phrases.right - inset)
    line_of = np.empty(len(phrases), int)
    line_of[np.concatenate(lines)] = np.repeat(np.arange(len(lines)), list(map(len, lines)))
    y = np.array([middles[line].mean() for line in lines])
    # Rules part the rows, unless there are few of them, or many whole rows between two of them.
    whole = [first[line].min() == 0 and len(line) > 0.6 * (len(edges) + 1) for line in lines]
    fully_ruled = len(floors) + 1 >= (0.25 if len(walls) and len(floors) > 1 else 0.6) * len(lines)
    fully_ruled &= int(np.bincount(np.searchsorted(floors, y), whole).max()) < (3 if len(walls) else 2)
    if fully_ruled:
        if not len(walls):  # the edges of a shaded row are no row themselves
            floors = floors[np.diff(np.searchsorted(np.sort(middles), floors), prepend=0) > 0]
        rows = np.searchsorted(floors, middles)
    else:
        rows = _rows_of_lines(lines, y, first, np.searchsorted(floors, y))[line_of]

    right, down = np.zeros((2, rows.max() + 1, len(edges) + 1), bool)
    for index in np.flatnonzero(last > first):
        right[rows[index], first[index] : last[index]] = True
    if fully_ruled and len(walls):
        # Where a rule that is drawn elsewhere is left out, the cells on its two sides are one.
        x, y = (
            np.r_[phrases.left.min(), edges, phrases.right.max()],
            np.r_[middles.min() - em / 2, floors, middles.max() + em / 2],
        )
        drawn = _covered(rules.upright, 0, edges, y, em)
        right[:, :-1] |= (~drawn & drawn.any(1, keepdims=True) & drawn.any(0)).T
        down[:-1] = ~_covered(rules.lying, 1, floors, x, em)
    owners = _rectangles(right, down)

    members: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for index in np.lexsort((phrases.left, line_of)).tolist():
        members[owners[rows[index], first[index]]].append(index)
    cells, printed = [], defaultdict(list)
    for place in sorted(set(owners.values())):
        cells.append(Cell(*place, lines=[]))
        for number, own in groupby(members.get(place, ()), line_of.__getitem__):
            cells[-1].lines.append(speller.line(np.concatenate(phrases.glyph_rows[list(own)].tolist())))
            printed[place[0] if fully_ruled else number].append((place[1], cells[-1].lines[-1]))
    joined = (
        [word for _, line in sorted(printed[key], key=lambda part: part[0]) for word in line.words]
        for key in sorted(printed)
    )
    return Block("table", list(map(Line, joined)), cells)
