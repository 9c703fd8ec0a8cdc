"""A searchable PDF: each page's image, with invisible text in place."""

import io
import zlib
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pikepdf import Dictionary, Job, Name, Pdf, Stream, String
from PIL import Image

from ipa_yolo.document import Document, Line, Page
from ipa_yolo.formats.markup import source_name
from ipa_yolo.formats.options import Options
from ipa_yolo.formats.pictures import jpeg, with_pictures

_DEFAULT_DPI, _MAX_POINTS = 300, 14_400
_PAGES_A_PART = 16
_DESCENT = 0.2  # ems
_MIN_SPACE = 0.25  # ems; across less, viewers join words
_CMAP = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def /CMapName /Adobe-Identity-UCS def
/CMapType 2 def 1 begincodespacerange <0000> <FFFF> endcodespacerange
{}
endcmap CMapName currentdict /CMap defineresource pop end end"""


@cache
def _blank_font() -> bytes:
    """Two empty glyphs of one em. Any script can be set in it, as only its map to Unicode is ever read."""
    names, builder, output = [".notdef", "blank"], FontBuilder(1000), io.BytesIO()
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({32: "blank"})
    builder.setupGlyf({name: TTGlyphPen(None).glyph() for name in names})
    builder.setupHorizontalMetrics(dict.fromkeys(names, (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Blank", "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(output)
    return output.getvalue()


def _font(pdf: Pdf, codes: dict[str, int]) -> dict[str, object]:
    pairs = [f"<{code:04X}> <{text.encode('utf-16-be').hex()}>" for text, code in codes.items()]
    runs = (pairs[start : start + 100] for start in range(0, len(pairs), 100))  # the format's limit
    unicode = _CMAP.format("\n".join(f"{len(run)} beginbfchar {' '.join(run)} endbfchar" for run in runs))
    metrics: dict[str, Any] = {
        "Ascent": 800,
        "Descent": -200,
        "CapHeight": 800,
        "ItalicAngle": 0,
        "StemV": 80,
        "Flags": 5,
    }
    file = Stream(pdf, _blank_font(), Length1=len(_blank_font()))
    descriptor = Dictionary(
        Type=Name.FontDescriptor, FontName=Name.Blank, FontBBox=[0, -200, 1000, 800], FontFile2=file, **metrics
    )
    glyphs = Dictionary(
        Type=Name.Font,
        Subtype=Name.CIDFontType2,
        BaseFont=Name.Blank,
        CIDSystemInfo=Dictionary(Registry=String("Adobe"), Ordering=String("Identity"), Supplement=0),
        FontDescriptor=pdf.make_indirect(descriptor),
        CIDToGIDMap=Stream(pdf, b"\0\1" * (len(codes) + 1)),
    )
    return {
        "/Subtype": Name.Type0,
        "/BaseFont": Name.Blank,
        "/Encoding": Name("/Identity-H"),
        "/DescendantFonts": [pdf.make_indirect(glyphs)],
        "/ToUnicode": Stream(pdf, unicode.encode()),
    }


def _image(picture: Image.Image) -> tuple[bytes, dict[str, Any]]:
    """A stream and its dictionary. Black and white stays exact; other pictures become JPEG."""
    colours = Name.DeviceRGB if picture.mode == "RGB" else Name.DeviceGray
    facts = {"Subtype": Name.Image, "Width": picture.width, "Height": picture.height, "ColorSpace": colours}
    if picture.mode == "L" and not any(picture.histogram()[1:255]):
        bits = zlib.compress(np.packbits(np.asarray(picture), axis=1).tobytes())
        return bits, facts | {"BitsPerComponent": 1, "Filter": Name.FlateDecode}
    return jpeg(picture, 90), facts | {"BitsPerComponent": 8, "Filter": Name.DCTDecode}


def _words(page: Page, line: Line, direction: int, codes: dict[str, int]) -> Iterator[str]:
    """Operators that stretch each word over its box, in the image's pixels with y pointing down."""
    x, y = ((1, 0), (0, 1), (-1, 0), (0, -1))[direction // 90]
    to_line, em = np.array([[x, -y], [y, x]]), page.size_of(line)
    corners = np.array([page.box(word) for word in line.words]).reshape(-1, 2, 2) @ to_line
    (starts, tops), (ends, bottoms) = corners.min(1).T, corners.max(1).T
    feet = (tops + bottoms) / 2 + (0.5 - _DESCENT) * em
    for index in range(1, len(feet)):  # a comma or a raised sign must not seem to open a new line
        if abs(step := feet[index] - feet[index - 1]) < 0.9 * em:
            feet[index] = feet[index - 1] + np.clip(step, -0.3 * em, 0.3 * em)
    for word, (start, following), end, foot in zip(line.words, pairwise([*starts, np.inf]), ends, feet, strict=True):
        signs = [codes.setdefault(text, len(codes) + 1) for text, _, _ in page.characters(word)]
        end = min(end, following - _MIN_SPACE * em) if following > start else end
        # A glyph that is set on top of its twin would be taken for fake bold, and dropped.
        width = max((end - start) / len(signs), 0.12 * em)
        matrix = [x * width, y * width, y * em, -x * em, *(to_line @ (start, foot))]
        yield " ".join(f"{value:.2f}" for value in matrix) + f" Tm <{''.join(f'{code:04X}' for code in signs)}> Tj"


class _Sheet(NamedTuple):
    page: Page
    points: float  # to a pixel
    image: bytes
    facts: dict[str, Any]


def _sheet(page: Page, picture: Image.Image) -> _Sheet:
    dpi = float(picture.info["dpi"][0])
    points = min(72 / (dpi if dpi >= 100 else _DEFAULT_DPI), _MAX_POINTS / max(picture.size))  # cameras claim 72
    return _Sheet(page, points, *_image(picture))


def _save_part(sheets: list[_Sheet], title: str, path: Path) -> None:
    pdf, codes = Pdf.new(), dict[str, int]()
    font = pdf.make_indirect(Dictionary(Type=Name.Font))
    for page, points, image, facts in sheets:
        lines = ((line, block.direction) for block in page.blocks if block.kind != "figure" for line in block.lines)
        operators = [
            f"q {points:.6f} 0 0 {-points:.6f} 0 {page.height * points:.3f} cm",
            f"q {page.width} 0 0 {-page.height} 0 {page.height} cm /Picture Do Q BT 3 Tr /Blank 1 Tf",
            *(operator for line, direction in lines for operator in _words(page, line, direction, codes)),
            "ET Q",
        ]
        sheet = pdf.add_blank_page(page_size=(max(3, page.width * points), max(3, page.height * points)))
        picture = Stream(pdf, image, Type=Name.XObject, **facts)
        sheet.Resources = Dictionary(Font=Dictionary(Blank=font), XObject=Dictionary(Picture=picture))
        sheet.Contents, sheet.Rotate = Stream(pdf, "\n".join(operators).encode()), -page.turn % 360
    for key, value in _font(pdf, codes).items():
        font[key] = value
    pdf.docinfo.Title, pdf.docinfo.Producer = title, "ipa-yolo"
    pdf.save(path)


def write(document: Document, _options: Options) -> Iterator[bytes]:
    """pikepdf holds all its pages in memory, while qpdf joins files without doing so."""
    sheets, parts = with_pictures(document, _sheet, colour=True), list[str]()
    with TemporaryDirectory() as scratch:
        while own := list(islice(sheets, _PAGES_A_PART)):
            _save_part(own, source_name(document), part := Path(scratch, f"{len(parts)}.pdf"))
            parts.append(str(part))
        Job(["qpdf", parts[0], "--pages", *parts, "--", str(whole := Path(scratch, "whole.pdf"))]).run()
        with whole.open("rb") as file:
            yield from iter(partial(file.read, 1 << 20), b"")
