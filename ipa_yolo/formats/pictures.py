"""The images of a document's pages, loaded again one at a time so that a book need not fit in memory."""

import io
from collections.abc import Callable, Iterator

from PIL import Image

from ipa_yolo.document import Document, Page
from ipa_yolo.errors import InputError
from ipa_yolo.reader.load import PageFile
from ipa_yolo.reader.threads import in_parallel


def with_pictures[T](document: Document, work: Callable[[Page, Image.Image], T], colour: bool) -> Iterator[T]:
    """What `work` makes of each page and its picture, on all cores."""

    def pairs() -> Iterator[tuple[Page, Image.Image]]:
        with PageFile(document.source) as file:
            for page in document.pages:
                if (picture := file.picture(page.number, colour)).size != (page.width, page.height):
                    raise InputError(f"{document.source}: the file has changed since it was read")
                yield page, picture

    return in_parallel(lambda pair: work(*pair), pairs())


def jpeg(picture: Image.Image, quality: int) -> bytes:
    output = io.BytesIO()
    picture.save(output, "JPEG", quality=quality)
    return output.getvalue()
