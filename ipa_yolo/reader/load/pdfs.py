"""The pages of a PDF. They are always rendered, because the text layer of a scan is wrong."""

import math
import os
import re
from pathlib import Path
from threading import Lock

import pypdfium2
from PIL import Image

from ipa_yolo.errors import InputError
from ipa_yolo.reader.load.scans import has_damaged_scan

PDF_DPI = 300
# A scanner that states a wrong resolution, or none, makes pages an inch or a metre high.
_PIXELS = (2e6, 36e6)
_TAIL = 1 << 20
_REOPEN_AFTER = 25  # pages; PDFium keeps all that it has parsed
PDFIUM = Lock()  # it may be used by one thread at a time


def _is_cut_short(path: Path) -> bool:
    """PDFium would mend such a file, and show the pages that it lacks as blank."""
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL))
        _, ending, after = file.read().rpartition(b"%%EOF")
    return not ending or bool(re.search(rb"\d obj", after))


class PdfPages:
    def __init__(self, path: Path) -> None:
        if _is_cut_short(path):
            raise InputError("the PDF is damaged: its end is missing")
        self.path = path
        with PDFIUM:
            self._open()
            self.count = len(self.document)

    def _open(self) -> None:
        try:
            self.document, self.rendered = pypdfium2.PdfDocument(self.path), 0
        except pypdfium2.PdfiumError as error:
            locked = error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
            raise InputError(f"the PDF {'needs a password' if locked else 'is damaged'}") from error
        self.document.init_forms()

    def close(self) -> None:
        with PDFIUM:
            self.document.close()

    def picture(self, index: int, colour: bool) -> Image.Image:
        with PDFIUM:
            if self.rendered == _REOPEN_AFTER:
                self.document.close()
                self._open()
            self.rendered += 1
            page = self.document[index]
            least, most = (math.sqrt(pixels / math.prod(page.get_size())) for pixels in _PIXELS)
            scale = min(max(PDF_DPI / 72, least), most)
            # PDFium's own flag for grey gives the same picture, and takes thrice as long for a grey scan.
            kind = None if colour else pypdfium2.raw.FPDFBitmap_Gray
            bitmap = page.render(scale, force_bitmap_format=kind, rev_byteorder=colour)
            picture = bitmap.to_pil().convert("RGB" if colour else "L")
            bitmap.close()
            is_damaged = has_damaged_scan(page, picture)
            page.close()
        if is_damaged:
            raise InputError(f"the PDF is damaged: an image on page {index + 1} cannot be decoded")
        picture.info["dpi"] = (72 * scale, 72 * scale)
        return picture
