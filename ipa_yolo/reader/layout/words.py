"""Put the glyphs of a line in the order of their text, and cut it into words."""

from itertools import groupby

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.document import Glyphs, Line, Word
from ipa_yolo.reader.layout.lookalikes import LookAlikes

# In ems. The gap decides where the detector has no opinion, and where it is wider than any within a word.
USUAL_SPACE = 0.2
CERTAIN_SPACE = 0.9
_GAP_WEIGHT = 2.0
_TONE_DIGITS = frozenset(alphabet.RAISED_DIGITS + alphabet.LOWERED_DIGITS)
_BLANK_BESIDE_INK = frozenset(alphabet.CHINESE_PUNCTUATION + "“”")


class Speller:
    """Spells the lines of one page."""

    def __init__(self, glyphs: Glyphs, marks_of: dict[int, list[int]]) -> None:
        self.look_alikes, self.marks_of = LookAlikes(glyphs), marks_of
        self.glyphs, self.symbols = self.look_alikes.glyphs, self.look_alikes.symbols
        # A line is too short for NumPy to pay.
        self.boxes, self.x = glyphs.boxes.tolist(), glyphs.centres[:, 0].tolist()
        self.sizes, self.space_logits = glyphs.sizes.tolist(), glyphs.space_logits.tolist()
        self.blank = [0.7 * (symbol in _BLANK_BESIDE_INK) for symbol in self.symbols]

    def line(self, rows: np.ndarray) -> Line:
        self.look_alikes.settle_line(rows.tolist())
        words, word, word_gap = [], list[int](), 0.0
        reached, previous = 0.0, None
        for row in self._unstacked(sorted(rows.tolist(), key=self.x.__getitem__)):
            left, _, right, _ = self.boxes[row]
            if previous is not None:
                gap = (
                    (left - reached) / max(self.sizes[row], self.sizes[previous])
                    - self.blank[row]
                    - self.blank[previous]
                )
                if gap > CERTAIN_SPACE or self.space_logits[row] + _GAP_WEIGHT * (gap - USUAL_SPACE) > 0:
                    words.append(self._word(word, word_gap))
                    word, word_gap = [], gap
            word.append(row)
            reached, previous = right if previous is None else max(reached, right), row
        words.append(self._word(word, word_gap))
        self.look_alikes.doubt_other_scripts(words)
        return Line(words)

    def _unstacked(self, rows: list[int]) -> list[int]:
        """Where tone digits stand above one another, the upper row is written first."""
        ordered = []
        for is_digit, group in groupby(rows, lambda row: self.symbols[row] in _TONE_DIGITS):
            run = list(group)
            if is_digit and len(run) > 1:
                upper = [row for row in run if self.symbols[row] in alphabet.RAISED]
                lower = [row for row in run if row not in upper]
                if upper and lower and self.boxes[lower[-1]][2] > self.x[upper[0]]:
                    run = upper + lower
            ordered += run
        return ordered

    def _word(self, bases: list[int], gap: float) -> Word:
        self.look_alikes.settle(bases, self.marks_of.__contains__)
        text, rows, underlines = "", [], []
        for base in bases:
            if not (attached := self.marks_of.get(base)):
                text += alphabet.compose(self.symbols[base])
                rows.append(base)
                underlines.append(0)
                continue
            marks = [row for row in attached if self.symbols[row] not in alphabet.UNDERLINES]
            under = [alphabet.UNDERLINES.find(self.symbols[row]) + 1 for row in attached]
            text += alphabet.compose(self.symbols[base], "".join(self.symbols[row] for row in marks))
            rows += [base, *marks]
            underlines += [max(under, default=0)] + [0] * len(marks)
        return Word(text, rows, underlines, gap)
