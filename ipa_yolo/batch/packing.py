"""A page as one line of plain data, for its way between processes and for the journal."""

import json
from base64 import b64decode, b64encode
from dataclasses import fields, replace

import numpy as np

from ipa_yolo.document import Block, Cell, Glyphs, Line, Page, Word


def packed(page: Page) -> bytes:
    # The classifier alone has 57,000 names.
    used, classes = np.unique(page.glyphs.classes, return_inverse=True)
    glyphs = replace(page.glyphs, classes=classes.reshape(page.glyphs.classes.shape).astype(np.int32))
    arrays = (getattr(glyphs, column.name) for column in fields(Glyphs)[1:])
    columns = [(array.dtype.str, array.shape, b64encode(array.tobytes()).decode()) for array in arrays]
    names = [glyphs.names[index] for index in used.tolist()]
    parts = page.number, page.width, page.height, names, columns, page.blocks, page.turn
    return json.dumps(parts, default=lambda part: [getattr(part, field.name) for field in fields(part)]).encode()


def _lines(rows: list) -> list[Line]:
    return [Line([Word(*word) for word in words], *measures) for words, *measures in rows]


def unpacked(data: bytes) -> Page:
    number, width, height, names, columns, rows, turn = json.loads(data)
    glyphs = Glyphs(names, *(np.frombuffer(b64decode(text), kind).reshape(shape) for kind, shape, text in columns))
    blocks = [
        Block(kind, _lines(lines), [Cell(y, x, high, wide, _lines(own)) for y, x, high, wide, own in cells], *rest)
        for kind, lines, cells, *rest in rows
    ]
    return Page(number, width, height, glyphs, blocks, turn)
