"""Merge the detector's candidates into one glyph for each printed symbol."""

from collections.abc import Sequence

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.document import Glyphs
from ipa_yolo.reader.neighbours import areas, cheapest, overlap, points_in_boxes

SAME_PLACE = 0.5  # IoU above which two candidates are one glyph
SAME_SYMBOL = 0.25  # or this much, if they agree on its class
_MADE_OF_PARTS = frozenset([alphabet.HANZI, *alphabet.LIGATURES, *'…%¶"“”«»‖ǁ：；:;=', *alphabet.CIRCLED_NUMBERS])
_MARGIN = np.array([-1, -1, 1, 1], np.float32)  # IoU is erratic for dots and hairlines


def _leaders(boxes: np.ndarray, best: np.ndarray, layers: np.ndarray) -> np.ndarray:
    """Greedy non-maximum suppression over candidates sorted by score: the survivor that each one joins."""
    boxes = boxes + _MARGIN
    weaker, stronger = points_in_boxes((boxes[:, :2] + boxes[:, 2:]) / 2, boxes)
    rivals = (stronger < weaker) & (layers[stronger] == layers[weaker])
    weaker, stronger = weaker[rivals], stronger[rivals]
    shared = overlap(boxes[weaker], boxes[stronger])
    same = shared > np.where(best[weaker] == best[stronger], SAME_SYMBOL, SAME_PLACE)
    weaker, stronger, shared = weaker[same], stronger[same], shared[same]
    alive = np.ones(len(boxes), bool)
    while True:  # each round settles one more link of every chain of overlaps
        survivors = np.bincount(weaker[alive[stronger]], minlength=len(boxes)) == 0
        if (survivors == alive).all():
            break
        alive = survivors
    weaker, stronger, shared = weaker[alive[stronger]], stronger[alive[stronger]], shared[alive[stronger]]
    leaders, closest = np.arange(len(boxes)), cheapest(weaker, -shared)
    leaders[weaker[closest]] = stronger[closest]
    return leaders


def _vote(groups: np.ndarray, classes: np.ndarray, votes: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each group's classes by their summed votes, the best first."""
    guesses, span = classes.shape[1], int(classes.max(initial=0)) + 1
    keys, positions = np.unique(groups[:, None] * span + classes, return_inverse=True)
    totals = np.bincount(positions.ravel(), votes.ravel())
    order = np.lexsort((-totals, keys // span))
    # One candidate alone brings `guesses` distinct classes, so no group falls short.
    top = order[np.searchsorted(keys // span, np.arange(count))[:, None] + np.arange(guesses)]
    return keys[top] % span, totals[top].astype(np.float32)


def merge_candidates(rows: np.ndarray, classes: np.ndarray, probabilities: np.ndarray, names: Sequence[str]) -> Glyphs:
    """`rows` holds x0, y0, x1, y1, objectness, baseline, size and space logit.

    The candidates for a glyph vote on its class and box. A mark never suppresses a letter that it overlaps.
    """
    order = np.argsort(-rows[:, 4] * probabilities[:, 0], kind="stable")
    rows, classes, probabilities = rows[order], classes[order], probabilities[order]
    overlays = np.array([name in (alphabet.OVERLAY, *alphabet.TIES, *alphabet.UNDERLINES) for name in names])
    leaders = _leaders(rows[:, :4], classes[:, 0], overlays[classes[:, 0]])
    survivors, groups = np.unique(leaders, return_inverse=True)
    weights = rows[:, 4] ** 2
    weights /= np.bincount(groups, weights)[groups]
    means = np.stack([np.bincount(groups, column * weights) for column in rows.T], 1).astype(np.float32)
    presence = np.zeros(len(survivors), np.float32)
    np.maximum.at(presence, groups, rows[:, 4])
    voted = _vote(groups, classes, probabilities * weights[:, None], len(survivors))
    return Glyphs(names, means[:, :4], presence, *voted, means[:, 5], means[:, 6], means[:, 7])


def _within(glyphs: Glyphs, wholes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of one of the wholes and a smaller glyph in its box that is no mark."""
    whole, part = points_in_boxes(glyphs.centres, glyphs.boxes[wholes] + _MARGIN)
    whole = wholes[whole]
    outer, inner = glyphs.boxes[whole] + 2 * _MARGIN, glyphs.boxes[part]
    inside = overlap(outer, inner) * areas(outer) > 0.75 * areas(inner)
    inside &= (areas(inner) < areas(glyphs.boxes[whole])) & ~glyphs[part].where(alphabet.is_mark)
    return whole[inside], part[inside]


def without_strokes(glyphs: Glyphs) -> Glyphs:
    """A doubtful glyph in the box of a sure one is a stroke of that, as the hook of f passes for ʼ."""
    _, part = _within(glyphs, np.flatnonzero(glyphs.confidence > 0.85))
    return glyphs[~np.isin(np.arange(len(glyphs)), part[glyphs.confidence[part] < 0.6])]


def without_parts(glyphs: Glyphs) -> Glyphs:
    """Where both a glyph and its parts were found (… and its dots, fi and its i), keep the surer reading."""
    whole, part = _within(glyphs, np.flatnonzero(glyphs.where(_MADE_OF_PARTS.__contains__)))
    filled = np.bincount(whole, areas(glyphs.boxes[part]) * glyphs.confidence[part], len(glyphs))
    beaten = filled > 0.75 * areas(glyphs.boxes) * glyphs.confidence
    return glyphs[~beaten & ~np.isin(np.arange(len(glyphs)), part[~beaten[whole]])]


def without_twins(glyphs: Glyphs) -> Glyphs:
    """A raised comma is narrower than a cell of the grid, and may be found again in the next."""
    commas = np.flatnonzero(glyphs.where(frozenset("ʻʼ").__contains__))
    reach = glyphs.boxes[commas] + 0.14 * glyphs.sizes[commas, None] * np.array([-1, 0, 1, 0])
    own, other = (commas[index] for index in points_in_boxes(glyphs.centres[commas], reach))
    twins = other[glyphs.confidence[other] < np.minimum(glyphs.confidence[own], 0.85)]
    return glyphs[~np.isin(np.arange(len(glyphs)), twins)]
