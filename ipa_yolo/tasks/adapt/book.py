"""The labelled pages of a book, with some lines held out to measure on."""

from collections import Counter
from collections.abc import Iterable
from random import Random
from typing import NamedTuple

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.data.alignment import units_of
from ipa_yolo.data.blanking import blanked, covered
from ipa_yolo.data.lines import Line, flat, labelled_lines, read_lines
from ipa_yolo.errors import UsageError
from ipa_yolo.evaluate.text import TextErrors
from ipa_yolo.reader.neighbours import around, points_in_boxes
from ipa_yolo.reader.reader import Reader
from ipa_yolo.sample import Label, Sample, boxes_of, spelled

HELD_OUT = 0.15
_FEWEST_LINES = 5
_MOST_HELD_OUT = 400  # lines


class HeldOut(NamedTuple):
    grey: np.ndarray
    em: float
    lines: list[Line]


class Book:
    def __init__(self, samples: Iterable[Sample]) -> None:
        pages = [(sample, labelled_lines(sample)) for sample in samples if sample.symbols]
        places = [(page, number) for page, (_, lines) in enumerate(pages) for number in range(len(lines))]
        if len(places) < _FEWEST_LINES:
            raise UsageError(f"There are {len(places)} labelled lines", f"Adapting needs at least {_FEWEST_LINES}.")
        Random(0).shuffle(places)
        left = Counter(alphabet.class_of(symbol) for sample, _ in pages for symbol in sample.symbols)
        held = set[tuple[int, int]]()
        for page, number in places:
            own = Counter(alphabet.class_of(label.symbol) for label in flat([pages[page][1][number]]))
            # The last examples of a symbol are needed to learn it.
            if len(held) < min(HELD_OUT * len(places), _MOST_HELD_OUT) and all(left[s] > n for s, n in own.items()):
                held.add((page, number))
                left -= own
        held = held or set(places[:1])
        self.training: list[Sample] = []
        self.held_out: list[HeldOut] = []
        for page, (sample, lines) in enumerate(pages):
            out, kept = (
                [line for i, line in enumerate(lines) if ((page, i) in held) == side] for side in (True, False)
            )
            hidden = covered(sample.image.shape, boxes_of(flat(out)), (0.15 * sample.text_size,) * 2)
            hidden &= ~covered(hidden.shape, boxes_of(flat(kept)), (1, 1))
            self.training += [Sample.of(blanked(sample.image, hidden, sample.text_size), flat(kept))] * bool(kept)
            self.held_out += [HeldOut(sample.image, sample.text_size, out)] * bool(out)

    def errors(self, reader: Reader) -> TextErrors:
        """Of the whole reader, on the lines that are held out."""
        errors = TextErrors()
        for grey, em, lines in self.held_out:
            units = units_of(read_lines(reader, grey).labels)
            centres = boxes_of([unit[0] for unit in units]).reshape(-1, 2, 2).mean(1)
            for line in lines:
                zones = np.array([around(boxes_of(word)) for word in line]) + em * np.array([-0.3, 0, 0.3, 0])
                inside = np.unique(points_in_boxes(centres, zones)[1]).tolist()
                texts = [_plain(flat([line])), _plain([label for index in inside for label in units[index]])]
                errors.add(*alphabet.comparable(*texts))
        return errors


def _plain(labels: list[Label]) -> str:
    return spelled([label for label in labels if label.symbol not in alphabet.UNDERLINES])
