"""Find Chinese that is set from top to bottom, and lay it on its side so that it reads like the rest."""

from dataclasses import replace

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.document import Glyphs
from ipa_yolo.reader.layout.lines import Phrases, chain_phrases
from ipa_yolo.reader.neighbours import around, joined_boxes, points_in_boxes

_MIN_RUN = 3
_TIGHT = 0.3  # ems between characters; the lines of horizontal text are further apart than vertical text's glyphs


def on_its_side(glyphs: Glyphs, rows: np.ndarray) -> Glyphs:
    """Down becomes right, and left becomes down."""
    boxes, baselines = glyphs.boxes.copy(), glyphs.baselines.copy()
    boxes[rows] = glyphs.boxes[rows][:, [1, 2, 3, 0]] * (1, -1, 1, -1)
    # Punctuation stands in a corner of its square, away from the middle of the line.
    aside = np.where(glyphs[rows].where("，。、".__contains__), 0.2 * glyphs.sizes[rows], 0)
    baselines[rows] = aside - glyphs.centres[rows, 0] + 0.35 * glyphs.sizes[rows]
    space_logits = glyphs.space_logits.copy()
    space_logits[rows] = -9
    return replace(glyphs, boxes=boxes, baselines=baselines, space_logits=space_logits)


def _gaps(glyphs: Glyphs, phrases: Phrases) -> np.ndarray:
    """For each glyph of the page, the mean gap in ems within its phrase; infinite where it stands alone."""
    counts, blank = phrases.counts, phrases.right - phrases.left - phrases.sum(glyphs.boxes[:, 2] - glyphs.boxes[:, 0])
    gaps = np.full(len(glyphs), np.inf)
    gaps[phrases.rows] = np.repeat(np.where(counts > 1, blank / (counts - 1).clip(min=1) / phrases.em, np.inf), counts)
    return gaps


def vertical_regions(glyphs: Glyphs, phrases: Phrases, em: float) -> np.ndarray:
    """Boxes around runs of hanzi that stand closer to those above and below than to anything beside them."""
    rows = phrases.rows
    across = _gaps(glyphs, phrases)
    loose = rows[glyphs[rows].where(alphabet.is_chinese) & (across[rows] > 0.22)]
    if len(loose) < _MIN_RUN:
        return np.zeros((0, 4))
    # As squares, because 一 is no further from its neighbours than any other character.
    half = np.maximum(glyphs.boxes[:, 2:] - glyphs.boxes[:, :2], 0.88 * glyphs.sizes[:, None]) / 2
    squares = on_its_side(replace(glyphs, boxes=np.hstack([glyphs.centres - half, glyphs.centres + half])), loose)
    runs = chain_phrases(squares, loose)
    down = _gaps(squares, runs)
    # The characters down a column of a table share their baselines with the cells beside them.
    feet = np.stack([glyphs.centres[:, 0], glyphs.baselines], 1)
    reach = np.hstack([feet[loose] - (8 * em, 0.15 * em), feet[loose] + (8 * em, 0.15 * em)])
    in_a_row, with_letters = np.zeros((2, len(glyphs)))
    glyph, other = points_in_boxes(feet[rows], reach)
    in_a_row[loose[glyph[loose[glyph] != rows[other]]]] = 1
    with_letters[loose[glyph[~glyphs[rows[other]].where(alphabet.is_chinese)]]] = 1
    gap, long = runs.mean(down.clip(max=9)), runs.counts >= _MIN_RUN
    apart = (runs.mean(in_a_row) < 0.6) | ((gap < _TIGHT) & (runs.mean(with_letters) < 0.6))
    chosen = runs[long & apart & (gap + 0.05 < runs.mean(across.clip(max=9)))]
    boxes = np.array([around(glyphs.boxes[run]) for run in chosen.glyph_rows]).reshape(-1, 4)
    if len(chosen.rows) > 0.5 * len(rows):  # a vertical page: its short lines too are vertical
        return around(boxes)[None] + em * np.array([-2.5, -1.5, 2.5, 1.5])
    return joined_boxes(boxes, (0.8 * em, 0.5 * em)) + em * np.array([-0.2, -1, 0.2, 1])
