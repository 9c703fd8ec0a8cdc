"""Give a true text the boxes of a reading: keep those that fit, and cut new ones from the ink where none does."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from ipa_yolo import alphabet
from ipa_yolo.data.cutting import Cutter, Piece, width_of, with_marks
from ipa_yolo.reader.neighbours import around
from ipa_yolo.sample import Label, boxes_of

Unit = list[Label]  # a base and then its marks


class Character(NamedTuple):
    base: str
    marks: str
    starts_word: bool
    starts_line: bool


class Span(NamedTuple):
    """Units of the reading, and the characters that are printed there."""

    read: range
    true: range
    agrees: bool


def characters_of(text: str) -> list[Character]:
    characters: list[Character] = []
    space = "\n"
    for symbol in alphabet.decompose(text):
        if symbol.isspace():
            space += symbol
        elif alphabet.is_mark(symbol) and characters:
            if symbol not in (last := characters[-1]).marks:
                characters[-1] = last._replace(marks=last.marks + symbol)
        elif symbol.isprintable() or "\ue000" <= symbol <= "\uf8ff" or symbol > "\uffff":
            characters.append(Character(symbol, "", bool(space), "\n" in space))
            space = ""
    return characters


def units_of(labels: Sequence[Label]) -> list[Unit]:
    units: list[Unit] = []
    for label in labels:
        if not units or not alphabet.is_mark(label.symbol):
            units.append([])
        units[-1].append(label)
    return units


def bases_of(units: Sequence[Unit]) -> list[str]:
    return [alphabet.compose(unit[0].symbol) for unit in units]


def spans(units: Sequence[Unit], truth: str) -> Iterator[Span]:
    """Each unit whose base agrees with the truth, and the stretches between those."""
    bases = bases_of(units)
    blocks = Levenshtein.opcodes("".join(bases), truth).as_matching_blocks()
    partner = {block.a + step: block.b + step for block in blocks for step in range(block.size)}
    position = read_end = true_end = 0
    for index, base in enumerate(bases):
        start = partner.get(position, -len(base) - 1)
        if all(partner.get(position + step) == start + step for step in range(len(base))):
            if read_end < index or true_end < start:
                yield Span(range(read_end, index), range(true_end, start), False)
            read_end, true_end = index + 1, start + len(base)
            yield Span(range(index, read_end), range(start, true_end), True)
        position += len(base)
    if read_end < len(units) or true_end < len(truth):
        yield Span(range(read_end, len(units)), range(true_end, len(truth)), False)


def _joined(characters: Sequence[Character], whole: bool) -> list[Character]:
    """Tone letters join into contours; with `whole`, all print as one glyph."""
    text, joined, start = "".join(character.base for character in characters), [], 0
    for symbol in [text] if whole else alphabet.split(text):
        own, start = characters[start : start + len(symbol)], start + len(symbol)
        symbol = alphabet.HANZI if symbol == alphabet.UNREAD_HANZI else symbol
        joined.append(own[0]._replace(base=symbol, marks="".join(character.marks for character in own)))
    return joined


def _named(base: Label, character: Character) -> Label:
    starts = float(character.starts_word) if np.isfinite(base.starts_word) else base.starts_word
    return base._replace(symbol=character.base, starts_word=starts)


def cut(piece: Piece, model: Label, characters: Sequence[Character], em: float) -> list[Label] | None:
    """Labels for characters that fill a piece of ink, set like `model`. None if one would have no ink."""
    if not piece or not (characters := _joined(characters, False)):
        return None
    labels = []
    for part, character in zip(piece.across([c.base for c in characters]), characters, strict=True):
        if not (own := with_marks(part, _named(model, character), character.marks, em)):
            return None
        labels += own
    return labels


class Aligner:
    """For one line or word, which lies between the given left and right edges."""

    def __init__(self, cutter: Cutter, units: list[Unit], truth: list[Character], edges: Sequence[float]) -> None:
        self.cutter, self.units, self.truth, self.edges = cutter, units, truth, edges

    def _em(self, base: Label) -> float:
        return base.size if np.isfinite(base.size) else self.cutter.em

    def _refitted(self, unit: Unit, character: Character) -> list[Label] | None:
        """One glyph was found where one is printed, but its marks may be others."""
        base, marks, em = _named(unit[0], character), unit[1:], self._em(unit[0])
        labels, missing = [base], ""
        for side in (-1, 0, 1):
            wanted = [symbol for symbol in character.marks if alphabet.side_of(symbol) == side]
            found = [mark for mark in marks if alphabet.side_of(mark.symbol) == side]
            if len(found) == len(wanted) or set(wanted) <= {mark.symbol for mark in found}:
                labels += [mark for mark in found if mark.symbol in wanted]
                others = [mark for mark in found if mark.symbol not in wanted]
                new = [symbol for symbol in wanted if all(mark.symbol != symbol for mark in found)]
                labels += [mark._replace(symbol=symbol) for mark, symbol in zip(others, new, strict=False)]
                if side < 0 and found and not wanted and (base.symbol != unit[0].symbol or base.symbol in "ijɨ"):
                    labels[0] = base.at(around(boxes_of([base, *found])).tolist())  # its dot or its ascender
            else:
                missing += "".join(wanted)
        if not missing:
            return labels
        left, top, right, bottom = around(boxes_of(unit)).tolist()
        if missing in alphabet.UNDERLINES:  # it runs on under the neighbours, and may touch the letter
            foot = base.baseline if np.isfinite(base.baseline) else base.bottom
            line = self.cutter.piece((left - 0.04 * em, foot + 0.05 * em, right + 0.04 * em, foot + 0.4 * em), marks)
            return [*labels, _named(base, Character(missing, "", False, False)).at(line.box)] if line else None
        sides = [alphabet.side_of(symbol) for symbol in missing]
        top, bottom = top - 0.34 * em * (-1 in sides), bottom + 0.3 * em * (1 in sides)
        piece = self.cutter.piece((left - 0.08 * em, top, right + 0.08 * em, bottom), unit)
        return with_marks(piece, base, character.marks, em)

    def _ink(self, read: range, marked: bool) -> Piece:
        """That of some units, and any that nothing explains between their neighbours."""
        own = [label for index in read for label in self.units[index]]
        before, after = self.units[max(0, read.start - 1) : read.start], self.units[read.stop : read.stop + 1]
        near = [*own, *(unit[0] for unit in (*before, *after))]
        em, boxes = self._em(near[0]), boxes_of(near)
        left = before[0][0].left if before else self.edges[0]
        right = after[0][0].right if after else self.edges[1]
        baseline = near[0].baseline if np.isfinite(near[0].baseline) else float(np.median(boxes[:, 3]))
        top, bottom = baseline - (0.95 if marked else 0.82) * em, baseline + 0.27 * em
        return self.cutter.piece((left, min(top, boxes[:, 1].min()), right, max(bottom, boxes[:, 3].max())), own)

    def fit(self, span: Span) -> list[Label] | None:
        """None where the ink cannot be what the text says."""
        units = self.units[span.read.start : span.read.stop]
        truth = self.truth[span.true.start : span.true.stop]
        characters = _joined(truth, span.agrees)
        if not characters:
            return []
        if len(units) == len(characters):
            parts = [self._refitted(unit, character) for unit, character in zip(units, characters, strict=True)]
            return [label for part in parts for label in part or ()] if all(parts) else None
        piece = self._ink(span.read, any(character.marks for character in characters))
        model = self.units[min(span.read.start, len(self.units) - 1)][0]
        expected = self._em(model) * sum(width_of(character.base) for character in characters)
        least = 0.15 if len(characters) == 1 else 0.45
        return cut(piece, model, truth, self._em(model)) if least < piece.ink.shape[1] / expected < 2.2 else None


def retyped(cutter: Cutter, box: Sequence[float], found: Sequence[Label], text: str) -> list[Label] | None:
    """The labels of a word that a person has typed and so vouches for. None if its box has too little ink."""
    units, truth = units_of(found), characters_of(text)
    aligner = Aligner(cutter, units, truth, (box[0], box[2]))
    parts = [aligner.fit(span) for span in spans(units, "".join(c.base for c in truth))] if units else [None]
    if all(part is not None for part in parts):
        return [label for part in parts for label in part or ()]
    # Glyphs that touch were found as one: the whole word is cut anew.
    model = found[0] if found else Label("", *box)
    return cut(cutter.piece(box, [model.at(box)]), model, truth, cutter.em)
