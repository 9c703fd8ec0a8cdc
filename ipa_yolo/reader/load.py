"""Open images and PDFs as grey pages."""

import math
import sys
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from ipa_yolo.errors import InputError

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp")
PAGE_SUFFIXES = (*IMAGE_SUFFIXES, ".pdf")
PDF_DPI = 300
MAX_PIXELS = 170_000_000  # just below the size at which Pillow refuses
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP")
_NEW_SUBFILE_TYPE, _THUMBNAIL = 254, 1
# Ultralytics wraps Pillow's function in one that tries to install a decoder for any damaged file.
_open_image = getattr(sys.modules.get("ultralytics.utils.patches"), "_image_open", Image.open)
_PDFIUM = Lock()  # PDFium may be used by one thread at a time


class PageImage(NamedTuple):
    number: int
    grey: np.ndarray


def load_pages(path: Path, numbers: Sequence[range] | None = None) -> Iterator[PageImage]:
    """The pages of a file, or those of them whose numbers (from 1) lie in the given ranges."""
    return (PageImage(number, np.asarray(picture)) for number, picture in load_pictures(path, numbers, colour=False))


def load_pictures(
    path: Path, numbers: Sequence[range] | None, colour: bool = True
) -> Iterator[tuple[int, Image.Image]]:
    """The same pages, each in RGB or grey and with its resolution."""
    if path.is_dir():
        raise InputError(f"{path}: a folder with no PNG, JPEG, TIFF or PDF files")
    try:
        with path.open("rb") as file:
            start = file.read(1024)
        if not start:
            raise InputError(f"{path}: the file is empty")
        is_pdf = start.startswith(b"%PDF-") or (path.suffix.lower() == ".pdf" and b"%PDF-" in start)
        yield from (_pdf_pages if is_pdf else _image_pages)(path, numbers, colour)
    except UnidentifiedImageError as error:
        raise InputError(f"{path}: not a PNG, JPEG, TIFF or PDF file, or a damaged one") from error
    except Image.DecompressionBombError as error:
        raise _too_large(path) from error
    except (OSError, ValueError, SyntaxError, TypeError) as error:  # Pillow raises all these for damage
        cause = getattr(error, "strerror", None) or f"the file is damaged ({error})"
        raise InputError(f"{path}: {cause}") from error


def _too_large(path: Path) -> InputError:
    return InputError(f"{path}: a page has more than {MAX_PIXELS // 10**6} million pixels")


def _wanted(path: Path, total: int, numbers: Sequence[range] | None) -> list[int]:
    wanted = [n for n in range(1, total + 1) if numbers is None or any(n in span for span in numbers)]
    if not wanted:
        raise InputError(f"{path}: none of the pages asked for is among its {total}")
    return wanted


def _pdf_pages(path: Path, numbers: Sequence[range] | None, colour: bool) -> Iterator[tuple[int, Image.Image]]:
    """Pages are always rendered, because the text layer of a scan is wrong."""
    import pypdfium2

    document = None
    try:
        with _PDFIUM:
            document = pypdfium2.PdfDocument(path)
            document.init_forms()
            total = len(document)
        for number in _wanted(path, total, numbers):
            with _PDFIUM:
                page = document[number - 1]
                # A scanner that states no resolution makes pages a metre high.
                scale = min(PDF_DPI / 72, math.sqrt(36e6 / math.prod(page.get_size())))
                bitmap = page.render(scale, grayscale=not colour)
                picture = bitmap.to_pil().convert("RGB" if colour else "L")
                picture.info["dpi"] = (72 * scale, 72 * scale)
                bitmap.close()
                page.close()
            yield number, picture
    except pypdfium2.PdfiumError as error:
        locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
        raise InputError(f"{path}: the PDF {'needs a password' if locked else 'is damaged'}") from error
    finally:
        if document is not None:
            with _PDFIUM:
                document.close()


def _image_pages(path: Path, numbers: Sequence[range] | None, colour: bool) -> Iterator[tuple[int, Image.Image]]:
    with _open_image(path, formats=_FORMATS) as image:
        frames = _tiff_pages(image) if image.format == "TIFF" else [0]
        for number in _wanted(path, len(frames), numbers):
            image.seek(frames[number - 1])
            if image.width * image.height > MAX_PIXELS:
                raise _too_large(path)
            if not colour:
                image.draft("L", None)  # a JPEG then decodes no colour
            picture = on_paper(ImageOps.exif_transpose(image), colour)
            picture.info = {"dpi": image.info.get("dpi", (0, 0))}
            yield number, picture


def _tiff_pages(image: Image.Image) -> list[int]:
    frames = []
    for frame in count():
        try:
            image.seek(frame)
        except EOFError:
            break
        if not image.getexif().get(_NEW_SUBFILE_TYPE, 0) & _THUMBNAIL:
            frames.append(frame)
    return frames or [0]


def on_paper(image: Image.Image, colour: bool = False) -> Image.Image:
    """In eight bits, with white behind what is transparent."""
    if image.mode.startswith(("I", "F")):  # Pillow's conversion would clip these at 255
        levels = np.asarray(image, np.float32)
        return Image.fromarray((levels * (255 / max(float(levels.max()), 1e-6))).round().clip(0, 255).astype(np.uint8))
    mode = "RGB" if colour and image.mode not in ("1", "L", "LA") else "L"
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == mode else image.convert(mode)
