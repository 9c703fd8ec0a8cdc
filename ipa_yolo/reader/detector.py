"""Run the detector over images of any size."""

import numpy as np

from ipa_yolo.document import Glyphs
from ipa_yolo.reader.merge import merge_candidates, without_parts, without_strokes, without_twins
from ipa_yolo.reader.neighbours import areas
from ipa_yolo.reader.network import Network
from ipa_yolo.reader.paste import CELL, boards

MIN_PRESENCE = 0.45
_SPECK = 0.33  # a tiny blot with less confidence is like no symbol in particular


def detect(network: Network, image: np.ndarray) -> Glyphs:
    """All glyphs of a prepared image."""
    found = []
    for board in boards(image):
        rows, classes, probabilities = network.run(board.image[None])
        last = np.array(board.owners.shape[::-1]) - 1
        x, y = ((rows[:, 1:3] + rows[:, 3:5]) / (2 * CELL)).astype(int).clip(0, last).T
        own = (owners := board.owners[y, x]) >= 0
        shifts = board.shifts[owners[own]][:, [0, 1, 0, 1, 0, 1, 0, 0]] * np.float32([1, 1, 1, 1, 0, 1, 0, 0])
        found.append((rows[own, 1:] + shifts, classes[own], probabilities[own]))
    rows, classes, probabilities = map(np.concatenate, zip(*found, strict=True))
    glyphs = merge_candidates(rows, classes, probabilities, network.names)
    is_speck = (areas(glyphs.boxes) < (0.3 * glyphs.sizes) ** 2) & (glyphs.confidence < _SPECK)
    return without_twins(without_strokes(without_parts(glyphs[(glyphs.presence >= MIN_PRESENCE) & ~is_speck])))
