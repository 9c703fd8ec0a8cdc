"""Cut a column into paragraphs, headings, captions, footnotes and tables."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.document import Block, Line
from ipa_yolo.reader.layout.figures import CAPTION
from ipa_yolo.reader.layout.grid import table_block
from ipa_yolo.reader.layout.lines import TEXT, Phrases, join_lines
from ipa_yolo.reader.layout.tables import Rules, spaced_tables
from ipa_yolo.reader.layout.words import Speller
from ipa_yolo.reader.neighbours import around

_NOTE_SIGN = re.compile(f"[*†‡{alphabet.RAISED_DIGITS}{alphabet.CIRCLED_NUMBERS}]|\\[?[0-9]{{1,3}}[\\]. ]")
_NUMBERED_HEADING = re.compile("[一二三四五六七八九十]+、|第.{1,4}[章节節篇]")
_LIST_SIGN = re.compile(r"[(（]?(\w{1,2}[.)）、]|[^\w\s])")
_SMALL = 0.92  # times the size of the main text
_PARAGRAPH_GAP = 1.3  # leadings


def _measured_lines(phrases: Phrases, lines: list[list[int]], speller: Speller, em: float) -> list[Line]:
    firsts, lasts = [line[0] for line in lines], [line[-1] for line in lines]
    left, right, y = phrases.left[firsts], phrases.right[lasts], phrases.left_y[firsts]
    sizes = np.array([phrases.em[line].min() for line in lines])
    steps = np.diff(y) / np.maximum(sizes[1:], sizes[:-1]).clip(max=em)
    above = np.r_[np.inf, steps / np.percentile(steps, 35).clip(0.9, 2.4) if len(steps) else []]
    # A margin that still curls is followed, but not as far as an indent.
    nearby = np.lib.stride_tricks.sliding_window_view(np.pad(left, 6, "edge"), 13).min(1)
    indents = left - np.where(nearby < left.min() + 0.6 * em, nearby, left.min())
    measures = np.stack([indents / em, (right.max() - right) / em, above, sizes / em], 1).tolist()
    words = (speller.line(np.concatenate(phrases.glyph_rows[line].tolist())).words for line in lines)
    return [Line(own, *measured) for own, measured in zip(words, measures, strict=True)]


def _is_heading(line: Line, following: Line | None) -> bool:
    text = line.text
    if text[-1] in "。，,;；" or any(map(alphabet.is_tone, text)) or not any(map(str.isalnum, text)):
        return False
    if _NUMBERED_HEADING.match(text) and line.room > 2 and len(line.rows) < 16:
        return True
    below = following.space_above if following else np.inf
    set_apart = line.space_above > 1.2 and below > 1.2 and min(line.space_above, below) < np.inf
    return line.size > 1.25 or (
        set_apart and line.room > 2 and (line.indent > 1.5 or line.size > 1.1) and text[-1] != "."
    )


def _paragraphs(lines: list[Line]) -> Iterator[Block]:
    kinds = ["heading" if _is_heading(line, after) else "text" for line, after in pairwise([*lines, None]) if line]
    start = 0
    for index, line in enumerate([*lines, None][1:], 1):
        before = lines[index - 1]
        if line and kinds[index] == kinds[start] and line.space_above < _PARAGRAPH_GAP:
            resized = abs(np.log(line.size / before.size)) > 0.1 and min(len(line.rows), len(before.rows)) > 5
            # An indented line after a short one opens a paragraph, unless indents are what continues an entry.
            opens = line.indent > 0.8 > before.indent and before.room > 2 > line.room
            if not (resized or opens or (CAPTION.match(line.text) and line.indent > 0.8)):
                continue
        own = lines[start:index]
        yield Block("caption" if len(own) <= 4 and CAPTION.match(own[0].text) else kinds[start], own)
        start = index


def _text_blocks(phrases: Phrases, rules: Rules, speller: Speller, em: float) -> Iterator[Block]:
    lines = join_lines(phrases)
    text, done = _measured_lines(phrases, lines, speller, em), 0
    for run in spaced_tables(phrases, lines, em):
        if all(len(lines[i]) == 1 or (len(lines[i]) == 2 and _LIST_SIGN.fullmatch(text[i].words[0].text)) for i in run):
            continue  # a numbered list
        yield from _paragraphs(text[done : run.start])
        cells = phrases[[index for i in run for index in lines[i]]]
        yield table_block(cells, rules.within(around(cells.boxes)), speller, em)
        done = run.stop
    yield from _paragraphs(text[done:])


def column_blocks(
    column: Phrases, finished: list[list[Block]], rules: Rules, speller: Speller, em: float
) -> list[Block]:
    """From the top, with finished blocks in the places of their stand-ins."""
    is_text = column.stands_for == TEXT
    numbers = np.unique(column.stands_for[~is_text])
    tops = np.array([column.y[column.stands_for == number].min() for number in numbers])
    text, blocks = column[is_text], list[Block]()
    stretches = np.searchsorted(np.sort(tops), text.y + 0.5 * em)  # text beside a figure comes after it
    for stretch, following in enumerate([*(finished[number] for number in numbers[tops.argsort()]), []]):
        if (stretches == stretch).any():
            first, *rest = _text_blocks(text[stretches == stretch], rules, speller, em)
            alone = (
                not rest
                and (stretches == stretch).all()
                and column.right.max() < column.right[~is_text].max(initial=0) + 2 * em
            )
            if (
                blocks
                and blocks[-1].kind == "figure"
                and first.kind == "text"
                and len(first.lines) <= 3
                and (alone or first.lines[0].size < _SMALL)
            ):
                first = replace(first, kind="caption")
            blocks += [first, *rest]
        blocks += following
    return blocks


def mark_footnotes(blocks: list[Block]) -> list[Block]:
    """Small text that ends a column of running text, from its first note sign on."""
    start = len(blocks)
    while start and blocks[start - 1].kind == "text" and all(line.size < _SMALL for line in blocks[start - 1].lines):
        start -= 1
    if not start or blocks[start - 1].kind != "text":
        return blocks
    start = next((i for i in range(start, len(blocks)) if _NOTE_SIGN.match(blocks[i].lines[0].text)), len(blocks))
    return blocks[:start] + [replace(block, kind="footnote") for block in blocks[start:]]
