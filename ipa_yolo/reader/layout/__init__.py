"""Arrange the glyphs of a page into blocks, lines and words, from the bottom up."""

from dataclasses import replace

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.document import Block, Glyphs
from ipa_yolo.reader.ink import Ink, levelling
from ipa_yolo.reader.layout.lines import chain_phrases
from ipa_yolo.reader.layout.marks import attach_marks
from ipa_yolo.reader.layout.page import PageLayout
from ipa_yolo.reader.layout.strays import find_strays


def arrange(glyphs: Glyphs, ink: Ink, inverted: bool = False) -> tuple[Glyphs, list[Block]]:
    """The blocks in reading order, and the glyphs with their look-alikes settled."""
    level = glyphs.moved(levelling(ink.skew))
    is_mark = level.where(alphabet.is_mark)
    phrases = chain_phrases(level, np.flatnonzero(~is_mark & ~ink.is_rule(level)))
    if not len(rows := phrases[~find_strays(level, phrases, ink, inverted)].rows):
        return glyphs, []
    page = PageLayout(level, rows, attach_marks(level, np.flatnonzero(is_mark), rows), ink)
    blocks, settled = page.blocks(), page.speller.glyphs
    return replace(glyphs, classes=settled.classes, probabilities=settled.probabilities), blocks
