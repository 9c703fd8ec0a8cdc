"""PAGE XML of 2019. A file holds one page, so a longer document becomes a folder of them."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import count
from xml.etree.ElementTree import Element, tostring

from ipa_yolo.document import Block, Cell, Document, Line, Page, Word
from ipa_yolo.formats.markup import XML, add, lowest_confidence, pixels, source_name
from ipa_yolo.formats.options import Folder, Options

_NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
_TYPES = {"text": "paragraph", "head": "header", "foot": "footer", "margin": "marginalia", "page_number": "page-number"}
_TYPES |= {"figure": "other", "table": "paragraph"}


class _Writer:
    def __init__(self, page: Page) -> None:
        self.page, self.numbers = page, count(1)

    def _placed(self, parent: Element, tag: str, part: Word | Line | Cell | Block, **attributes: object) -> Element:
        element = add(parent, tag, id=f"{tag[0].lower()}{next(self.numbers)}", **attributes)
        add(element, "Coords", points="{0},{1} {2},{1} {2},{3} {0},{3}".format(*pixels(self.page, part)))
        return element

    def _text_region(self, parent: Element, block: Block, cell: Cell | None = None) -> Element:
        direction = {"readingDirection": "top-to-bottom", "textLineOrder": "right-to-left"} if block.vertical else {}
        region = self._placed(parent, "TextRegion", cell or block, type=_TYPES.get(block.kind, block.kind), **direction)
        if cell:
            spans = {"rowSpan": cell.height, "colSpan": cell.width}
            add(add(region, "Roles"), "TableCellRole", rowIndex=cell.row, columnIndex=cell.column, **spans)
        for line in (cell or block).lines:
            element = self._placed(region, "TextLine", line)
            for word in line.words:
                confidence = f"{lowest_confidence(self.page, word):.3f}"
                add(add(self._placed(element, "Word", word), "TextEquiv", conf=confidence), "Unicode", word.text)
            add(add(element, "TextEquiv"), "Unicode", line.text)
        add(add(region, "TextEquiv"), "Unicode", "\n".join(line.text for line in (cell or block).lines))
        return region

    def region(self, parent: Element, block: Block) -> Element:
        if block.kind not in ("table", "figure"):
            return self._text_region(parent, block)
        region = self._placed(parent, "TableRegion" if block.cells else "ImageRegion", block)
        for cell in block.cells or [None]:  # type: ignore[list-item]
            if (cell or block).lines:
                self._text_region(region, block, cell)
        return region


def _one_page(page: Page, image: str) -> bytes:
    root, now = Element("PcGts", xmlns=_NAMESPACE), datetime.now(UTC).isoformat(timespec="seconds")
    metadata = add(root, "Metadata")
    for tag, text in (("Creator", "ipa-yolo"), ("Created", now), ("LastChange", now)):
        add(metadata, tag, text)
    correction = (180 - page.turn) % 360 - 180
    sheet = add(
        root, "Page", imageFilename=image, imageWidth=page.width, imageHeight=page.height, orientation=correction
    )
    if page.blocks:
        order, writer = add(add(sheet, "ReadingOrder"), "OrderedGroup", id="order"), _Writer(page)
        for index, block in enumerate(page.blocks):
            add(order, "RegionRefIndexed", index=index, regionRef=writer.region(sheet, block).get("id"))
    return f"{XML}{tostring(root, 'unicode')}\n".encode()


def write(document: Document, _options: Options) -> Iterator[bytes] | Folder:
    files = ((f"{page.number:04}.xml", _one_page(page, source_name(document))) for page in document.pages)
    return Folder(files) if len(document.pages) > 1 else (contents for _, contents in files)
