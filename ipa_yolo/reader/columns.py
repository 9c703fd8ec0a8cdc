"""Split a page at the gutters between columns of running text, and leave tables whole."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ipa_yolo.reader.lines import Phrases

# In ems. Cells of a table are narrower than a column of text, or their text is shorter.
MIN_COLUMN_WIDTH = 9
MIN_LINE_LENGTH = 5
MIN_LINES = 4


def _upright(phrases: Phrases, em: float) -> Phrases:
    """Shear until the starts of lines gather most sharply, as perspective tilts margins against lines."""

    def sharpness(shear: float) -> float:
        starts = (phrases.left - shear * phrases.y) / (em / 4)
        counts = np.convolve(np.bincount((starts - starts.min()).astype(int)), (1, 2, 1))
        return float(counts @ counts) * (1 - abs(shear))

    shift = max(np.linspace(-0.08, 0.08, 33).tolist(), key=sharpness) * phrases.y
    return replace(phrases, left=phrases.left - shift, right=phrases.right - shift)


def _line_numbers(y: np.ndarray, em: float) -> np.ndarray:
    """For baselines in ascending order."""
    return np.cumsum(np.diff(y, prepend=y[0]) > 0.5 * em)


def _is_text_column(near: np.ndarray, far: np.ndarray, y: np.ndarray, em: float) -> bool:
    """Whether the phrases up to the next clear channel are running text; given as distances from the gutter."""
    order = near.argsort()
    reached = np.maximum.accumulate(far[order])
    channels = np.flatnonzero(near[order][1:] - reached[:-1] > 0.6 * em)
    strip = np.sort(order[: channels[0] + 1] if len(channels) else order)
    lengths = np.bincount(_line_numbers(y[strip], em), (far - near)[strip])
    return far[strip].max() - near.min() >= MIN_COLUMN_WIDTH * em and np.median(lengths) >= MIN_LINE_LENGTH * em


def _rows_agree(left_y: np.ndarray, right_y: np.ndarray, em: float) -> bool:
    """Whether most lines of one side go on across the gap, as the rows of a table do."""
    level = np.abs(left_y[:, None] - right_y) < 0.22 * em
    return max(level.any(0).mean(), level.any(1).mean()) > 0.65


def _is_gutter(band: Phrases, x: float, em: float, alone: bool) -> bool:
    left, right = band[band.left < x], band[band.left >= x]
    if not len(left) or not len(right):
        return False
    fewer, more = sorted(_line_numbers(side.y, em)[-1] + 1 for side in (left, right))
    # A few wide spaces above one another happen by chance, unless the gap is wide and they are all there is.
    wide = right.left.min() - left.right.max() > 1.5 * em
    if fewer < 2 or (more < MIN_LINES and not (alone and wide)):
        return False
    if fewer >= 2 * MIN_LINES and not _rows_agree(left.right_y, right.left_y, em):
        return True
    return _is_text_column(x - left.right, x - left.left, left.y, em) and _is_text_column(
        right.left - x, right.right - x, right.y, em
    )


def _channels(phrases: Phrases, em: float) -> Iterator[tuple[float, int, int]]:
    """Just left of where lines start together: each x, with a run of the phrases of which none crosses it."""
    steps, counts = np.unique(phrases.left // (em / 2), return_counts=True)
    counts[:-1] += counts[1:] * (np.diff(steps) == 1)
    for x in (steps[counts >= 2] * em / 2 - 0.15 * em).tolist():
        crossing = np.flatnonzero((phrases.left < x) & (phrases.right > x - 0.15 * em))
        # The rest of a crossing phrase's line is outside the run too.
        starts = np.r_[0, np.searchsorted(phrases.y, phrases.y[crossing] + 0.5 * em)]
        ends = np.r_[np.searchsorted(phrases.y, phrases.y[crossing] - 0.5 * em), len(phrases)]
        for run in np.flatnonzero(ends - starts >= 4):
            yield x, starts[run], ends[run]


def split_columns(phrases: Phrases) -> list[Phrases]:
    """Blocks in reading order: what lies above the tallest gutter, left of it, right of it, and below it."""
    em = float(np.median(phrases.em))
    phrases = _upright(phrases, em)
    pending, blocks = [phrases[phrases.y.argsort()]], []
    while pending:
        region = pending.pop()
        rows = np.arange(len(region))
        for x, start, end in sorted(_channels(region, em), key=lambda channel: channel[1] - channel[2]):
            band = region[rows[start:end]]
            if _is_gutter(band, x, em, alone=len(band) == len(region)):
                parts = (region[rows[end:]], band[band.left >= x], band[band.left < x], region[rows[:start]])
                pending += [part for part in parts if len(part)]
                break
        else:
            blocks.append(region)
    return blocks
