"""The rows that the TSV and Excel writers share."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ipa_yolo.document import Cell, Document, Page
from ipa_yolo.formats.options import Options
from ipa_yolo.lists.entries import Passage, Table, contents
from ipa_yolo.lists.profiles import PROFILES
from ipa_yolo.lists.readings import long_form
from ipa_yolo.lists.text import Text, joined, signs_of, underlined

_PLACE = ("page", "printed_page", "underlines", "confidence")
_ENTRY_COLUMNS = ("headword", "pronunciation", "gloss", "heading", *_PLACE, "kind", "text")
_READING_COLUMNS = ("character", "place", "reading", *_PLACE)


class Sheet(NamedTuple):
    kind: str  # Entries, Readings or Table
    rows: list[list[Text]]
    merged: list[Cell]


def _place(page: Page, underlines: str, confidence: float) -> list[Text]:
    return list(map(Text, (str(page.number), page.printed_number, underlines, f"{confidence:.2f}")))


def _passage_row(passage: Passage, options: Options) -> list[Text]:
    whole, is_entry = joined(passage.signs), passage.kind == "entry"
    headword, sound, gloss = passage.fields() if is_entry else (Text(), Text(), Text())
    sound = sound._replace(text=PROFILES[options.profile](sound.text))
    place = _place(passage.page, underlined(passage.signs), whole.confidence)
    return [headword, sound, gloss, Text(passage.heading), *place, Text(passage.kind), Text() if is_entry else whole]


def _reading_rows(table: Table, options: Options) -> Iterator[list[Text]]:
    for character, place, reading, underlines in long_form(table):
        spelled = reading._replace(text=PROFILES[options.profile](reading.text))
        lowest = min(part.confidence for part in (character, place, reading))
        yield [character, place, spelled, *_place(table.page, underlines, lowest)]


def _grid(table: Table) -> Sheet:
    cells = table.block.cells
    width = max(cell.column + cell.width for cell in cells)
    rows = [[Text()] * width for _ in range(max(cell.row + cell.height for cell in cells))]
    for cell in cells:
        rows[cell.row][cell.column] = joined(signs_of(table.page, cell.lines), "\n")
    return Sheet("Table", rows, [cell for cell in cells if cell.width * cell.height > 1])


def sheets(document: Document, options: Options) -> Iterator[Sheet]:
    """In reading order. Pages that are all table give their grids alone, without heads and page numbers."""
    bare = {page.number for page in document.pages if {b.kind for b in page.blocks if not b.is_furniture} == {"table"}}
    parts = [part for part in contents(document) if isinstance(part, Table) or part.page.number not in bare]
    for _, run in groupby(parts, type):
        own = list(run)
        tables = [part for part in own if isinstance(part, Table)]
        if not tables:
            rows = (_passage_row(part, options) for part in own if isinstance(part, Passage))
            yield Sheet("Entries", [list(map(Text, _ENTRY_COLUMNS)), *rows], [])
        elif options.long:
            rows = (row for table in tables for row in _reading_rows(table, options))
            yield Sheet("Readings", [list(map(Text, _READING_COLUMNS)), *rows], [])
        else:
            yield from map(_grid, tables)
