"""Find damaged scans in a PDF, of which PDFium shows what it can, or nothing, without a word."""

import zlib

import pypdfium2
from PIL import Image

_MIN_WIDTH = 400  # pixels; a narrower image is an ornament, and no reason to refuse a book
_CHUNK = 1 << 14  # inflates to at most 17 MB
_JPEG_SCAN, _JPEG_END = b"\xff\xda", b"\xff\xd9"


def _inflates(image: pypdfium2.PdfImage) -> bool:
    """Some writers leave out the end of the stream, which does no harm if all rows are there."""
    (width, height), stream, size = image.get_px_size(), zlib.decompressobj(), 0
    data = bytes(image.get_data())
    for start in range(0, len(data), _CHUNK):
        size += len(stream.decompress(data[start : start + _CHUNK]))
        if stream.eof or size > 9 * width * height:
            return True
    return size >= height * (width * image.get_metadata().bits_per_pixel // 8) > 0


def _is_whole(image: pypdfium2.PdfImage, looks_blank: bool) -> bool:
    try:
        if looks_blank:  # otherwise not worth decoding twice
            image.get_bitmap().close()
        if (filters := image.get_filters())[-1:] == ["DCTDecode"]:
            data = bytes(image.get_data(decode_simple=True))
            return data.rfind(_JPEG_END) > data.rfind(_JPEG_SCAN) > 0
        return filters != ["FlateDecode"] or _inflates(image)
    except pypdfium2.PdfiumError, zlib.error:
        return False


def has_damaged_scan(page: pypdfium2.PdfPage, rendered: Image.Image) -> bool:
    images = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
    if not (scans := [image for image in images if image.get_px_size()[0] >= _MIN_WIDTH]):
        return False
    sample = rendered.resize((200, 200), Image.Resampling.NEAREST).convert("L")
    looks_blank = sample.histogram()[255] > 0.99 * 200**2
    return not all(_is_whole(image, looks_blank) for image in scans)
