"""Tell which lines of a page open an entry, from the way in which that page is set."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from itertools import accumulate
from statistics import fmean, median

from ipa_yolo import alphabet
from ipa_yolo.document import Line

_INDENT = 0.5  # ems
_TONES = f"[{alphabet.TONE_SIGNS}0-9]"
_HANZI = f"{alphabet.HANZI_RANGES}{alphabet.UNKNOWN_HANZI}"
_HANZI_ENTRY = re.compile(
    f"[^a-z{_HANZI}]{{0,4}}[{_HANZI}][{_HANZI} *·，、()（）【】…～~/⁰-₉¹²³]{{0,24}}?"
    f"(?:[\\[/][^{_HANZI}]+[\\]/]|[^{_HANZI}]{{0,2}}?[a-zæ-ʯᴀ-ᵿβθχ][^{_HANZI} ]*{_TONES}|[꜀-꜃][^{_HANZI}])"
)


class Role(Enum):
    OPENS = auto()
    CONTINUES = auto()
    OTHER = auto()


def is_hanzi_entry(text: str) -> bool:
    """Hanzi, and then their reading."""
    return bool(_HANZI_ENTRY.match(text))


def headword_length(line: Line) -> int | None:
    """In words, where a wide space or a pronunciation in brackets shows it."""
    gaps = sorted(word.gap for word in line.words[1:])
    wide = max(0.6, 0.35 + gaps[len(gaps) // 3]) if len(gaps) > 1 else 0.9
    for length, word in enumerate(line.words[1:5], 1):
        if word.gap > wide or (word.text[0] in "[/" and length <= 2):
            return length
    return None


def _follows_an_end(lines: Sequence[Line]) -> list[bool]:
    """Whether a line could have started on the one before it, or stands apart from it."""
    return [
        line.space_above > 1.25 or before.room > 1.2 + 0.7 * min(len(line.words[0].rows), 8)
        for before, line in zip([*lines[-1:], *lines], lines, strict=False)
    ]


def _hanzi_roles(lines: Sequence[Line], matches: list[bool]) -> list[Role]:
    columns = list(accumulate(line.space_above == float("inf") for line in lines))
    margins = {
        column: median(
            [line.indent for line, own, match in zip(lines, columns, matches, strict=True) if match and own == column]
            or [0]
        )
        for column in set(columns)
    }
    roles = []
    for before, line, column, match in zip([None, *lines], lines, columns, matches, strict=False):
        indented = line.indent > margins[column] + _INDENT
        runs_on = before is not None and before.room < 1.5 and before.text[-1] not in "。！？"
        # An indented entry is a synonym of the one above, unless that one broke off in mid-sentence.
        if match and not (indented and runs_on):
            roles.append(Role.OPENS)
        else:
            roles.append(Role.CONTINUES if indented or runs_on else Role.OTHER)
    return roles


def roles_of(lines: Sequence[Line]) -> list[Role] | None:
    """None for a page that is no word list or dictionary."""
    matches = [is_hanzi_entry(line.text) for line in lines]
    if sum(matches) >= max(2, 0.2 * len(lines)):
        return _hanzi_roles(lines, matches)
    ends = _follows_an_end(lines)
    flush = [end for line, end in zip(lines, ends, strict=True) if line.indent < _INDENT]
    hanging = [end for line, end in zip(lines, ends, strict=True) if _INDENT <= line.indent < 6]
    # In prose an indent follows the end of a paragraph; in a dictionary the lack of one does.
    if len(flush) > 1 and hanging and fmean(flush) > max(0.55, fmean(hanging) + 0.15):
        return [Role.OPENS if line.indent < _INDENT else Role.CONTINUES for line in lines]
    marked = [headword_length(line) is not None for line in lines]
    opening = [mark for mark, end in zip(marked, ends, strict=True) if end]
    if sum(opening) >= max(3, 0.6 * len(opening)):
        return [
            Role.OPENS if end and (mark or line.space_above < float("inf")) else Role.CONTINUES
            for line, end, mark in zip(lines, ends, marked, strict=True)
        ]
    return None
