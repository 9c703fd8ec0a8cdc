"""JSON with every glyph's box, confidence and alternatives. docs/reading.md describes the format."""

import json
from collections.abc import Sequence
from typing import Any

from ipa_yolo import alphabet
from ipa_yolo.document import Document, Line, Page, Word

VERSION = 1
_UNDERLINES = (None, "single", "double")


def _around(parts: Sequence[dict[str, Any]]) -> list[float]:
    left, top, right, bottom = zip(*(part["box"] for part in parts), strict=True)
    return [min(left), min(top), max(right), max(bottom)]


def _page(page: Page) -> dict[str, Any]:
    glyphs = page.glyphs
    names = [alphabet.compose(name) for name in glyphs.names]
    boxes, classes = glyphs.boxes.astype(float).round(1).tolist(), glyphs.classes.tolist()
    confidences = (glyphs.probabilities * glyphs.presence[:, None]).astype(float).round(4).tolist()

    def glyph(row: int, underline: int) -> dict[str, Any]:
        best, *others = (
            {"text": names[index], "confidence": confidence}
            for index, confidence in zip(classes[row], confidences[row], strict=True)
        )
        return best | {"box": boxes[row], "underline": _UNDERLINES[underline], "alternatives": others}

    def word(word: Word) -> dict[str, Any]:
        parts = list(map(glyph, word.rows, word.underlines))
        return {"text": word.text, "box": _around(parts), "glyphs": parts}

    def line(line: Line) -> dict[str, Any]:
        parts = list(map(word, line.words))
        return {"text": line.text, "box": _around(parts), "words": parts}

    blocks = [list(map(line, block.lines)) for block in page.blocks]
    return {
        "number": page.number,
        "width": page.width,
        "height": page.height,
        "blocks": [{"box": _around(lines), "lines": lines} for lines in blocks],
    }


def write(document: Document) -> bytes:
    contents = {"version": VERSION, "source": str(document.source), "pages": list(map(_page, document.pages))}
    # A file name that is not Unicode becomes an escape, which is valid JSON.
    return (json.dumps(contents, ensure_ascii=False) + "\n").encode(errors="backslashreplace")
