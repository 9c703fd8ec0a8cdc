"""Labels in the order of their text, from a reading or from a dataset."""

from typing import NamedTuple

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.document import Glyphs, Page
from ipa_yolo.reader.find import find_glyphs
from ipa_yolo.reader.ink import Ink
from ipa_yolo.reader.layout import arrange
from ipa_yolo.reader.layout.marks import attach_marks
from ipa_yolo.reader.load import PageImage
from ipa_yolo.reader.page import completed
from ipa_yolo.reader.reader import Reader
from ipa_yolo.sample import Label, Sample

Word = list[Label]  # marks follow their bases
Line = list[Word]


class Reading(NamedTuple):
    grey: np.ndarray
    lines: list[Line]
    confidence: dict[Label, float]

    @property
    def labels(self) -> list[Label]:
        return flat(self.lines)


def flat(lines: list[Line]) -> list[Label]:
    return [label for line in lines for word in line for label in word]


def _rows(page: Page) -> list[list[list[int]]]:
    """The glyph rows of each word of each line, underlines included."""
    lines = [line for block in page.blocks for line in block.lines]
    is_mark = page.glyphs.where(alphabet.is_mark)
    spelt = np.array([row for line in lines for row in line.rows], int)
    underlines = np.flatnonzero(page.glyphs.where(frozenset(alphabet.UNDERLINES).__contains__))
    under = attach_marks(page.glyphs, underlines, spelt[~is_mark[spelt]]) if len(spelt) else {}
    return [[[r for row in word.rows for r in (row, *under.get(row, ()))] for word in line.words] for line in lines]


def read_lines(reader: Reader, grey: np.ndarray, upright: bool = False) -> Reading:
    """With `upright`, the page is first turned as the reader turns it, and made dark on light."""
    found = find_glyphs(reader.recogniser, grey)
    if upright:
        grey, found = found.grey, found._replace(turns=0, inverted=False)
    page = completed(reader.recogniser, PageImage(1, grey), found)
    glyphs, lines = page.glyphs, _rows(page)
    # Baselines belong to the upright page, and vertical text has none to learn from.
    level = {row for b in page.blocks if not b.direction for line in b.lines for row in line.rows}
    starts = {word[0] for line in lines for word in line}
    settings = np.column_stack([glyphs.baselines, glyphs.sizes]).astype(float).round(1).tolist()
    labels = [
        Label(symbol, *box, *((*settings[row], float(row in starts)) if row in level else ()))
        for row, (symbol, box) in enumerate(zip(glyphs.symbols, page.boxes, strict=True))
    ]
    words = [[[labels[row] for row in word] for word in line] for line in lines]
    return Reading(grey, words, dict(zip(labels, page.confidences, strict=True)))


def as_glyphs(sample: Sample) -> Glyphs:
    """What a detector without fault would find. Where the setting is unknown, it is guessed from the boxes."""
    count = len(sample.symbols)
    unrecorded = np.column_stack([sample.boxes[:, 3], np.full(count, sample.text_size), np.full(count, 0.5)])
    baselines, sizes, starts = np.where(np.isnan(sample.setting), unrecorded, sample.setting).T
    classes, certain = np.arange(count)[:, None], np.ones((count, 1))
    return Glyphs(sample.symbols, sample.boxes, certain[:, 0], classes, certain, baselines, sizes, 99 * (starts - 0.5))


def true_page(sample: Sample) -> Page:
    """Labels have no order, so they are arranged as the reader's glyphs are."""
    glyphs = as_glyphs(sample)
    return Page(1, 0, 0, *arrange(glyphs, Ink(sample.image, sample.text_size, 0, glyphs)))


def labelled_lines(sample: Sample) -> list[Line]:
    """What fits no line comes last."""
    if not sample.symbols:
        return []
    labels, lines = sample.labels, _rows(true_page(sample))
    placed = {row for line in lines for word in line for row in word}
    lines += [[[row]] for row in range(len(labels)) if row not in placed]
    return [[[labels[row] for row in word] for word in line] for line in lines]
