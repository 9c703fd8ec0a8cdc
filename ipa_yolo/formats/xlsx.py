"""Tables and entries as an Excel workbook of strings, with the doubtful cells coloured."""

import io
from collections import Counter
from collections.abc import Iterator

from xlsxwriter import Workbook

from ipa_yolo.document import DOUBTFUL, Document
from ipa_yolo.errors import InputError
from ipa_yolo.formats.options import Options
from ipa_yolo.formats.sheets import Sheet, sheets

_TEXT = {"num_format": "@", "valign": "top", "text_wrap": True}


def _gathered(document: Document, options: Options) -> dict[str, Sheet]:
    """One sheet for all entries, one for all readings, and one for each grid."""
    named: dict[str, Sheet] = {}
    counts = Counter[str]()
    for sheet in sheets(document, options):
        counts[sheet.kind] += 1
        if sheet.kind in named:
            named[sheet.kind].rows.extend(sheet.rows[1:])
        else:
            named[f"Table {counts['Table']}" if sheet.kind == "Table" else sheet.kind] = sheet
    return named


def write(document: Document, options: Options) -> Iterator[bytes]:
    output = io.BytesIO()
    with Workbook(output, {"in_memory": True}) as book:
        plain, doubtful = book.add_format(_TEXT), book.add_format(_TEXT | {"bg_color": "#FFE699"})
        for name, sheet in _gathered(document, options).items():
            cells = book.add_worksheet(name)
            for row, column, height, width, _ in (vars(cell).values() for cell in sheet.merged):
                cells.merge_range(row, column, row + height - 1, column + width - 1, "", plain)
            for row, texts in enumerate(sheet.rows):
                for column, (text, confidence) in enumerate(texts):
                    if text and cells.write_string(row, column, text, doubtful if confidence < DOUBTFUL else plain):
                        raise InputError(
                            f"{document.source}: more text than a cell or sheet of Excel holds", "Use tsv."
                        )
            for column, texts in enumerate(zip(*sheet.rows, strict=True)):  # type: ignore[assignment]
                cells.set_column(column, column, min(50, 3 + 1.3 * max(len(text) for text, _ in texts)))
            cells.freeze_panes(1, 0)
    yield output.getvalue()
