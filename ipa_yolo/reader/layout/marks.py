"""Attach combining marks to their bases."""

from collections import defaultdict

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.document import Glyphs
from ipa_yolo.reader.neighbours import cheapest, points_in_boxes

# These are printed to the right of their base: the share of their width at which to look for it.
_BASE_AT = dict.fromkeys((*alphabet.TIES, "\u031a", "\u0328"), 0.1)


def attach_marks(glyphs: Glyphs, marks: np.ndarray, bases: np.ndarray) -> dict[int, list[int]]:
    """For each base that has marks, their rows from the base outwards. A mark near no base is a speck."""
    symbols, boxes, centres = glyphs.symbols, glyphs.boxes, glyphs.centres
    share = np.array([_BASE_AT.get(symbols[row], 0.5) for row in marks])
    side = np.array([alphabet.side_of(symbols[row]) for row in marks])
    x, y, em = boxes[marks, 0] + share * (boxes[marks, 2] - boxes[marks, 0]), centres[marks, 1], glyphs.sizes[marks]
    reach = np.stack([x - 0.6 * em, y - 1.1 * em, x + 0.6 * em, y + 1.2 * em], 1)
    mark, base = points_in_boxes(centres[bases], reach)
    base = bases[base]
    rise = y[mark] - centres[base, 1]
    beside = np.maximum(boxes[base, 0] - x[mark], x[mark] - boxes[base, 2]).clip(min=0)
    apart = np.maximum(boxes[base, 1] - y[mark], y[mark] - boxes[base, 3]).clip(min=0)
    other_line = np.abs(glyphs.baselines[marks[mark]] - glyphs.baselines[base])
    cost = (np.abs(x[mark] - centres[base, 0]) + 2 * beside + 0.5 * apart + other_line) / em[mark]
    cost += 0.4 * np.array([not alphabet.is_letter(symbols[row]) for row in base], bool)
    possible = np.flatnonzero((rise * side[mark] >= 0) & (beside < 0.25 * em[mark]))
    best = possible[cheapest(mark[possible], cost[possible])]
    attached: dict[int, list[int]] = defaultdict(list)
    for pair in best[np.abs(rise[best]).argsort()]:
        row, own = int(marks[mark[pair]]), attached[int(base[pair])]
        if all(symbols[other] != symbols[row] for other in own):  # a mark found twice is printed once
            own.append(row)
    return dict(attached)
