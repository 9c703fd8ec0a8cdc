"""What the XML and HTML writers share. They build trees, so that a page's text can never become markup."""

import math
from xml.etree.ElementTree import Element, SubElement, tostring

from ipa_yolo.document import Block, Cell, Document, Line, Page, Word


def source_name(document: Document) -> str:
    """A file name may hold what XML and UTF-8 cannot."""
    return "".join(character if character.isprintable() else "\ufffd" for character in document.source.name)


def add(parent: Element, tag: str, text: str | None = None, /, **attributes: object) -> Element:
    """An attribute's name may end in an underscore, which is dropped."""
    element = SubElement(parent, tag, {name.rstrip("_"): str(value) for name, value in attributes.items()})
    element.text = text
    return element


def pixels(page: Page, part: Word | Line | Cell | Block) -> tuple[int, int, int, int]:
    left, top, right, bottom = page.box(part)
    return math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)


def lowest_confidence(page: Page, word: Word) -> float:
    return min(page.confidences[row] for row in word.rows)


def as_xml(root: Element, prologue: str = "", short_empty: bool = True) -> bytes:
    body = tostring(root, "unicode", short_empty_elements=short_empty)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{prologue}{body}\n'.encode()
