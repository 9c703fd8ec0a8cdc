"""ALTO 4.3."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ipa_yolo.document import Block, Cell, Document, Line, Page, Word
from ipa_yolo.formats.markup import XML, add, lowest_confidence, pixels, source_name, streamed
from ipa_yolo.formats.options import Options


def _place(page: Page, part: Word | Line | Cell | Block) -> dict[str, int]:
    left, top, right, bottom = pixels(page, part)
    return {"HPOS": left, "VPOS": top, "WIDTH": right - left, "HEIGHT": bottom - top}


def _text_block(parent: Element, page: Page, part: Block | Cell, name: str, whole: Block) -> None:
    turned = {"ROTATION": 360 - whole.turn} if whole.turn else {}
    block = add(parent, "TextBlock", ID=name, TAGREFS=whole.kind, **_place(page, part), **turned)
    for line in part.lines:
        element = add(block, "TextLine", **_place(page, line))
        for index, word in enumerate(line.words):
            if index:
                add(element, "SP")
            style = {"STYLE": "underline"} if any(word.underlines) else {}
            add(
                element,
                "String",
                CONTENT=word.text,
                WC=f"{lowest_confidence(page, word):.3f}",
                **_place(page, word),
                **style,
            )


def _block(space: Element, page: Page, block: Block, name: str) -> None:
    if block.kind not in ("table", "figure"):
        return _text_block(space, page, block, name, block)
    composed = add(space, "ComposedBlock", ID=name, TYPE=block.kind, **_place(page, block))
    if block.kind == "figure":
        add(composed, "Illustration", ID=f"{name}_picture", **_place(page, block))
    parts: list[Block | Cell] = [*block.cells] or [block]
    for index, part in enumerate(parts):
        if part.lines:
            _text_block(composed, page, part, f"{name}_{index}", block)


def _sheet(page: Page) -> Element:
    size = {"WIDTH": page.width, "HEIGHT": page.height}
    printed = {"PRINTED_IMG_NR": page.printed_number} if page.printed_number else {}
    sheet = add(None, "Page", ID=f"p{page.number}", PHYSICAL_IMG_NR=page.number, **size, **printed)
    space = add(sheet, "PrintSpace", HPOS=0, VPOS=0, **size)
    for index, block in enumerate(page.blocks):
        _block(space, page, block, f"p{page.number}_b{index}")
    return sheet


def write(document: Document, _options: Options) -> Iterator[bytes]:
    root = Element("alto", xmlns="http://www.loc.gov/standards/alto/ns-v4#", SCHEMAVERSION="4.3")
    description = add(root, "Description")
    add(description, "MeasurementUnit", "pixel")
    add(add(description, "sourceImageInformation"), "fileName", source_name(document))
    tags, layout = add(root, "Tags"), add(root, "Layout")
    for kind in sorted({block.kind for page in document.pages for block in page.blocks}):
        add(tags, "LayoutTag", ID=kind, LABEL=kind)
    return streamed(root, layout, map(_sheet, document.pages), XML)
