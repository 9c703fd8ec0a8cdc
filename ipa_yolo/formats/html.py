"""A proof sheet in one file: each line's picture above its text, with the doubtful glyphs marked."""

from base64 import b64encode
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from PIL import Image

from ipa_yolo import alphabet
from ipa_yolo.document import DOUBTFUL, Document, Line, Page
from ipa_yolo.formats.markup import add, source_name, streamed
from ipa_yolo.formats.options import Options
from ipa_yolo.formats.pictures import jpeg, with_pictures

_EM = 28  # pixels, of pictures and text alike
_MIN_ALTERNATIVE = 0.01
_STYLE = f"""
body {{ margin: 2em; color: #111; background: #fff; font-family: system-ui, sans-serif }}
h3 {{ margin: 1.5em 0 .4em; color: #666; font-size: 80%; font-weight: normal }}
figure {{ margin: 0; padding: .5em 0; border-top: 1px solid #ddd }}
img {{ display: block; max-width: 100% }}
figcaption {{ font: {_EM}px/1.5 "Charis SIL", "Doulos SIL", "Noto Serif CJK SC", "BabelStone Han", serif }}
mark {{ background: #ffe699 }}
mark::after {{ content: attr(data-alternatives); padding: 0 .15em; color: #b00; font-size: 55%; vertical-align: super }}
.single {{ text-decoration: underline }}
.double {{ text-decoration: underline double }}
"""


def _picture(page: Page, picture: Image.Image, line: Line, direction: int) -> dict[str, object]:
    em, (left, top, right, bottom) = page.size_of(line), page.box(line)
    margin = 0.2 * em
    box = (
        max(0, left - margin),
        max(0, top - margin),
        min(page.width, right + margin),
        min(page.height, bottom + margin),
    )
    strip = picture.crop(box).rotate(direction, expand=True)
    strip = strip.reduce(max(1, int(em / _EM / 1.2)))
    scale = _EM / em * max(box[2] - box[0], box[3] - box[1]) / max(strip.size)
    source = "data:image/jpeg;base64," + b64encode(jpeg(strip, 70)).decode()
    return {"src": source, "width": round(strip.width * scale), "alt": ""}


def _append_text(parent: Element, text: str) -> None:
    if len(parent):
        parent[-1].tail = (parent[-1].tail or "") + text
    else:
        parent.text = (parent.text or "") + text


def _caption(caption: Element, page: Page, line: Line) -> None:
    for index, word in enumerate(line.words):
        _append_text(caption, " " * bool(index))
        for text, rows, underline in page.characters(word):
            style = {"class_": alphabet.UNDERLINE_NAMES[underline]} if underline else {}
            if page.confidences[least_sure := min(rows, key=page.confidences.__getitem__)] < DOUBTFUL:
                guesses = [(alphabet.shown(guess), confidence) for guess, confidence in page.guesses(least_sure)]
                title = ", ".join(f"{guess} {confidence:.0%}" for guess, confidence in guesses)
                others = " ".join(guess for guess, confidence in guesses[1:] if confidence >= _MIN_ALTERNATIVE)
                add(caption, "mark", text, title=title, **{"data-alternatives": others}, **style)
            elif underline:
                add(caption, "span", text, **style)
            else:
                _append_text(caption, text)


def _section(page: Page, picture: Image.Image) -> Element:
    section = add(None, "section")
    add(section, "h2", f"Page {page.number}")
    for block in (block for block in page.blocks if block.lines):
        if block.kind != "text":
            add(section, "h3", block.kind.replace("_", " "))
        for line in block.lines:
            figure = add(section, "figure")
            add(figure, "img", **_picture(page, picture, line, block.direction))
            _caption(add(figure, "figcaption"), page, line)
    return section


def write(document: Document, _options: Options) -> Iterator[bytes]:
    root = Element("html")
    head, body = add(root, "head"), add(root, "body")
    add(head, "meta", charset="utf-8")
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    add(head, "meta", content=policy, **{"http-equiv": "Content-Security-Policy"})
    add(head, "title", source_name(document))
    add(head, "style", _STYLE)
    add(body, "h1", source_name(document))
    return streamed(root, body, with_pictures(document, _section, colour=False), "<!DOCTYPE html>\n", method="html")
