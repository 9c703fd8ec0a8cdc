"""Arrange the glyphs of a page into blocks, lines and words."""

import math

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.document import Block, Glyphs
from ipa_yolo.reader.columns import split_columns
from ipa_yolo.reader.lines import chain_phrases, join_lines
from ipa_yolo.reader.marks import attach_marks
from ipa_yolo.reader.words import Speller


def arrange(glyphs: Glyphs, skew: float = 0.0) -> list[Block]:
    cos, sin = math.cos(skew), math.sin(skew)
    level = glyphs.moved(np.array([[cos, sin, 0], [-sin, cos, 0]]))
    is_mark = np.array([alphabet.is_mark(name) for name in glyphs.names], bool)[glyphs.classes[:, 0]]
    marks, bases = np.flatnonzero(is_mark), np.flatnonzero(~is_mark)
    if not len(bases):
        return []
    speller = Speller(level, attach_marks(level, marks, bases))
    columns = split_columns(chain_phrases(level, bases))
    return [Block([speller.line(rows) for rows in join_lines(column)]) for column in columns]
