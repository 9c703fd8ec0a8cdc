"""hOCR 1.2."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ipa_yolo.document import Block, Document, Line, Page, Word
from ipa_yolo.formats.markup import XML, add, lowest_confidence, pixels, source_name, streamed
from ipa_yolo.formats.options import Options

_AREAS = {"table": "ocr_table", "figure": "ocr_photo", "page_number": "ocr_pageno", "foot": "ocr_footer"}
_AREAS |= {"head": "ocr_header", "margin": "ocr_header", "caption": "ocr_caption"}
_CLASSES = sorted({"ocr_page", "ocr_carea", "ocr_par", "ocr_line", "ocrx_word", "ocrp_wconf", *_AREAS.values()})


def _bbox(page: Page, part: Word | Line | Block) -> str:
    return "bbox {} {} {} {}".format(*pixels(page, part))


def _block(parent: Element, page: Page, block: Block) -> None:
    area = add(parent, "div", class_=_AREAS.get(block.kind, "ocr_carea"), title=_bbox(page, block))
    paragraph = add(area, "p", class_="ocr_par", title=_bbox(page, block))
    angle = f"; textangle {360 - block.turn}" if block.turn else ""
    for line in block.lines:
        span = add(paragraph, "span", class_="ocr_line", title=_bbox(page, line) + angle)
        span.tail = "\n"
        for word in line.words:
            title = f"{_bbox(page, word)}; x_wconf {round(100 * lowest_confidence(page, word))}"
            add(span, "span", word.text, class_="ocrx_word", title=title).tail = " "


def _sheet(page: Page, image: str) -> Element:
    title = f'image "{image}"; bbox 0 0 {page.width} {page.height}; ppageno {page.number - 1}'
    sheet = add(None, "div", class_="ocr_page", id=f"page_{page.number}", title=title)
    for block in page.blocks:
        _block(sheet, page, block)
    return sheet


def write(document: Document, _options: Options) -> Iterator[bytes]:
    root, name = Element("html", xmlns="http://www.w3.org/1999/xhtml"), source_name(document)
    head, body = add(root, "head"), add(root, "body")
    add(head, "title", name)
    add(head, "meta", charset="utf-8")
    add(head, "meta", name="ocr-system", content="ipa-yolo")
    add(head, "meta", name="ocr-capabilities", content=" ".join(_CLASSES))
    quoted = name.replace("\\", "\\\\").replace('"', '\\"')
    sheets = (_sheet(page, quoted) for page in document.pages)
    # An HTML parser takes <div/> for an opening tag.
    return streamed(root, body, sheets, XML + "<!DOCTYPE html>\n", short_empty_elements=False)
