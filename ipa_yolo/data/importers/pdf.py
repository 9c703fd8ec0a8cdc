"""Born-digital PDFs, whose text layer says where each glyph is."""

import ctypes
import math
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pypdfium2
from pypdfium2 import raw

from ipa_yolo import alphabet
from ipa_yolo.data.alignment import characters_of, cut
from ipa_yolo.data.blanking import blanked, covered
from ipa_yolo.data.cutting import Cutter
from ipa_yolo.data.dataset import Entry
from ipa_yolo.data.importers.source import Source
from ipa_yolo.errors import indispensable
from ipa_yolo.reader.ink import boxes_around
from ipa_yolo.reader.load import load_pages
from ipa_yolo.sample import TEXT_SIZE, Label, Sample, boxes_of

_UNKNOWN = "\ufffd"
_SPELLINGS = {glyph: letters for letters, glyph in alphabet.LIGATURES.items()}
_SPELLINGS |= {
    "‘": "ʻ",
    "’": "ʼ",
    "\x02": "-",
    "\ufffe": "-",
    "\xad": "-",
}  # PDFium's codes for a hyphen that ends a line
_RAISED, _LOWERED = ({plain: small for small, plain in table.items()} for table in (alphabet.RAISED, alphabet.LOWERED))


def _to_pixels(page: pypdfium2.PdfPage, grey: np.ndarray) -> np.ndarray:
    """The 2×3 map from points, which takes in the page's crop and rotation."""
    fine, span = 64, 500  # PDFium answers in whole pixels
    converter = pypdfium2.PdfPosConv(page, (0, 0, grey.shape[1] * fine, len(grey) * fine, 0))
    origin, across, up = (np.array(converter.to_bitmap(*point)) / fine for point in ((0, 0), (span, 0), (0, span)))
    return np.column_stack([(across - origin) / span, (up - origin) / span, origin])


def _characters(page: pypdfium2.PdfPage, to_pixels: np.ndarray) -> Iterator[Label]:
    """Those that are visible. One that is not upright, or has no meaning in Unicode, is unknown."""
    text, matrix, x, y, starts = page.get_textpage(), raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double(), 1.0
    for index in range(text.count_chars()):
        symbol = chr(min(raw.FPDFText_GetUnicode(text, index), 0x10FFFF))
        if symbol.isspace() or raw.FPDFText_IsGenerated(text, index) == 1:
            starts = 1.0
        elif (
            raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(text, index))
            != raw.FPDF_TEXTRENDERMODE_INVISIBLE
        ):
            raw.FPDFText_GetMatrix(text, index, matrix)
            raw.FPDFText_GetCharOrigin(text, index, x, y)
            across, down = to_pixels[:, :2] @ (matrix.a, matrix.b)
            size = abs(raw.FPDFText_GetFontSize(text, index) * (to_pixels[1, :2] @ (matrix.c, matrix.d)))
            known = abs(math.atan2(down, across)) < 0.05 and raw.FPDFText_HasUnicodeMapError(text, index) != 1
            box = boxes_around(np.array([text.get_charbox(index)]), to_pixels)[0].tolist()
            baseline = to_pixels[1] @ (x.value, y.value, 1)
            yield Label(symbol if known else _UNKNOWN, 0, 0, 0, 0, baseline, size, starts).at(box)
            starts = 0.0


def _clusters(characters: Iterator[Label]) -> Iterator[list[Label]]:
    """Characters of one glyph share its box, or where the PDF names them apart, each get an equal slice of it."""
    cluster: list[Label] = []
    for label in characters:
        last = cluster[-1] if cluster else label
        level = (label.top, label.bottom) == (last.top, last.bottom)
        if not level or min(abs(label.left - last.left), abs(label.left - last.right)) > 0.01:
            yield cluster
            cluster = []
        cluster.append(label)
    yield from filter(None, [cluster])


