"""Open images and PDFs as pages."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from ipa_yolo.errors import InputError
from ipa_yolo.reader.load.images import IMAGE_SUFFIXES, ImageFrames

PAGE_SUFFIXES = (*IMAGE_SUFFIXES, ".pdf")


class PageImage(NamedTuple):
    number: int
    grey: np.ndarray


class PageFile:
    """An open file of pages, which count from 1. What it is follows from its contents, never from its name."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._naming_the_file():
            if path.is_dir():
                raise InputError("a folder with no images or PDF files")
            with path.open("rb") as file:
                start = file.read(1024)
            if not start:
                raise InputError("the file is empty")
            if start.startswith(b"%PDF-") or (path.suffix.lower() == ".pdf" and b"%PDF-" in start):
                from ipa_yolo.reader.load.pdfs import PdfPages

                self._pages: ImageFrames | PdfPages = PdfPages(path)
            else:
                self._pages = ImageFrames(path, start)

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from error
        except MemoryError as error:
            raise InputError(f"{self.path}: there is not enough memory to open it") from error
        except Exception as error:  # decoders raise whatever the damage leads them to
            cause = getattr(error, "strerror", None) or f"the file is damaged ({' '.join(str(error).split())})"
            raise InputError(f"{self.path}: {cause}") from error

    def __enter__(self) -> PageFile:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._pages.close()

    def numbers(self, spans: Sequence[range] | None = None) -> list[int]:
        """Those of all its pages, or of those within the spans."""
        end = self._pages.count + 1
        within = (range(max(1, span.start), min(span.stop, end)) for span in ([range(end)] if spans is None else spans))
        if not (numbers := sorted({number for span in within for number in span})):
            raise InputError(f"{self.path}: none of the pages asked for is among its {end - 1}")
        return numbers

    def picture(self, number: int, colour: bool) -> Image.Image:
        """In RGB or grey, upright as a viewer shows it, and with its resolution."""
        with self._naming_the_file():
            return self._pages.picture(number - 1, colour)

    def page(self, number: int) -> PageImage:
        return PageImage(number, np.asarray(self.picture(number, colour=False)))


def load_pages(path: Path, spans: Sequence[range] | None = None) -> Iterator[PageImage]:
    with PageFile(path) as file:
        yield from map(file.page, file.numbers(spans))
