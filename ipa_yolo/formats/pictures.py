"""The images of a document's pages, loaded again one at a time so that a book need not fit in memory."""

import io
from collections.abc import Iterator

from PIL import Image

from ipa_yolo.document import Document, Page
from ipa_yolo.errors import InputError
from ipa_yolo.reader.load import load_pictures


def with_pictures(document: Document) -> Iterator[tuple[Page, Image.Image]]:
    numbers = [range(page.number, page.number + 1) for page in document.pages]
    for page, (_, picture) in zip(document.pages, load_pictures(document.source, numbers), strict=True):
        if picture.size != (page.width, page.height):
            raise InputError(f"{document.source}: the file has changed since it was read")
        yield page, picture


def jpeg(picture: Image.Image, quality: int) -> bytes:
    output = io.BytesIO()
    picture.save(output, "JPEG", quality=quality)
    return output.getvalue()
