"""The text of a field or cell, with what is known about it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ipa_yolo import alphabet
from ipa_yolo.document import Line, Page

LINE_BREAK = float("inf")


class Sign(NamedTuple):
    """A character with its marks."""

    text: str
    confidence: float
    underline: int
    gap: float | None  # ems of space before it; None within a word

    @property
    def is_letter(self) -> bool:
        return self.text[0].isalpha() and not alphabet.is_chinese(self.text)


class Text(NamedTuple):
    text: str = ""
    confidence: float = 1.0  # that of its least sure glyph


def signs_of(page: Page, lines: Iterable[Line]) -> list[Sign]:
    return [
        Sign(
            text,
            min(page.confidences[row] for row in rows),
            underline,
            None if place else word.gap if number else LINE_BREAK,
        )
        for line in lines
        for number, word in enumerate(line.words)
        for place, (text, rows, underline) in enumerate(page.characters(word))
    ]


def joined(signs: Sequence[Sign], line_break: str | None = None) -> Text:
    """Unless told how, lines join with a space, but not after a hyphen or beside Chinese."""
    parts = []
    for before, sign in zip([None, *signs], signs, strict=False):
        if before and sign.gap == LINE_BREAK:
            closed = before.text == "-" or alphabet.is_chinese(before.text) or alphabet.is_chinese(sign.text)
            parts.append(line_break or ("" if closed else " "))
        elif before and sign.gap is not None:
            parts.append(" ")
        parts.append(sign.text)
    return Text("".join(parts), min((sign.confidence for sign in signs), default=1.0))


def underlined(signs: Iterable[Sign]) -> str:
    """As in '食 single; 饭 double'."""
    return "; ".join(f"{sign.text} {alphabet.UNDERLINE_NAMES[sign.underline]}" for sign in signs if sign.underline)
