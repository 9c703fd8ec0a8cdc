"""Tables and entries as tab-separated text, with an empty line between one sheet and the next."""

import csv
import io
from collections.abc import Iterator

from ipa_yolo.document import Document
from ipa_yolo.formats.options import Options
from ipa_yolo.formats.sheets import sheets


def _cell(text: str) -> str:
    # A spreadsheet would take an affix such as -an or =ka for a formula.
    return " " * text.startswith(("=", "+", "-", "@")) + text.replace("\n", " ")


def write(document: Document, options: Options) -> Iterator[bytes]:
    output = io.StringIO()
    writer = csv.writer(output, "excel-tab", lineterminator="\n")
    for index, sheet in enumerate(sheets(document, options)):
        writer.writerows([[]] * bool(index) + [[_cell(cell.text) for cell in row] for row in sheet.rows])
    yield output.getvalue().encode()
