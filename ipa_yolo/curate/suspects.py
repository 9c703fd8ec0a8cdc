"""Judge each label by what our models read in its box, and by the labels of the boxes that look most like it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.reader.crops import classify, cut_crops
from ipa_yolo.reader.neighbours import cheapest, overlap, points_in_boxes
from ipa_yolo.reader.network import Network
from ipa_yolo.reader.recogniser import Recogniser
from ipa_yolo.sample import Sample

_NEIGHBOURS = 8
_REFERENCES = 10_000  # about as many boxes are compared with, so that time grows linearly
_SHAPE_WEIGHT = 0.6


class Evidence(NamedTuple):
    """A row for each box."""

    features: np.ndarray
    support: np.ndarray  # the reader's probability of the label; NaN where it found nothing or lacks the class
    rival: np.ndarray  # the likeliest other symbol
    rival_support: np.ndarray


def evidence_of(sample: Sample, recogniser: Recogniser, embedder: Network) -> Evidence:
    grey, boxes, count, em = sample.image, sample.boxes, len(sample.symbols), max(sample.text_size, 9)
    glyphs = recogniser.named(grey, recogniser.find(grey, np.array([0, 0, *grey.shape[::-1]]), em, 0), 0)
    row, glyph = points_in_boxes(glyphs.centres, boxes + np.array([-1, -1, 1, 1]))
    shared = overlap(boxes[row], glyphs.boxes[glyph])
    support, rival, rival_support = np.full(count, np.nan), np.full(count, "", object), np.zeros(count)
    known = set(recogniser.detector.names)
    for pair in (pair for pair in cheapest(row, -shared) if shared[pair] > 0.4):
        own, symbol = row[pair], sample.symbols[row[pair]]
        names = [glyphs.names[index] for index in glyphs.classes[glyph[pair]]]
        names = list(map(alphabet.class_of, names)) if symbol == alphabet.HANZI else names
        guesses = list(zip(names, glyphs.probabilities[glyph[pair]].tolist(), strict=True))
        rival[own], rival_support[own] = next((guess for guess in guesses if guess[0] != symbol), ("", 0))
        if alphabet.class_of(symbol) in known:
            support[own] = sum(probability for name, probability in guesses if name == symbol)
    # A crop hides a glyph's size and its height on the line, which is all that parts o from O and ʼ from a comma.
    sides, drop = (boxes[:, 2:] - boxes[:, :2]).clip(1) / em, np.nan_to_num(boxes[:, 3] - sample.setting[:, 0]) / em
    shape = _SHAPE_WEIGHT * np.column_stack([np.log(sides + 0.15), 2 * drop])
    embeddings = classify(embedder, cut_crops(grey, boxes, embedder.crop_size))[-1]
    return Evidence(np.hstack([embeddings, shape]).astype(np.float32), support, rival, rival_support)


def _neighbours(features: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The classes of the boxes nearest to each, among a sample that has all the rare ones."""
    counts, chance = np.bincount(classes), np.random.default_rng(0).random(len(classes))
    most = max(n for n in range(1, _REFERENCES) if n <= 2 * _NEIGHBOURS or np.minimum(counts, n).sum() <= _REFERENCES)
    references = np.flatnonzero(chance * counts[classes] < most)
    known, wanted, found = features[references], min(_NEIGHBOURS, len(references) - 1), []
    for start in range(0, len(features), 2000):
        distances = (known**2).sum(1) / 2 - features[start : start + 2000] @ known.T
        own = np.flatnonzero((references >= start) & (references < start + 2000))
        distances[references[own] - start, own] = np.inf
        nearest = distances.argpartition(wanted, 1)[:, :wanted]
        found.append(np.take_along_axis(nearest, np.take_along_axis(distances, nearest, 1).argsort(1), 1))
    return classes[references[np.concatenate(found)]]


def suspicion(symbols: Sequence[str], evidence: Evidence) -> tuple[np.ndarray, list[str]]:
    """From 0 to 1 for each label, and what it should perhaps be."""
    names, classes, counts = np.unique(symbols, return_inverse=True, return_counts=True)
    near = _neighbours(evidence.features, classes)
    # A class of n boxes can fill only n - 1 of the places nearest to one of them.
    counted = np.arange(near.shape[1]) < (counts[classes, None] - 1)
    unlike = ((near != classes[:, None]) * counted).sum(1) + 0.25
    by_neighbours = unlike / (counted.sum(1) + 0.5)
    read = np.isfinite(evidence.support)
    by_reader = np.where(read, (1 + evidence.rival_support - np.nan_to_num(evidence.support)) / 2, 0.5)
    # The reader counts for as much as it agrees with this dataset, which may be handwriting or not text at all.
    weight = 0.75 * np.mean(by_reader < 0.5) ** 2 * np.where(read, 1, 0.5)
    suggestions = []
    for row, others in enumerate(near.tolist()):
        common = Counter(other for other in others if other != classes[row]).most_common(1)
        by_neighbour = str(names[common[0][0]]) if common else ""
        suggestions.append(
            evidence.rival[row] if weight[row] > 0.4 and by_reader[row] > 0.5 else by_neighbour or evidence.rival[row]
        )
    return weight * by_reader + (1 - weight) * by_neighbours, suggestions
