"""Put the glyphs of a line in the order of their text, and cut it into words."""

from itertools import groupby

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.document import Glyphs, Line, Word

# In ems. The gap decides where the detector has no opinion, and where it is wider than any within a word.
USUAL_SPACE = 0.2
CERTAIN_SPACE = 0.9
_GAP_WEIGHT = 2.0
_TONE_DIGITS = frozenset(alphabet.RAISED_DIGITS + alphabet.LOWERED_DIGITS)
_BLANK_BESIDE_INK = frozenset(alphabet.CHINESE_PUNCTUATION + "“”")


class Speller:
    """Spells the lines of one page."""

    def __init__(self, glyphs: Glyphs, marks_of: dict[int, list[int]]) -> None:
        self.glyphs, self.marks_of = glyphs, marks_of
        self.symbols, self.x = glyphs.symbols, glyphs.centres[:, 0]

    def line(self, rows: np.ndarray) -> Line:
        ordered = self._unstacked(rows[self.x[rows].argsort()].tolist())
        starts = [0, *(np.flatnonzero(self._spaces(ordered)) + 1).tolist(), len(ordered)]
        return Line([self._word(ordered[start:end]) for start, end in zip(starts, starts[1:], strict=False)])

    def _unstacked(self, rows: list[int]) -> list[int]:
        """Where tone digits stand above one another, the upper row is written first."""
        ordered = []
        for is_digit, group in groupby(rows, lambda row: self.symbols[row] in _TONE_DIGITS):
            run = list(group)
            if is_digit and len(run) > 1:
                upper = [row for row in run if self.symbols[row] in alphabet.RAISED]
                lower = [row for row in run if row not in upper]
                if upper and lower and self.glyphs.boxes[lower[-1], 2] > self.x[upper[0]]:
                    run = upper + lower
            ordered += run
        return ordered

    def _spaces(self, rows: list[int]) -> np.ndarray:
        """Whether a space comes before each glyph but the first."""
        boxes, em = self.glyphs.boxes[rows], self.glyphs.sizes[rows]
        gaps = (boxes[1:, 0] - np.maximum.accumulate(boxes[:-1, 2])) / np.maximum(em[1:], em[:-1])
        blank = np.array([self.symbols[row] in _BLANK_BESIDE_INK for row in rows]) * 0.7
        gaps -= blank[1:] + blank[:-1]
        likely = self.glyphs.space_logits[rows[1:]] + _GAP_WEIGHT * (gaps - USUAL_SPACE) > 0
        return likely | (gaps > CERTAIN_SPACE)

    def _word(self, bases: list[int]) -> Word:
        text, rows, underlines = "", [], []
        for base in bases:
            attached = self.marks_of.get(base, [])
            marks = [row for row in attached if self.symbols[row] not in alphabet.UNDERLINES]
            under = [alphabet.UNDERLINES.find(self.symbols[row]) + 1 for row in attached]
            text += alphabet.compose(self.symbols[base], "".join(self.symbols[row] for row in marks))
            rows += [base, *marks]
            underlines += [max(under, default=0)] + [0] * len(marks)
        return Word(text, rows, underlines)
