"""The steps from the glyphs of one image to its blocks."""

from dataclasses import replace

import numpy as np

from ipa_yolo.document import Block, Glyphs, Line
from ipa_yolo.reader.ink import Ink, RulePoints
from ipa_yolo.reader.layout.blocks import column_blocks, mark_footnotes
from ipa_yolo.reader.layout.columns import spine, split_columns
from ipa_yolo.reader.layout.figures import CAPTION, figure_boxes, labels_of
from ipa_yolo.reader.layout.flatten import Flattening
from ipa_yolo.reader.layout.furniture import furniture
from ipa_yolo.reader.layout.grid import table_block
from ipa_yolo.reader.layout.lines import TEXT, Phrases, chain_phrases, join_lines, stand_ins
from ipa_yolo.reader.layout.order import in_articles, in_reading_order
from ipa_yolo.reader.layout.tables import Rules, banded_tables, ruled_tables, straightened
from ipa_yolo.reader.layout.vertical import on_its_side, vertical_regions
from ipa_yolo.reader.layout.words import Speller
from ipa_yolo.reader.neighbours import around

_NO_RULES = Rules(np.zeros((0, 4)), np.zeros((0, 4)))


class PageLayout:
    """Vertical text, ruled tables and figures are finished first, and leave stand-ins among the phrases."""

    def __init__(self, level: Glyphs, rows: np.ndarray, marks_of: dict[int, list[int]], ink: Ink) -> None:
        self.em = em = ink.em
        self.finished: list[list[Block]] = []
        lying, upright = ink.rules()
        phrases = chain_phrases(level, rows, upright.points)
        regions = vertical_regions(level, phrases, em)
        members = [rows[((level.centres[rows] > box[:2]) & (level.centres[rows] < box[2:])).all(1)] for box in regions]
        members = [np.setdiff1d(own, np.concatenate([rows[:0], *members[:index]])) for index, own in enumerate(members)]
        vertical = np.concatenate([rows[:0], *members])
        across = np.setdiff1d(rows, vertical)
        self.is_vertical = len(vertical) > len(across)
        self.flattening = flattening = Flattening(level, phrases, lying, upright, em, self.is_vertical)
        flat = flattening.glyphs(level)
        self.speller = Speller(on_its_side(flat, vertical), marks_of)
        lying, upright = flattening.rules(lying), flattening.rules(upright)
        self.phrases = chain_phrases(flat, across, upright.points)
        self._take_vertical(flat, members)
        self._take_tables(lying, upright)
        self._take_figures(level[np.r_[rows, [row for own in marks_of.values() for row in own]].astype(int)], ink)

    def _finish(self, blocks: list[Block], box: np.ndarray, taken: np.ndarray | None = None) -> None:
        rest = self.phrases if taken is None else self.phrases[~taken]
        self.phrases = rest + stand_ins(box, self.em, len(self.finished))
        self.finished.append(blocks)

    def _lines(self, phrases: Phrases) -> list[Line]:
        return [self.speller.line(phrases[line].rows) for line in join_lines(phrases)]

    def _take_vertical(self, flat: Glyphs, members: list[np.ndarray]) -> None:
        self.margins: list[tuple[float, Block]] = []
        body = self.phrases[self.phrases.right - self.phrases.left > 4 * self.em]
        for rows in sorted(filter(len, members), key=lambda rows: flat.boxes[rows, 1].min()):
            phrases, box = chain_phrases(self.speller.glyphs, rows), around(flat.boxes[rows])
            outside = len(body) and (box[2] < body.left.min() or box[0] > body.right.max())
            if outside and not self.is_vertical and box[2] - box[0] < 4 * self.em:
                self.margins.append((box[0], Block("margin", self._lines(phrases), vertical=True)))
            else:
                columns = (column_blocks(tier, [], _NO_RULES, self.speller, self.em) for tier in split_columns(phrases))
                self._finish([replace(block, vertical=True) for column in columns for block in column], box)

    def _take_tables(self, lying: RulePoints, upright: RulePoints) -> None:
        boxes, nets = zip(straightened(lying, 0), straightened(upright, 1), strict=True)
        self.rules = Rules(*boxes)
        text = self.phrases[self.phrases.stands_for == TEXT]
        netted = ruled_tables(self.rules, (nets[0], nets[1]), text, self.em)
        for box in (*netted, *banded_tables(self.rules.lying, text, self.em)):
            if (inside := self.phrases.within(box)).any() and (self.phrases.stands_for[inside] == TEXT).all():
                table = table_block(self.phrases[inside], self.rules.within(box), self.speller, self.em)
                self._finish([table], box + 0.3 * self.em * np.array([1, 1, -1, -1]), inside)

    def _take_figures(self, text: Glyphs, ink: Ink) -> None:
        patches = ink.drawings(text[text.confidence > 0.5])
        sure = chain_phrases(text, np.flatnonzero(text.confidence > 0.8))
        for box in figure_boxes(patches, sure, self.em, ink.extent):
            flat, phrases = self.flattening.boxes(box[None])[0], self.phrases
            if phrases.within(flat)[phrases.stands_for != TEXT].any():
                continue  # a picture in a cell
            near = (
                (phrases.boxes[:, 2:] > flat[:2] - 8 * self.em) & (phrases.boxes[:, :2] < flat[2:] + 8 * self.em)
            ).all(1)
            near &= phrases.stands_for == TEXT
            texts = (self._spell(phrases[[index]]) for index in np.flatnonzero(near).tolist())
            is_caption = np.fromiter((bool(CAPTION.match(text)) for text in texts), np.bool_)
            taken = near.copy()
            taken[near] = labels_of(flat, phrases[near], is_caption, self.em)
            if (phrases.right - phrases.left)[taken].sum() * self.em > 0.4 * (flat[2:] - flat[:2]).prod():
                continue  # more text than picture: a scribble or a stain beside short lines
            figure = Block("figure", self._lines(phrases[taken]), box=ink.to_page(box[None])[0].tolist())
            self._finish([figure], flat, taken)

    def _spell(self, phrases: Phrases) -> str:
        return self.speller.line(phrases.rows).text

    def _leaf(self, phrases: Phrases, margins: list[Block]) -> list[Block]:
        """One printed page."""
        kinds = furniture(phrases, self.rules, self._spell, self.em)
        columns = [margins]
        for kind in ("head", "foot", "page_number"):
            columns += [[Block(kind, [line])] for line in self._lines(phrases[kinds == kind])]
        placed: set[int] = set()
        for column in split_columns(phrases[kinds == ""]):
            own = column[~np.isin(column.stands_for, list(placed))]
            placed |= set(own.stands_for.tolist()) - {TEXT}
            columns.append(mark_footnotes(column_blocks(own, self.finished, self.rules, self.speller, self.em)))
        return in_reading_order(columns)

    def blocks(self) -> list[Block]:
        if not len(self.phrases):
            return [block for _, block in self.margins]
        middle = spine(self.phrases, self.em)
        sides = [False] if middle is None else [True, False] if self.is_vertical else [False, True]
        edge = np.inf if middle is None else middle
        blocks = []
        for on_the_right in sides:
            margins = [block for x, block in self.margins if (x > edge) == on_the_right]
            blocks += self._leaf(self.phrases[(self.phrases.left > edge) == on_the_right], margins)
        return in_articles(blocks)
