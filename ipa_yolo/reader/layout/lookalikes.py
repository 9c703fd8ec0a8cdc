"""Settle shapes that print alike by what stands around them. No list of words takes part."""

import re
from collections.abc import Callable
from dataclasses import replace
from string import digits

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.document import DOUBTFUL, Glyphs, Word

_PLAUSIBLE = 0.02  # an alternative this likely shows that the print leaves room for doubt
_FOREIGN = 0.3  # the most confidence that such a glyph keeps
_TWINS = frozenset("aeopcyxmunABEKMHOPCTXʙʜɜɸ")  # of Cyrillic letters, upright or italic
_SMALL_CAPITALS = dict(zip("ᴀʙᴇɢʜɪʟɴʀʏ", "ABEGHILNRY", strict=True))
_HALF_WIDTH = dict(zip("，；：！？（）～", ",;:!?()~", strict=True))
_NUMBER = re.compile(r"[(\[]?(?:[lI](?=[.)])|(?=.*[0-9])[0-9lIoO]+(?:[.,:–-][0-9lIoO]+)*)[.,;:)\]%]*")


def _is_full_letter(symbol: str) -> bool:
    return alphabet.is_letter(symbol) and symbol not in alphabet.RAISED_LETTERS


class LookAlikes:
    """Holds a copy of a page's glyphs, in which it promotes alternatives."""

    def __init__(self, glyphs: Glyphs) -> None:
        self.glyphs = replace(glyphs, classes=glyphs.classes.copy(), probabilities=glyphs.probabilities.copy())
        self.symbols = glyphs.symbols
        self._index = {name: index for index, name in enumerate(glyphs.names[: len(alphabet.SYMBOLS)])}
        if not any(alphabet.class_of(symbol) == alphabet.HANZI for symbol in set(self.symbols)):
            for row, symbol in enumerate(self.symbols):
                if symbol in _HALF_WIDTH:
                    self._promote(row, _HALF_WIDTH[symbol])
        # A fount has one g or tells the two apart, so a doubtful one is what most are.
        usual, other = sorted("gɡ", key=self.symbols.count, reverse=True)
        self._prefer(usual, other)
        if not set(self.symbols) & set("꜀꜁꜆꜇"):  # corner tones come at the foot of syllables as well
            self._prefer("ʻ", "꜂")
            self._prefer("ʼ", "꜄")

    def _prefer(self, symbol: str, rival: str) -> None:
        for row in np.flatnonzero(self.glyphs.where(rival.__eq__)).tolist():
            if self._alternative(row, symbol.__eq__):
                self._promote(row, symbol)

    def _promote(self, row: int, symbol: str) -> None:
        if (index := self._index.get(symbol)) is None:
            return
        classes, probabilities = self.glyphs.classes[row], self.glyphs.probabilities[row]
        place = int(np.append(np.flatnonzero(classes == index), len(classes) - 1)[0])
        classes[place], classes[0], self.symbols[row] = classes[0], index, symbol
        probabilities[1:], classes[1:] = -np.sort(-probabilities[1:]), classes[1:][(-probabilities[1:]).argsort()]

    def _alternative(self, row: int, fits: Callable[[str], bool]) -> str | None:
        guesses = zip(self.glyphs.classes[row].tolist(), self.glyphs.probabilities[row].tolist(), strict=True)
        names = (self.glyphs.names[index] for index, probability in guesses if probability >= _PLAUSIBLE)
        return next(filter(fits, names), None)

    def settle_line(self, rows: list[int]) -> None:
        """Digits alone on their line, as a page number is, are neither raised nor lowered, and carry no tone."""
        symbols = [self.symbols[row] for row in rows]
        if (
            len(rows) < 5
            and any(map(str.isdigit, symbols))
            and all(s.isdigit() or alphabet.is_tone(s) for s in symbols)
        ):
            for row in rows:
                if digit := self._alternative(row, digits.__contains__):
                    self._promote(row, digit)

    def doubt_other_scripts(self, words: list[Word]) -> None:
        """Letters that print like ours are not ours in a word of another script, or beside one."""
        foreign = [alphabet.UNREAD_LETTER in word.text for word in words]
        for index, word in enumerate(words if any(foreign) else ()):
            if foreign[index] or (any(foreign[max(0, index - 1) : index + 2]) and self._may_be_foreign(word)):
                self._doubt([row for row in word.rows if not alphabet.is_hanzi(self.symbols[row])])

    def _may_be_foreign(self, word: Word) -> bool:
        letters = {character for character in word.text if character.isalpha()}
        return letters <= _TWINS or self.glyphs[word.rows].confidence.min() < DOUBTFUL

    def _doubt(self, rows: list[int]) -> None:
        own = self.glyphs.probabilities[rows]
        self.glyphs.probabilities[rows] = own * np.minimum(1, _FOREIGN / own[:, :1].clip(min=1e-6))

    def settle(self, word: list[int], accented: Callable[[int], bool]) -> None:
        symbols = self.symbols
        if len(word) > 1 and "ǃ" in map(symbols.__getitem__, word):
            for row, following in zip(word, [*word[1:], None], strict=True):
                if symbols[row] == "ǃ" and (following is None or not symbols[following].isalpha()):
                    self._promote(row, "!")  # a click is never the last letter
        if len(word) > 2 and symbols[word[0]] in "—–" and symbols[word[1]] == "、" and "一" in self.glyphs.names:
            self._index["一"] = self.glyphs.names.index("一")  # it numbers a heading, and prints like a dash
            self._promote(word[0], "一")
        letters = [symbols[row] for row in word if symbols[row].isalpha()]
        unread = [row for row in word if symbols[row] == alphabet.UNREAD_LETTER]
        is_broken = len(unread) == 1 and len(letters) > 1 and not _TWINS.issuperset(letters)
        if is_broken and (letter := self._alternative(unread[0], lambda s: len(s) == 1 and s.isalpha())):
            self._promote(unread[0], letter)
            self._doubt(unread)
        if letters and all(s.isupper() or s in _SMALL_CAPITALS for s in letters):
            for row in word if 2 * sum(map(str.isupper, letters)) >= len(letters) else ():  # a gloss, as 3PL
                if capital := self._alternative(row, _SMALL_CAPITALS.get(symbols[row], "").__eq__):
                    self._promote(row, capital)
        for row in filter(accented, word):
            # A raised letter seldom has a mark, so a doubtful one is a full letter that its mark crowds.
            is_crowded = symbols[row] in alphabet.RAISED_LETTERS and self.glyphs.probabilities[row, 0] < DOUBTFUL
            if (is_crowded or not symbols[row].isalpha()) and (letter := self._alternative(row, _is_full_letter)):
                self._promote(row, letter)
        if _NUMBER.fullmatch("".join(map(symbols.__getitem__, word))):
            numerals = {row: self._alternative(row, "01".__contains__) for row in word if symbols[row].isalpha()}
            if all(numerals.values()):  # otherwise it is a syllable with its tone on the line, as lo33
                for row, digit in numerals.items():
                    self._promote(row, str(digit))
