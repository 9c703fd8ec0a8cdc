"""Plain text: the printed lines, with a form feed between pages."""

from ipa_yolo.document import Document


def write(document: Document) -> bytes:
    return document.text.encode()
