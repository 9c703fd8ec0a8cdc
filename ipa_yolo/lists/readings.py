"""The long form of a table: one row for each character, place and reading."""

from collections.abc import Iterator
from itertools import product
from statistics import fmean
from typing import NamedTuple

from ipa_yolo import alphabet
from ipa_yolo.lists.entries import Table
from ipa_yolo.lists.text import LINE_BREAK, Sign, Text, joined, signs_of, underlined

_SEPARATORS = "，、；;"


class Reading(NamedTuple):
    character: Text
    place: Text
    reading: Text
    underlines: str


def _split(signs: list[Sign], monosyllabic: bool) -> Iterator[list[Sign]]:
    """The readings of a cell. A note such as 文 or 白 stays with the reading before it."""
    readings: list[list[Sign]] = [[]]
    for sign in signs:
        if sign.text in _SEPARATORS + (",/" if monosyllabic else ""):
            readings.append([])
            continue
        stands_apart = sign.gap == LINE_BREAK or (monosyllabic and sign.gap is not None)
        opens = stands_apart and (sign.is_letter or sign.text in alphabet.CORNER_MARKS[:4])
        if opens and any(other.is_letter for other in readings[-1]):
            readings.append([])
        readings[-1].append(sign)
    return filter(None, readings)


def _single_hanzi(labels: list[Text]) -> float:
    return fmean([len(label.text) == 1 and alphabet.is_chinese(label.text) for label in labels] or [0])


def long_form(table: Table) -> Iterator[Reading]:
    """The characters are along whichever edge has the more single hanzi, and down the side if neither has."""
    cells, signs = table.block.cells, dict[tuple[int, int], list[Sign]]()
    for cell in cells:
        places = product(range(cell.row, cell.row + cell.height), range(cell.column, cell.column + cell.width))
        signs |= dict.fromkeys(places, signs_of(table.page, cell.lines))
    rows, columns = (max(place) + 1 for place in zip(*signs, strict=True))
    top, side = cells[0].height, cells[0].width  # the corner cell is as large as the headers

    def label(places: Iterator[tuple[int, int]]) -> Text:
        parts = list(dict.fromkeys(joined(signs[place]) for place in places))
        return Text(" ".join(part.text for part in parts if part.text), min(part.confidence for part in parts))

    across = {column: label(product(range(top), [column])) for column in range(side, columns)}
    down = {row: label(product([row], range(side))) for row in range(top, rows)}
    on_top = _single_hanzi(list(across.values())) > _single_hanzi(list(down.values()))
    order = ((row, column) for column, row in product(across, down)) if on_top else product(down, across)
    for row, column in order:
        character, place = (across[column], down[row]) if on_top else (down[row], across[column])
        for reading in _split(signs[row, column], _single_hanzi([character]) == 1):
            yield Reading(character, place, joined(reading), underlined(reading))
