"""Draw the cells of a table of readings, in the style of the Hanyu Fangyin Zihui."""

from collections.abc import Iterator
from random import Random

import cv2
import numpy as np

from ipa_yolo import alphabet as abc
from ipa_yolo.sample import Sample
from ipa_yolo.synth.fonts import EM
from ipa_yolo.synth.renderer import Renderer
from ipa_yolo.synth.text import WIDE_SPACE, Run, maybe, with_tone
from ipa_yolo.synth.typecase import Style
from ipa_yolo.synth.typeset import Compositor, Piece

CELL = (256, 128)


class CellRenderer(Renderer):
    def render(self, index: int, *_tile_size: int) -> Sample:
        return super().render(index, *CELL)

    def _size(self, rng: Random) -> float:
        return rng.gauss(0, 0.06)

    def _reading(self, rng: Random) -> str:
        consonants, vowels = (
            [s for s in every if s in self.symbols] or every for every in (abc.CONSONANTS, abc.VOWELS)
        )
        if rng.random() < 0.08:
            body = rng.choice(("m\u0329", "n\u0329", "ŋ\u030d"))
        else:
            onset = maybe(rng, 0.15, "td") + rng.choice(consonants) + maybe(rng, 0.25, "ʻ")
            nucleus = maybe(rng, 0.35, "iuy") + rng.choice(vowels) + maybe(rng, 0.12, "\u0303") + maybe(rng, 0.05, "ː")
            body = onset + nucleus + maybe(rng, 0.5, "iunnŋŋmptkʔ")
        return with_tone(rng, body, "corners") + maybe(rng, 0.04, "*")

    def _compose(self, rng: Random, forme: np.ndarray, slope: float) -> Iterator[tuple[Piece, float, float]]:
        (height, width), style = forme.shape, Style(rng, self.case)
        while style.phonetic.italic or style.phonetic.bold or style.slant or style.pitch:
            style = Style(rng, self.case)
        style.underlined = 0.25
        corners = [rng.randint(-6, 12) for _ in range(4)]
        cv2.rectangle(forme, corners[:2], (width - corners[2], height - corners[3]), 255, rng.randint(2, 4))
        count, leading = rng.choice((1, 2, 2)), EM * rng.uniform(1.4, 1.6)
        for line in range(count):
            runs = iter([Run(self._reading(rng)), WIDE_SPACE, Run(self._reading(rng))][: rng.choice((1, 3))])
            left, baseline = EM * rng.uniform(0.4, 1), height / 2 + 0.27 * EM + (line - (count - 1) / 2) * leading
            for piece in Compositor(rng, self.case, style, self.symbols, width - left - 0.4 * EM).set_line(runs):
                yield piece, left, baseline
