"""Share the errors of whole files out among their lines, so that they add up to what `eval` counts."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from ipa_yolo import alphabet
from ipa_yolo.evaluate.spots import Spots
from ipa_yolo.reader.neighbours import around


class Mistake(NamedTuple):
    printed: str  # empty for a surplus glyph
    read: str  # empty for a missed one
    box: list[float]
    confidence: float
    position: int  # in the truth


@dataclass
class LineErrors:
    """Rows are those of the truth's spots, and of each model's."""

    page: int
    turn: int
    box: np.ndarray
    true_rows: list[int] = field(default_factory=list)
    read_rows: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    mistakes: dict[str, list[Mistake]] = field(default_factory=lambda: defaultdict(list))


def _partners(truth: Spots, reading: Spots) -> np.ndarray:
    """For each true spot the one that was read for it, or -1."""
    partners = np.full(len(truth.symbols), -1)
    for block in Levenshtein.opcodes(truth.text, reading.text):
        if block.tag in ("equal", "replace"):
            partners[block.src_start : block.src_end] = range(block.dest_start, block.dest_end)
    return partners


def located(truth: Spots, reading: Spots) -> Spots:
    """A transcription with the places of a reading. What was missed lies beside its neighbour in the line."""
    partners = _partners(truth, reading)
    if not len(found := np.flatnonzero(partners >= 0)):
        return truth
    missed, printed_line = np.flatnonzero(partners < 0), np.cumsum(truth.gaps == 2)
    later = found[np.searchsorted(found, missed).clip(max=len(found) - 1)]
    earlier = found[(np.searchsorted(found, missed) - 1).clip(0)]
    neighbours = np.where(printed_line[earlier] == printed_line[missed], earlier, later)
    partners[missed] = partners[neighbours]
    boxes, is_base = reading.boxes[partners], [not alphabet.is_mark(s) for s in truth.symbols[missed].tolist()]
    boxes[missed, ::2] += ((boxes[missed, 2] - boxes[missed, 0]) * np.sign(missed - neighbours) * is_base)[:, None]
    return Spots(truth.symbols, truth.gaps, boxes, truth.confidence, *(column[partners] for column in reading[4:]))


def _lines_of(spots: Spots) -> dict[int, LineErrors]:
    numbers, first, members = np.unique(spots.lines, return_index=True, return_inverse=True)
    groups = np.split(members.argsort(kind="stable"), np.bincount(members).cumsum()[:-1]) if len(first) else []
    return {
        number: LineErrors(int(spots.pages[row]), int(spots.turns[row]), around(spots.boxes[rows]))
        for number, row, rows in zip(numbers.tolist(), first.tolist(), groups, strict=True)
    }


def _nearest(lines: list[LineErrors], spots: Spots, row: int) -> LineErrors | None:
    if not (own := [line for line in lines if line.page == spots.pages[row]]):
        return None
    boxes, centre = np.array([line.box for line in own]), spots.boxes[row].reshape(2, 2).mean(0)
    outside = np.maximum(boxes[:, :2] - centre, centre - boxes[:, 2:]).clip(0).sum(1)
    best = int((outside + 0.1 * np.abs((boxes[:, 1] + boxes[:, 3]) / 2 - centre[1])).argmin())
    return own[best] if outside[best] < 1.5 * np.ptp(boxes[best, 1::2]) else None


def line_errors(truth: Spots, readings: Mapping[str, Spots]) -> list[LineErrors]:
    """The lines of the truth, which has places, and lines of their own for what was read far from those."""
    by_number = _lines_of(truth)
    lines, true_text = list(by_number.values()), truth.text
    for row, number in enumerate(truth.lines.tolist()):
        by_number[number].true_rows.append(row)
    for model, reading in readings.items():
        partners, read_text, own_lines = _partners(truth, reading), reading.text, _lines_of(reading)
        homes = {row: by_number[number] for row, number in zip(partners.tolist(), truth.lines.tolist(), strict=True)}
        for row, number in enumerate(reading.lines.tolist()):
            if row not in homes:
                homes[row] = _nearest(lines, reading, row) or own_lines[number]
                lines += [homes[row]] * all(line is not homes[row] for line in lines)
            homes[row].read_rows[model].append(row)
        for edit in Levenshtein.editops(true_text, read_text):
            tag, position, row = edit.tag, edit.src_pos, edit.dest_pos
            if tag == "delete":
                mistake = Mistake(true_text[position], "", truth.boxes[position].tolist(), 0, position)
            else:
                printed = true_text[position] if tag == "replace" else ""
                mistake = Mistake(
                    printed, read_text[row], reading.boxes[row].tolist(), float(reading.confidence[row]), position
                )
            home = by_number[int(truth.lines[position])] if tag == "delete" else homes[row]
            home.mistakes[model].append(mistake)
        for line in lines:
            line.box = around(np.vstack([line.box, reading.boxes[line.read_rows[model]]]))
    return sorted(lines, key=lambda line: line.page)
