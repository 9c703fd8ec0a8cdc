"""JSON with every glyph's box, confidence and alternatives. docs/formats.md describes it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from ipa_yolo import alphabet
from ipa_yolo.document import Block, Cell, Document, Line, Page, Word
from ipa_yolo.errors import UsageError, check_version
from ipa_yolo.files import read_json
from ipa_yolo.formats.options import Options

VERSION = 1


def _page(page: Page) -> dict[str, Any]:
    def glyph(row: int, underline: int) -> dict[str, Any]:
        (text, confidence), *others = page.guesses(row)
        return {
            "text": text,
            "confidence": confidence,
            "box": page.boxes[row],
            "underline": alphabet.UNDERLINE_NAMES[underline],
            "alternatives": [{"text": text, "confidence": confidence} for text, confidence in others],
        }

    def word(word: Word) -> dict[str, Any]:
        return {
            "text": word.text,
            "box": page.box(word),
            "glyphs": list(map(glyph, word.rows, word.underlines, strict=True)),
        }

    def line(line: Line) -> dict[str, Any]:
        return {"text": line.text, "box": page.box(line), "words": list(map(word, line.words))}

    def cell(cell: Cell) -> dict[str, Any]:
        place = {"row": cell.row, "column": cell.column, "rows": cell.height, "columns": cell.width}
        return place | {
            "text": "\n".join(line.text for line in cell.lines),
            "box": page.box(cell) if cell.lines else None,
        }

    def block(block: Block) -> dict[str, Any]:
        facts = {
            "kind": block.kind,
            "article": block.article,
            "vertical": block.vertical,
            "turn": block.turn,
            "box": page.box(block),
        }
        cells = {"cells": list(map(cell, block.cells))} if block.cells else {}
        return facts | {"lines": list(map(line, block.lines))} | cells

    size = {"width": page.width, "height": page.height, "turn": page.turn}
    return {"number": page.number, **size, "blocks": list(map(block, page.blocks))}


def write(document: Document, _options: Options) -> Iterator[bytes]:
    # A file name that is not Unicode becomes an escape, which is valid JSON.
    source = json.dumps(str(document.source), ensure_ascii=False).encode(errors="backslashreplace")
    yield b'{"version":%d,"source":%s,"pages":[' % (VERSION, source)
    for index, page in enumerate(document.pages):
        yield b"," * bool(index) + orjson.dumps(_page(page))
    yield b"]}\n"


def load_json(path: str | Path) -> dict[str, Any]:
    """Output that any release up to this one wrote, in the form that this one writes."""
    contents = read_json(Path(path))
    if not isinstance(contents, dict) or not isinstance(contents.get("version"), int):
        raise UsageError(f"{path}: not the output of ipa-yolo")
    check_version(path, contents["version"], VERSION)
    return contents
