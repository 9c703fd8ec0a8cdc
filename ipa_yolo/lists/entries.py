"""Go through a document and gather its entries. Whatever fits none stays in its place as plain text."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from ipa_yolo import alphabet
from ipa_yolo.document import Block, Document, Line, Page
from ipa_yolo.lists.starts import Role, headword_length, is_hanzi_entry, roles_of
from ipa_yolo.lists.text import Sign, Text, joined, signs_of

_CLOSERS = {"[": "]", "/": "/"}


class Table(NamedTuple):
    page: Page
    block: Block


@dataclass
class Passage:
    """An entry, or a piece of plain text whose kind is that of its block."""

    kind: str
    page: Page
    heading: str
    lines: list[Line] = field(default_factory=list)
    signs: list[Sign] = field(default_factory=list)

    def add(self, page: Page, line: Line) -> None:
        self.lines.append(line)
        self.signs += signs_of(page, [line])

    def fields(self) -> tuple[Text, Text, Text]:
        """An entry's headword, pronunciation and gloss, which together hold all of its text."""
        first, second = _hanzi_bounds(self.signs) if is_hanzi_entry(self.lines[0].text) else self._latin_bounds()
        return joined(self.signs[:first]), joined(self.signs[first:second]), joined(self.signs[second:])

    def _latin_bounds(self) -> tuple[int, int]:
        starts = [index for index, sign in enumerate(self.signs) if sign.gap is not None] + [len(self.signs)]
        first = starts[headword_length(self.lines[0]) or 1]
        rest = [sign.text for sign in self.signs[first:]]
        if rest and (closer := _CLOSERS.get(rest[0])) in rest[1:]:
            length = rest.index(str(closer), 1) + 1
            if not "".join(rest[:length]).isupper():  # capitals in brackets are a label
                return first, first + length
        return first, first


def _is_phonetic(sign: Sign) -> bool:
    return alphabet.is_tone(sign.text[0]) or sign.is_letter


def _hanzi_bounds(signs: list[Sign]) -> tuple[int, int]:
    first = next(
        i
        for i, sign in enumerate(signs)
        if _is_phonetic(sign)
        and sign.text not in alphabet.RAISED_DIGITS + alphabet.LOWERED_DIGITS
        and any(alphabet.is_chinese(other.text) for other in signs[:i])
    )
    first -= signs[first - 1].text in _CLOSERS
    second = first + 1
    for index, sign in enumerate(signs[first + 1 :], first + 1):
        after_reading = sign.gap is not None and signs[index - 1].text not in "，,/"
        if alphabet.is_hanzi(sign.text) or (after_reading and (not _is_phonetic(sign) or 0.9 < (sign.gap or 0) < 99)):
            break
        if sign.text not in "，。：（“【～□":
            second = index + 1
    return first, second


def _roles(page: Page, open_entry: Passage | None) -> Iterator[Role]:
    lines = [line for block in page.blocks if block.kind == "text" for line in block.lines]
    if (roles := roles_of(lines)) is not None:
        yield from roles
        return
    # A page without entries may still finish one that broke off.
    goes_on = open_entry is not None and open_entry.lines[-1].room < 3 and open_entry.signs[-1].text not in ".。"
    for line in lines:
        goes_on &= not 1.25 < line.space_above < float("inf")
        yield Role.CONTINUES if goes_on else Role.OTHER
        goes_on &= line.room < 4


def contents(document: Document) -> list[Passage | Table]:
    """In reading order. An entry goes on past notes, figures and heads, over columns and pages."""
    parts: list[Passage | Table] = []
    entry: Passage | None = None
    heading = ""
    for page in document.pages:
        roles = iter(list(_roles(page, entry)))
        for block in page.blocks:
            if block.kind == "table":
                parts.append(Table(page, block))
                continue
            if block.kind == "heading":
                entry, heading = None, joined(signs_of(page, block.lines)).text
            paired = [(next(roles) if block.kind == "text" else Role.OTHER, line) for line in block.lines]
            for role, run in groupby(paired, lambda pair: pair[0]):
                passage = None
                for _, line in run:
                    if role is Role.OPENS:
                        parts.append(entry := Passage("entry", page, heading))
                    elif role is Role.OTHER and block.kind == "text":
                        entry = None
                    if role is Role.OTHER or entry is None:
                        if passage is None:
                            parts.append(passage := Passage(block.kind, page, heading))
                        passage.add(page, line)
                    else:
                        entry.add(page, line)
    return parts
