"""Split a page at the gutters between columns of running text, and leave tables whole."""

from collections.abc import Iterator

import numpy as np

from ipa_yolo.reader.layout.lines import TEXT, Phrases

# In ems. Cells of a table are narrower than a column of text, or their text is shorter.
MIN_COLUMN_WIDTH = 9
MIN_LINE_LENGTH = 5
MIN_LINES = 4


def _line_numbers(y: np.ndarray, em: float) -> np.ndarray:
    """For baselines in ascending order."""
    return np.cumsum(np.diff(y, prepend=y[0]) > 0.5 * em)


def _is_text_column(near: np.ndarray, far: np.ndarray, y: np.ndarray, em: float) -> bool:
    """Whether the phrases up to the next clear channel are running text; given as distances from the gutter."""
    order = near.argsort()
    reached = np.maximum.accumulate(far[order])
    channels = np.flatnonzero(near[order][1:] - reached[:-1] > 0.6 * em)
    channels = channels[channels >= len(order) // 12]  # not one behind a few stray marks
    strip = np.sort(order[: channels[0] + 1] if len(channels) else order)
    lengths = np.bincount(_line_numbers(y[strip], em), (far - near)[strip])
    return bool(far[strip].max() - near.min() >= MIN_COLUMN_WIDTH * em and np.median(lengths) >= MIN_LINE_LENGTH * em)


def _rows_agree(left_y: np.ndarray, right_y: np.ndarray, em: float) -> bool:
    """Whether most lines of one side go on across the gap, as the rows of a table do."""

    def matched(own: np.ndarray, other: np.ndarray) -> float:
        other = np.sort(other)
        return float((np.searchsorted(other, own + 0.22 * em) > np.searchsorted(other, own - 0.22 * em)).mean())

    return max(matched(left_y, right_y), matched(right_y, left_y)) > 0.65


def _is_gutter(phrases: Phrases, run: slice, x: float, em: float) -> bool:
    """Whether the channel at x parts a run of phrases, which are sorted from the top, into columns."""
    starts, ends, y = phrases.left[run], phrases.right[run], phrases.y[run]
    on_left = starts < x
    if not 2 <= np.count_nonzero(on_left) <= len(y) - 2:
        return False
    left, right = np.flatnonzero(on_left), np.flatnonzero(~on_left)
    width, alone = (starts[right].min() - ends[left].max()) / em, len(y) == len(phrases)
    # A few spaces above one another happen by chance, unless the gap is wide or they are all there is.
    needed = (2 if alone else MIN_LINES) if width > 1.8 else MIN_LINES * (2 if width > 1 else 3) // (1 + alone)
    finished = phrases.stands_for[run] != TEXT
    beside_a_block = finished.any() and max(finished[left].mean(), finished[right].mean()) > 0.5
    if y[-1] - y[0] < 0.8 * (needed - 1) * em and not beside_a_block:
        return False
    fewer, more = sorted(_line_numbers(y[side], em)[-1] + 1 for side in (left, right))
    if fewer >= 2 and beside_a_block:
        return True  # text flows past a figure or table
    if fewer < (2 if alone or width > 1.8 else MIN_LINES) or more < needed or (width < 1 and fewer < needed):
        return False
    if fewer >= 2 * MIN_LINES and not _rows_agree(phrases.right_y[run][left], phrases.left_y[run][right], em):
        return True
    sides = (x - ends[left], x - starts[left], y[left]), (starts[right] - x, ends[right] - x, y[right])
    return all(_is_text_column(near, far, own_y, em) for near, far, own_y in sides)


def _channels(phrases: Phrases, em: float) -> Iterator[tuple[float, int, int]]:
    """Just left of where lines start together: each x, with a run of the phrases of which none crosses it."""
    above, below = (np.searchsorted(phrases.y, phrases.y + step * em) for step in (-0.5, 0.5))
    steps, counts = np.unique(phrases.left // (em / 2), return_counts=True)
    counts[:-1] += counts[1:] * (np.diff(steps) == 1)
    # A wide gutter is also tried further in, clear of the notes that readers pen into it.
    margins = steps[counts >= 2 * MIN_LINES] * em / 2
    for x in np.r_[steps[counts >= 2] * em / 2 - 0.15 * em, margins - 2 * em].tolist():
        crossing = np.flatnonzero((phrases.left < x) & (phrases.right > x - 0.15 * em))
        # The rest of a crossing phrase's line is outside the run too.
        runs = zip([0, *below[crossing].tolist()], [*above[crossing].tolist(), len(phrases)], strict=True)
        yield from ((x, start, end) for start, end in runs if end - start >= 4)


def split_columns(phrases: Phrases) -> list[Phrases]:
    """Blocks in reading order: what lies above the tallest gutter, left of it, right of it, and below it."""
    if not len(phrases):
        return []
    em = float(np.median(phrases.em))
    pending, blocks = [phrases[phrases.y.argsort()]], []
    while pending:
        region = pending.pop()
        rows = np.arange(len(region))
        for x, start, end in sorted(_channels(region, em), key=lambda channel: channel[1] - channel[2]):
            if _is_gutter(region, slice(start, end), x, em):
                band = region[rows[start:end]]
                parts = (region[rows[end:]], band[band.left >= x], band[band.left < x], region[rows[:start]])
                pending += [part for part in parts if len(part)]
                break
        else:
            blocks.append(region)
    return blocks


def spine(phrases: Phrases, em: float) -> float | None:
    """Where two facing pages meet: a channel near the middle of a wide picture, far wider than a gutter."""
    order = phrases.left.argsort()
    reached, starts = np.maximum.accumulate(phrases.right[order]), phrases.left[order]
    if len(phrases) < 4 * MIN_LINES or reached[-1] - starts[0] < 1.05 * np.ptp(phrases.y):
        return None
    widest = int((starts[1:] - reached[:-1]).argmax())
    x = float(starts[widest + 1] + reached[widest]) / 2
    central = abs((x - starts[0]) / (reached[-1] - starts[0]) - 0.5) < 0.15
    wide = starts[widest + 1] - reached[widest] > 3.5 * em
    return x if central and wide and _is_gutter(phrases[phrases.y.argsort()], slice(None), x, em) else None
