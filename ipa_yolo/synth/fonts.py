"""Find font files and draw their glyphs, once each."""

from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from fontTools.ttLib import TTFont, TTLibError
from PIL import Image, ImageDraw, ImageFont

from ipa_yolo.errors import SetupError, UsageError
from ipa_yolo.synth.catalogue import Family, catalogue

EM = 64  # pixels; type is set at this size and scaled down as it is worn


class Sort(NamedTuple):
    """A piece of type: its ink, and where that lies from the pen (y points down)."""

    ink: np.ndarray
    left: float
    top: float
    advance: float

    @property
    def width(self) -> int:
        return self.ink.shape[1]

    @property
    def height(self) -> int:
        return self.ink.shape[0]

    def scaled(self, x: float, y: float) -> Sort:
        size = max(2, round(self.width * x)), max(2, round(self.height * y))
        return Sort(cv2.resize(self.ink, size), self.left * x, self.top * y, self.advance * x)


def trimmed(ink: np.ndarray, left: float, top: float, advance: float) -> Sort | None:
    x, y, width, height = cv2.boundingRect((ink > 40).view(np.uint8))
    return Sort(ink[y : y + height, x : x + width].copy(), left + x, top + y, advance) if width else None


class Face:
    """One font file, scaled so that its letters are as large as those of any other."""

    def __init__(self, path: Path, index: int = 0, hanzi: bool = False, mono: bool = False) -> None:
        try:
            with TTFont(path, fontNumber=index, lazy=True) as tables:
                self.characters = frozenset(map(chr, tables.getBestCmap()))
        except (OSError, TTLibError) as error:
            raise UsageError(f"{path}: not a usable font ({error})") from error
        self.font = ImageFont.truetype(path, EM, index, layout_engine=ImageFont.Layout.BASIC)
        if not hanzi:
            heights = -sum(self.font.getbbox(letter, anchor="ls")[1] for letter in "xH")
            self.font = self.font.font_variant(size=EM * 1.14 * EM / heights)
        style = (self.font.getname()[1] or "").lower()
        self.mono = mono
        self.bold = "bold" in style
        self.italic = any(word in style for word in ("italic", "oblique", "slant"))


@lru_cache(maxsize=100_000)
def draw(face: Face, character: str) -> Sort | None:
    """The face's glyph, or None where it has none."""
    if character not in face.characters:
        return None
    left, top, right, bottom = map(int, face.font.getbbox(character, anchor="ls"))
    image = Image.new("L", (right - left + 1, bottom - top + 1))
    ImageDraw.Draw(image).text((-left, -top), character, 255, face.font, "ls")
    return trimmed(np.asarray(image), left, top, face.font.getlength(character))


@cache
def load_family(name: str) -> tuple[Family, list[Face]]:
    """A family of the catalogue by its name, or one font by its path."""
    if name not in catalogue():
        face = Face(Path(name))
        if "字" in face.characters:
            return Family("", [name], hanzi=True), [Face(Path(name), hanzi=True)]
        return Family("", [name]), [face]
    family = catalogue()[name]
    if not (paths := family.paths()):
        raise SetupError(f"The font family {name} ({family.package}) is missing", "Run: ipa-yolo setup")
    return family, [Face(path, family.index, family.hanzi, family.mono) for path in paths]
