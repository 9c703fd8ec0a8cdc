"""Plain text: the printed lines, with a form feed between pages."""

from ipa_yolo.document import Document
from ipa_yolo.formats.options import Options


def write(document: Document, _options: Options) -> bytes:
    return document.text.encode()
