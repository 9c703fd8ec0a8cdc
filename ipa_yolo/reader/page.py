"""Read one page."""

from dataclasses import replace

import numpy as np

from ipa_yolo.document import Block, Glyphs, Line, Page
from ipa_yolo.reader.find import Found, find_glyphs, find_turned, turned_back
from ipa_yolo.reader.ink import Ink
from ipa_yolo.reader.layout import arrange
from ipa_yolo.reader.layout.order import in_reading_order
from ipa_yolo.reader.load import PageImage
from ipa_yolo.reader.recogniser import Recogniser
from ipa_yolo.reader.second_look import second_look
from ipa_yolo.reader.sideways import sideways_parts


def _arranged(found: Found, glyphs: Glyphs, ink: Ink, first_row: int = 0) -> tuple[Glyphs, list[Block]]:
    """In the user's own pixels, with the rows of glyphs counted from `first_row`."""
    glyphs, blocks = arrange(glyphs, ink, found.inverted)

    def renumbered(lines: list[Line]) -> list[Line]:
        if not first_row:
            return lines
        return [
            replace(line, words=[replace(word, rows=[row + first_row for row in word.rows]) for word in line.words])
            for line in lines
        ]

    def placed(block: Block) -> Block:
        box = block.box and turned_back(np.array([block.box]), found)[0].round(1).tolist()
        cells = [replace(cell, lines=renumbered(cell.lines)) for cell in block.cells]
        return replace(block, lines=renumbered(block.lines), cells=cells, box=box, turn=90 * found.turns)

    return replace(glyphs, boxes=turned_back(glyphs.boxes, found)), list(map(placed, blocks))


def _as_furniture(blocks: list[Block]) -> list[Block]:
    """A line or two across a sideways page are its head and its number."""
    if sum(len(block.lines) for block in blocks) > 2:
        return blocks
    return [
        replace(b, kind="page_number" if b.lines[0].text.isdigit() else "head", article=None) for b in blocks if b.lines
    ]


def read_page(recogniser: Recogniser, image: PageImage) -> Page:
    return completed(recogniser, image, find_glyphs(recogniser, image.grey))


def completed(recogniser: Recogniser, image: PageImage, found: Found) -> Page:
    """All that follows the first reading."""
    ink = Ink(found.grey, found.em, found.skew, found.glyphs)
    glyphs = second_look(recogniser, found, ink)
    others, upright = [], np.ones(len(glyphs), bool)
    for turns, alone, misread in sideways_parts(recogniser, found, glyphs, ink):
        others.append(find_turned(recogniser, found._replace(grey=alone), turns))
        upright[misread] = False
    glyphs, blocks = _arranged(found, glyphs[upright], ink)
    if others:  # what was taken for a picture has been read after all
        blocks = [block for block in blocks if block.lines]
    for other in others:
        more, own = _arranged(other, other.glyphs, Ink(other.grey, other.em, other.skew, other.glyphs), len(glyphs))
        glyphs = Glyphs.join([glyphs, more])
        blocks = in_reading_order([blocks, own if other.turns else _as_furniture(own)])
    return Page(image.number, image.grey.shape[1], len(image.grey), glyphs, blocks, 90 * found.turns)
