"""What the XML and HTML writers share. They build trees, so that a page's text can never become markup."""

import math
from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree.ElementTree import Comment, Element, tostring

from ipa_yolo.document import Block, Cell, Document, Line, Page, Word

XML = '<?xml version="1.0" encoding="UTF-8"?>\n'


def source_name(document: Document) -> str:
    """A file name may hold what XML and UTF-8 cannot."""
    return "".join(character if character.isprintable() else "\ufffd" for character in document.source.name)


def add(parent: Element | None, tag: str, text: str | None = None, /, **attributes: object) -> Element:
    """An attribute's name may end in an underscore, which is dropped."""
    element = Element(tag, {name.rstrip("_"): str(value) for name, value in attributes.items()})
    element.text = text
    if parent is not None:
        parent.append(element)
    return element


def pixels(page: Page, part: Word | Line | Cell | Block) -> tuple[int, int, int, int]:
    left, top, right, bottom = page.box(part)
    return math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)


def lowest_confidence(page: Page, word: Word) -> float:
    return min(page.confidences[row] for row in word.rows)


def streamed(root: Element, parent: Element, pages: Iterable[Element], prologue: str, **style: Any) -> Iterator[bytes]:
    """The tree with the pages at the end of `parent`, of which only one is in memory at a time."""
    parent.append(Comment("pages"))  # no text can look like it, since < is escaped
    before, after = tostring(root, "unicode", **style).split("<!--pages-->")
    yield (prologue + before).encode()
    yield from (tostring(page, "unicode", **style).encode() for page in pages)
    yield (after + "\n").encode()
