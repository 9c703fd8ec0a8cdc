"""Draw labelled images of text. The same seed and index always give the same image."""

import math
from collections.abc import Iterator
from itertools import pairwise
from random import Random

import cv2
import numpy as np

from ipa_yolo.errors import UsageError
from ipa_yolo.sample import TEXT_SIZE, Sample
from ipa_yolo.synth import clutter
from ipa_yolo.synth.fonts import EM
from ipa_yolo.synth.spec import RenderSpec
from ipa_yolo.synth.text import GENRES
from ipa_yolo.synth.typecase import Style, TypeCase
from ipa_yolo.synth.typeset import Compositor, Piece
from ipa_yolo.synth.wear import print_and_scan


class Renderer:
    def __init__(self, spec: RenderSpec, split: str) -> None:
        self.spec, self.split, self.wear = spec, split, spec.wear_of(split)
        self.case = TypeCase(getattr(spec, split).fonts)
        self.symbols = frozenset(spec.alphabet)
        if not self.case.latin:
            raise UsageError(f"render.{split}.fonts has only hanzi fonts", "Add one with Latin letters.")

    def render(self, index: int, width: int, height: int) -> Sample:
        rng = Random(f"{self.spec.seed} {self.split} {index}")
        em = TEXT_SIZE * math.exp(self._size(rng))
        forme = np.zeros((round(height * EM / em), round(width * EM / em)), np.uint8)
        slope = rng.gauss(0, 0.018) if rng.random() < 0.6 else 0.0
        rows, symbols = [], []
        for piece, left, baseline in self._compose(rng, forme, slope):
            piece_height, piece_width = piece.ink.shape
            x = round(left + piece.x)
            baseline += slope * (x + piece_width / 2 - forme.shape[1] / 2)
            y = round(baseline + piece.y)
            target = forme[max(y, 0) : max(y + piece_height, 0), max(x, 0) : x + piece_width]
            if target.shape == piece.ink.shape:
                np.maximum(target, piece.ink, out=target)
                rows.append((x, y, x + piece_width, y + piece_height, baseline, EM * piece.size, piece.starts_word))
                symbols.append(piece.symbol)
        if rng.random() < 0.25 * self.wear:
            clutter.add_specks(rng, forme)
        if rng.random() < 0.05 * self.wear:
            clutter.add_pen_stroke(rng, forme)
        table = np.array(rows, np.float32).reshape(-1, 7)
        x_scale, y_scale = width / forme.shape[1], height / forme.shape[0]
        table[:, :6] *= (x_scale, y_scale, x_scale, y_scale, y_scale, y_scale)
        image = print_and_scan(rng, forme, (width, height), self.wear)
        return Sample(image, table[:, :4], symbols, table[:, 4:])

    def _size(self, rng: Random) -> float:
        """As a logarithm. Most text reaches the detector near one size; headings and notes do not."""
        return rng.uniform(-0.5, 0.6) if rng.random() < 0.15 else rng.gauss(0, 0.1)

    def _compose(self, rng: Random, forme: np.ndarray, slope: float) -> Iterator[tuple[Piece, float, float]]:
        """Rule the forme, and yield each piece of type with the start and baseline of its line."""
        left, top, right, bottom = self._text_area(rng, forme)
        edges: list[float] = [left, right]
        table = rng.random() < 0.12
        rule_weight = rng.randint(1, 5)
        if table or rng.random() < 0.05:
            cell = EM * rng.uniform(3, 7)
            rules = np.arange(left + rng.uniform(0, cell), right, cell).tolist()
            edges = [left, *rules, right]
            lean = round(slope * forme.shape[0] / 2)
            for x in map(round, rules):
                cv2.line(forme, (x + lean, top), (x - lean, bottom), 255, rule_weight, cv2.LINE_AA)
        leading = EM * (rng.uniform(1.55, 2.2) if table else rng.triangular(0.98, 1.75, 1.15))
        baseline, style = top + EM * rng.uniform(0.85, 1.2), None
        while baseline < bottom - 0.22 * EM:
            if style is None or rng.random() < 0.7:
                style = Style(rng, self.case)
                genre = GENRES[rng.choices(list(self.spec.text), list(self.spec.text.values()))[0]]
            for start, end in pairwise(edges):
                start += EM * rng.uniform(0.2 if len(edges) > 2 else 0.05, 0.6)
                end -= EM * (rng.uniform(0.2, 4) if rng.random() < 0.12 else 0.25 if len(edges) > 2 else 0)
                for piece in Compositor(rng, self.case, style, self.symbols, end - start).set_line(genre(rng)):
                    yield piece, start, baseline
            if rng.random() < (0.7 if table else 0.05):
                leading_here = leading if table else leading + EM * rng.uniform(0.25, 0.9)
                y, rise = round(baseline - 0.3 * EM + leading_here / 2), round(slope * forme.shape[1] / 2)
                baseline += leading_here - leading
                clutter.add_rule(rng, forme, y, rise, rule_weight)
            baseline += leading * (2 if rng.random() < 0.04 else 1)

    def _text_area(self, rng: Random, forme: np.ndarray) -> tuple[int, int, int, int]:
        """The whole forme, or what a picture along one of its sides leaves."""
        height, width = forme.shape
        if rng.random() > 0.07 * self.wear:
            return 0, 0, width, height
        x, y = round(width * rng.uniform(0.25, 0.75)), round(height * rng.uniform(0.3, 0.7))
        picture, area = rng.choice(
            (
                (forme[:, :x], (x + EM // 4, 0, width, height)),
                (forme[:, x:], (0, 0, x - EM // 4, height)),
                (forme[:y], (0, y + EM // 4, width, height)),
                (forme[y:], (0, 0, width, y - EM // 4)),
            )
        )
        canvas = np.zeros(picture.shape, np.uint8)
        clutter.add_picture(rng, canvas)
        picture[:] = canvas
        return area
