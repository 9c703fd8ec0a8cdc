"""Plain text: the printed lines, with a form feed between pages."""

from collections.abc import Iterator

from ipa_yolo.document import Document
from ipa_yolo.formats.options import Options


def write(document: Document, _options: Options) -> Iterator[bytes]:
    return (("\f" * bool(index) + page.text).encode() for index, page in enumerate(document.pages))
