"""Set text in lines or columns of generated characters."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path
from random import Random

import cv2
import numpy as np

from ipa_yolo.data.dataset import Entry
from ipa_yolo.errors import UsageError
from ipa_yolo.handwriting.glyphs import font_glyphs, source_face
from ipa_yolo.reader.crops import MARGIN, classify
from ipa_yolo.reader.load.images import MAX_PIXELS
from ipa_yolo.reader.network import OnnxNetwork
from ipa_yolo.sample import Label, Sample
from ipa_yolo.synth.fonts import EM, draw

_PITCH, _LEADING = 1.05, 1.3  # ems
_UPRIGHT_MARKS = "，。、"  # in a column these stand at the top right of their place
_SHEET = 400


class Writer:
    def __init__(self, model: str | Path) -> None:
        self.network = OnnxNetwork(model)
        if self.network.task != "generate":
            raise UsageError(f"{self.network.path}: a model for the task '{self.network.task}', not 'generate'")
        self.face, self.em = source_face(self.network.metadata["font"]), self.network.crop_size

    def _generated(self, text: str) -> dict[str, np.ndarray]:
        """The ink of each character, in a square of the size that the font gives it."""
        if not (characters := "".join(dict.fromkeys("".join(text.split())))):
            raise UsageError("There is no text to write")
        inks = {}
        (pictures,) = classify(self.network, font_glyphs(self.face, characters, self.em))
        for character, picture in zip(characters, pictures, strict=True):
            sort = draw(self.face, character)
            side = max(2, round(MARGIN * max(sort.ink.shape if sort else ()) * self.em / EM))
            inks[character] = cv2.resize(
                (255 - 255 * picture[0]).round().astype(np.uint8), (side, side), interpolation=cv2.INTER_AREA
            )
        return inks

    def _lines(self, text: str, length: float, vertical: bool) -> list[list[tuple[str, float]]]:
        """The characters of each line, with the start of each in ems."""
        lines: list[list[tuple[str, float]]] = []
        for paragraph in text.splitlines():
            lines.append([])
            pen = 0.0
            for character in paragraph:
                sort = None if character.isspace() else draw(self.face, character)
                step = _PITCH * (1 if vertical or character == "\u3000" else sort.advance / EM if sort else 0.5)
                # Closing punctuation hangs at the end of its line.
                if pen + step > _PITCH * (length + (unicodedata.category(character) in ("Po", "Pe", "Pf"))) + 1e-6:
                    lines.append([])
                    pen = 0.0
                lines[-1] += [(character, pen)] * bool(sort)
                pen += step
        return lines

    def page(self, text: str, length: int = 20, vertical: bool = False, seed: int = 0) -> Sample:
        """`length` is that of a line, in characters. Columns run from the right."""
        text, em, rng = unicodedata.normalize("NFC", text), self.em, Random(seed)
        text = "".join(c for c in text if unicodedata.category(c) != "Cf")
        if len(text) * em**2 > MAX_PIXELS:
            raise UsageError(f"The text is too long for one picture of {MAX_PIXELS // 10**6} million pixels")
        inks, lines = self._generated(text), self._lines(text, length, vertical)
        along, across = (
            round(em * size)
            for size in (max(pen for line in lines for _, pen in line) + 3, _LEADING * len(lines) + 1.7)
        )
        if along * across > MAX_PIXELS:
            raise UsageError(f"The text is too long for one picture of {MAX_PIXELS // 10**6} million pixels")
        page, labels = np.zeros((along, across) if vertical else (across, along), np.uint8), []
        for number, line in enumerate(lines):
            for character, pen in line:
                sort, ink = draw(self.face, character), inks[character]
                assert sort
                # Within its place, whose baseline is at 0.86 of an em.
                x, y = (sort.left + sort.width / 2) / EM, 0.86 + (sort.top + sort.height / 2) / EM
                if vertical:
                    x, y = (0.8, 0.25) if character in _UPRIGHT_MARKS else (0.5, y)
                x, y = (
                    (x + _LEADING * (len(lines) - 1 - number), y + pen)
                    if vertical
                    else (x + pen, y + _LEADING * number)
                )
                left, top = (round(em * (1 + place + rng.uniform(-0.02, 0.02)) - len(ink) / 2) for place in (x, y))
                target = page[top : top + len(ink), left : left + len(ink)]
                np.maximum(target, ink[: len(target), : target.shape[1]], out=target)
                x0, y0, width, height = cv2.boundingRect((ink > 76).view(np.uint8))
                labels += [Label(character, left + x0, top + y0, left + x0 + width, top + y0 + height)] * bool(width)
        return Sample.of(255 - page, labels)

    def sheets(self, text: str) -> Iterator[Entry]:
        """Each different character once, for training."""
        characters = "".join(dict.fromkeys("".join(unicodedata.normalize("NFC", text).split())))
        for start in range(0, len(characters), _SHEET):
            yield Entry("train", self.page(" ".join(characters[start : start + _SHEET]), 30))
