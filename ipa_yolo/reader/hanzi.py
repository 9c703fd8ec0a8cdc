"""Name the boxes that the detector calls hanzi."""

from dataclasses import replace

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.document import Glyphs
from ipa_yolo.reader.crops import classify, cut_crops
from ipa_yolo.reader.network import Network

MIN_PROBABILITY = 0.3  # below this, the best guess is more often wrong than right


def name_hanzi(network: Network, grey: np.ndarray, glyphs: Glyphs, rows: np.ndarray, skew: float) -> Glyphs:
    """A character that the classifier cannot name stays 〓, with its guesses as the alternatives."""
    classes, likeliest, *_ = classify(network, cut_crops(grey, glyphs.boxes[rows], network.crop_size, skew))
    guesses = glyphs.classes.shape[1]
    # Only the names that the page uses join its own: the classifier has tens of thousands.
    used, classes = np.unique(classes, return_inverse=True)
    classes = classes.reshape(likeliest.shape) + len(glyphs.names)
    unread = np.column_stack([glyphs.classes[rows, 0], classes]), np.column_stack([np.zeros(len(rows)), likeliest])
    named = likeliest[:, :1] >= MIN_PROBABILITY
    all_classes, probabilities = glyphs.classes.copy(), glyphs.probabilities.copy()
    columns = np.arange(guesses).clip(max=classes.shape[1] - 1)
    all_classes[rows] = np.where(named, classes[:, columns], unread[0][:, columns])
    probabilities[rows] = np.where(named, likeliest[:, columns], unread[1][:, columns]) * glyphs.probabilities[rows, :1]
    names = [*glyphs.names, *(network.names[index] for index in used.tolist())]
    return replace(glyphs, names=names, classes=all_classes, probabilities=probabilities)


def hanzi_rows(glyphs: Glyphs) -> np.ndarray:
    return np.flatnonzero(np.array([name == alphabet.HANZI for name in glyphs.names])[glyphs.classes[:, 0]])
