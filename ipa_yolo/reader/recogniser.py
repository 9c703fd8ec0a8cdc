"""The two networks together: the detector finds the glyphs, and the classifier names the hanzi among them."""

from collections.abc import Callable
from dataclasses import replace
from threading import Lock

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.document import Glyphs
from ipa_yolo.reader.crops import classify, cut_crops
from ipa_yolo.reader.detector import detect
from ipa_yolo.reader.network import Network
from ipa_yolo.reader.prepare import view

MIN_PROBABILITY = 0.2  # a hanzi whose best guess has less stays 〓
_LIKELY_HANZI = 0.5


class Recogniser:
    def __init__(self, detector: Network, open_classifier: Callable[[], Network] | None = None) -> None:
        self.detector, self._open_classifier = detector, open_classifier
        self._opening = Lock()
        self._classifier: tuple[Network, list[str]] | None = None

    def classifier(self) -> tuple[Network, list[str]] | None:
        """With the names of both networks in one list. It is opened late, as many books have no hanzi."""
        with self._opening:
            if self._open_classifier and not self._classifier:
                network = self._open_classifier()
                self._classifier = network, self.detector.names + network.names
            return self._classifier

    def find(self, grey: np.ndarray, box: np.ndarray, em: float, skew: float) -> Glyphs:
        """The glyphs in a box of the page, in the page's pixels."""
        height, width = grey.shape
        left, top, right, bottom = box.clip(0, (width - 1, height - 1, width, height)).astype(int)
        part = view(grey[top : max(bottom, top + 1), left : max(right, left + 1)], em, skew)
        return detect(self.detector, part.image).moved(part.to_page + np.array([[0, 0, left], [0, 0, top]]))

    def named(self, grey: np.ndarray, glyphs: Glyphs, skew: float) -> Glyphs:
        """A hanzi that cannot be named keeps its class with no confidence, and has the guesses as alternatives."""
        is_hanzi = glyphs.where(alphabet.HANZI.__eq__)
        wide = glyphs.boxes[:, 2] - glyphs.boxes[:, 0] > 0.7 * glyphs.sizes
        # Among hanzi, one in an odd face can pass for kana or hangul. The classifier knows better.
        rows = np.flatnonzero(is_hanzi | (glyphs.where(alphabet.UNREAD_LETTER.__eq__) & wide & is_hanzi.any()))
        if not len(rows) or not (classifier := self.classifier()):
            return glyphs
        network, names = classifier
        guesses, likelihoods = classify(network, cut_crops(grey, glyphs.boxes[rows], network.crop_size, skew))[:2]
        named = is_hanzi[rows] | (likelihoods[:, 0] > _LIKELY_HANZI)
        rows, guesses, likelihoods = rows[named], guesses[named], likelihoods[named]
        guesses = np.column_stack([glyphs.classes[rows, 0], guesses + len(self.detector.names)])
        likelihoods = np.column_stack([np.zeros(len(rows)), likelihoods])
        first = likelihoods[:, 1:2] >= MIN_PROBABILITY
        columns = (first + np.arange(glyphs.classes.shape[1])).clip(max=guesses.shape[1] - 1)
        classes, probabilities = glyphs.classes.copy(), glyphs.probabilities.copy()
        probabilities[rows[~is_hanzi[rows]], 0] = 0.5  # the two networks disagree
        classes[rows] = np.take_along_axis(guesses, columns, 1)
        probabilities[rows] = np.take_along_axis(likelihoods, columns, 1) * probabilities[rows, :1]
        return replace(glyphs, names=names, classes=classes, probabilities=probabilities)
