"""Run the detector over images of any size."""

import math
from itertools import pairwise, product

import numpy as np

from ipa_yolo.document import Glyphs
from ipa_yolo.reader.merge import merge_candidates, without_parts, without_twins
from ipa_yolo.reader.neighbours import areas
from ipa_yolo.reader.network import Network
from ipa_yolo.reader.prepare import GRID, padded

MIN_PRESENCE = 0.45
_SPECK = 0.33  # a tiny blot with less confidence is like no symbol in particular
TILE = 2048  # pixels a side, which bounds the memory
_CONTEXT = 96  # what the network sees around a glyph


def detect(network: Network, image: np.ndarray) -> Glyphs:
    """All glyphs of a prepared image."""
    found = []
    for (top, bottom), (left, right) in product(*map(_spans, image.shape)):
        y, x = max(0, top - _CONTEXT), max(0, left - _CONTEXT)
        rows, classes, probabilities = network.run(padded(image[y : bottom + _CONTEXT, x : right + _CONTEXT])[None])
        rows = rows[:, 1:] + np.array([x, y, x, y, 0, y, 0, 0], np.float32)
        centres = (rows[:, :2] + rows[:, 2:4]) / 2
        # Both tiles keep a glyph on their border, and merging makes it one again.
        own = ((centres > (left - 4, top - 4)) & (centres < (right + 4, bottom + 4))).all(1)
        found.append((rows[own], classes[own], probabilities[own]))
    rows, classes, probabilities = map(np.concatenate, zip(*found, strict=True))
    glyphs = merge_candidates(rows, classes, probabilities, network.names)
    is_speck = (areas(glyphs.boxes) < (0.3 * glyphs.sizes) ** 2) & (glyphs.confidence < _SPECK)
    return without_twins(without_parts(glyphs[(glyphs.presence >= MIN_PRESENCE) & ~is_speck]))


def _spans(length: int) -> list[tuple[int, int]]:
    step = math.ceil(length / math.ceil(length / TILE) / GRID) * GRID
    return list(pairwise([*range(0, length, step), length]))
