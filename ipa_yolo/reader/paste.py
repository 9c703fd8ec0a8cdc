"""Cut the inked parts out of a page and paste them close together, since the detector's time goes by the pixel."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import cv2
import numpy as np

from ipa_yolo.reader.prepare import padded

CELL = 8  # pixels; all other lengths here are in cells
SIDE = 256  # of a piece; a board is at most twice as high, which bounds the memory
_WIDTHS = (256, 208, 160, 112)  # of boards, to try; none is narrower than its widest piece
_ROWS_SEARCHED = 64  # at a time
_INK = 200  # a lighter pixel is paper or show-through
_MARGIN = np.ones((2, 7), np.uint8)  # words and close lines stay together
_CONTEXT = 6  # what the network gets to see beyond a cut through ink
_WORTH_CUTTING, _SPARSE = 1500, 0.6
_WORTH_PASTING, _MOST_PARTS = 5000, 20_000

type Span = tuple[slice, slice]


class Piece(NamedTuple):
    part: int
    seen: Span
    own: Span  # glyphs with their centre here are this piece's


type Placed = list[tuple[Piece, int, int]]  # each with its row and column on a board


class Board(NamedTuple):
    image: np.ndarray
    owners: np.ndarray  # for each cell, the row of `shifts` for the piece that owns it, or -1
    shifts: np.ndarray  # x and y in pixels, from the board to the page


def _size(span: Span) -> tuple[int, int]:
    return span[0].stop - span[0].start, span[1].stop - span[1].start


def _tight(parts: np.ndarray, part: int, span: Span) -> tuple[Span, np.ndarray]:
    left, top, width, height = cv2.boundingRect((inside := parts[span] == part).view(np.uint8))
    y, x = span[0].start + top, span[1].start + left
    return np.s_[y : y + height, x : x + width], inside[top : top + height, left : left + width]


def _grown(span: Span, by: int) -> Span:
    rows, columns = (slice(max(0, own.start - by), own.stop + by) for own in span)
    return rows, columns


def _cut(parts: np.ndarray, part: int, span: Span) -> Iterator[Span]:
    """A frame or a rule joins much that is far apart, so large and sparse parts are halved where they are thinnest."""
    span, inside = _tight(parts, part, span)
    if max(inside.shape) <= SIDE and (inside.size < _WORTH_CUTTING or inside.mean() > _SPARSE):
        yield from [span] * bool(inside.size)
        return
    axis = int(inside.shape[1] > inside.shape[0])
    across, own = inside.sum(1 - axis), span[axis]
    place = own.start + (third := len(across) // 3) + int(across[third:-third].argmin())
    for half in (slice(own.start, place), slice(place, own.stop)):
        yield from _cut(parts, part, (span[0], half) if axis else (half, span[1]))


def _pieces(parts: np.ndarray, boxes: np.ndarray) -> list[Piece]:
    pieces = []
    for part, (left, top, width, height) in enumerate(boxes.tolist(), 1):
        for own in _cut(parts, part, np.s_[top : top + height, left : left + width]):
            seen = own if _size(own) == (height, width) else _tight(parts, part, _grown(own, _CONTEXT))[0]
            pieces.append(Piece(part, seen, own))
    return sorted(pieces, key=lambda piece: _size(piece.seen), reverse=True)


def _free_place(taken: np.ndarray, height: int, width: int, first_row: int) -> tuple[int, int] | None:
    """The highest one for a box of this size."""
    for top in range(first_row, len(taken) - height + 1, _ROWS_SEARCHED):
        sums = cv2.integral(taken[top : top + height + _ROWS_SEARCHED])
        strips = sums[height:] - sums[:-height]
        free = strips[:, width:] == strips[:, :-width]
        row, column = divmod(int(free.argmax()), free.shape[1])
        if free[row, column]:
            return top + row, column
    return None


def _arranged(parts: np.ndarray, pieces: list[Piece], side: int) -> list[Placed]:
    """For each board its pieces. Small ones go into the gaps of large ones, such as the ends of short lines."""
    taken = np.zeros((2 * SIDE, max(side, *(_size(piece.seen)[1] for piece in pieces))), np.uint8)
    placed: list[Placed] = [[]]
    for (height, width), alike in groupby(pieces, lambda piece: _size(piece.seen)):
        top = 0
        for piece in alike:
            if (place := _free_place(taken, height, width, top)) is None:
                placed.append([])
                taken[:] = 0
            top, left = place or (0, 0)
            taken[top : top + height, left : left + width] = parts[piece.seen] == piece.part
            placed[-1].append((piece, top, left))
    return placed


def _extent(placed: Placed) -> np.ndarray:
    return np.add([place for _, *place in placed], [_size(piece.seen) for piece, *_ in placed]).max(0)


def _area(layout: list[Placed]) -> int:
    return sum(_extent(placed).prod() for placed in layout)


def _board(page: np.ndarray, parts: np.ndarray, placed: Placed) -> Board:
    rows, columns = _extent(placed)
    image, owners = np.full((rows, CELL, columns, CELL), 255, np.uint8), np.full((rows, columns), -1)
    cells, shifts = page.reshape(len(parts), CELL, -1, CELL), []
    for number, ((part, seen, own), top, left) in enumerate(placed):
        (height, width), y, x = _size(seen), seen[0].start, seen[1].start
        target, inside = np.s_[top : top + height, left : left + width], parts[seen] == part
        paper = (255 * ~inside).astype(np.uint8).repeat(CELL, 1)[:, None]  # over what belongs to other parts
        source = cells[seen[0], :, seen[1]].reshape(height, CELL, -1)
        image[target[0], :, target[1]] = np.maximum(source, paper).reshape(height, CELL, width, CELL)
        # Both pieces keep a glyph on their border, and merging makes it one again.
        core = np.s_[own[0].start - y : own[0].stop - y, own[1].start - x : own[1].stop - x]
        owners[target] = -1
        owners[target][_grown(core, 1)] = number
        shifts.append((x - left, y - top))
    return Board(padded(image.reshape(rows * CELL, -1)), owners, CELL * np.array(shifts, np.float32))


def boards(image: np.ndarray) -> Iterator[Board]:
    """At least one. A page that is small, or has ink all over, is only cut to size."""
    page = padded(image)
    rows, columns = len(page) // CELL, page.shape[1] // CELL
    layout = None
    if rows * columns > _WORTH_PASTING:
        inked = cv2.erode(page, np.ones((CELL, CELL), np.uint8), anchor=(0, 0))[::CELL, ::CELL] < _INK
        count, parts, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(inked.view(np.uint8), _MARGIN))
        if 1 < count < _MOST_PARTS:
            pieces = _pieces(parts, stats[1:, :4])
            layout = min((_arranged(parts, pieces, side) for side in _WIDTHS), key=_area)
    if not layout or _area(layout) > 0.95 * rows * columns:
        parts = np.ones((rows, columns), np.int32)
        layout = _arranged(parts, _pieces(parts, np.array([[0, 0, columns, rows]])), 0)
    return (_board(page, parts, placed) for placed in layout)