def _glyphs(characters: Iterator[Label]) -> Iterator[Label]:
    """Small type off the baseline is raised or lowered."""
    previous = None
    for glyph, *others in _clusters(characters):
        glyph = glyph._replace(right=(glyph, *others)[-1].right)
        text = "".join(label.symbol for label in (glyph, *others))
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        glyph = glyph._replace(symbol=_SPELLINGS.get(text, text))
        if previous and glyph.size < 0.85 * previous.size and abs(glyph.left - previous.right) < 2 * previous.size:
            rise = (previous.baseline - glyph.baseline) / previous.size
            if 0.1 < abs(rise) < 0.7:
                small = (_RAISED if rise > 0 else _LOWERED).get(glyph.symbol, _UNKNOWN)
                # PDFium takes the step off the baseline for the start of a line.
                starts = float(glyph.left - previous.right > 0.22 * previous.size)
                glyph = Label(small, *glyph.box, previous.baseline, previous.size, starts)
        yield (previous := glyph)


def _is_known(symbol: str) -> bool:
    return _UNKNOWN not in symbol and not any(unicodedata.category(each).startswith("C") for each in symbol)


def _sample(page: pypdfium2.PdfPage, grey: np.ndarray) -> tuple[Sample, int]:
    """With the number of glyphs that had to be painted over."""
    to_pixels = _to_pixels(page, grey)
    bounds: list[Any] = [picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=1)]
    pictures = covered(grey.shape, boxes_around(np.reshape(bounds, (-1, 4)), to_pixels))
    glyphs = [inside for glyph in _glyphs(_characters(page, to_pixels)) if (inside := glyph.within(*grey.shape[::-1]))]
    if pictures.mean() > 0.7 or not glyphs:  # a scan, whose text layer is wrong
        return Sample.of(grey, []), 0
    em = float(np.median([glyph.size for glyph in glyphs])) or TEXT_SIZE
    cutter, labels, unknown = Cutter(grey, boxes_of(glyphs), em), [], []
    for glyph in glyphs:
        symbols = alphabet.decompose(glyph.symbol)
        own: list[Label] | None = [glyph._replace(symbol=symbols)]
        if len(symbols) > 1 and symbols not in alphabet.SYMBOLS:  # a letter with its marks, or an unusual ligature
            characters = characters_of(symbols)
            characters[:1] = [first._replace(starts_word=bool(glyph.starts_word)) for first in characters[:1]]
            # The box may be that of the base alone.
            sides = [alphabet.side_of(mark) for character in characters for mark in character.marks]
            zone = np.add(glyph.box, 0.3 * glyph.size * np.array([0, -sides.count(-1), 0, sides.count(1)])).tolist()
            own = cut(cutter.piece(zone, [glyph]), glyph, characters, glyph.size or em)
        left, top, right, bottom = map(int, glyph.box)
        if own and _is_known(symbols) and glyph.size and not pictures[top, left]:
            labels += own * bool(grey[top : bottom + 1, left : right + 1].min() < 200)
        else:
            unknown.append(glyph)
    unwanted = (pictures | covered(grey.shape, boxes_of(unknown), (1, 1))) & ~covered(grey.shape, boxes_of(labels))
    return Sample.of(blanked(grey, unwanted, em), labels), len(unknown)


def _entries(source: Source, file: Path) -> Iterator[Entry]:
    document = None
    with indispensable():
        for number, grey in load_pages(file, source.pages):
            document = document or pypdfium2.PdfDocument(file)
            sample, unknown = _sample(page := document[number - 1], grey)
            page.close()
            place = f"{file.name} page {number}"
            source.left_out.add("glyphs that are turned or have no known character", place, unknown)
            if sample.symbols:
                yield Entry(source.split_of(file) or "train", sample, source.page_name(file, number))
            else:
                source.left_out.add("scanned or blank pages, which need a NAME.gt.txt", place)


def born_digital_files(source: Source) -> Iterator[Entry] | None:
    files = source.files(".pdf")
    return (entry for file in files for entry in _entries(source, file)) if files else None
