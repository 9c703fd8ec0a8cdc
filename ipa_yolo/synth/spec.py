"""The `render` section of a data.yaml, which describes text to draw."""

from difflib import get_close_matches
from typing import Annotated

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, field_validator

from ipa_yolo import alphabet
from ipa_yolo.config import Section, one_of
from ipa_yolo.synth.catalogue import FONT_SUFFIXES, catalogue
from ipa_yolo.synth.characters import SETS
from ipa_yolo.synth.text import GENRES

Wear = Annotated[float, Field(ge=0, le=1.5)]


def known_font(font: str) -> str:
    return font if font.lower().endswith(FONT_SUFFIXES) else one_of(font, catalogue())


class SplitSpec(Section):
    fonts: list[str] = Field(min_length=1)
    images: PositiveInt
    wear: Wear | None = None

    @field_validator("fonts")
    @classmethod
    def _known_fonts(cls, fonts: list[str]) -> list[str]:
        return list(map(known_font, fonts))


class RenderSpec(Section):
    train: SplitSpec
    val: SplitSpec
    seed: NonNegativeInt = 0
    wear: Wear = 1.0
    text: dict[str, NonNegativeFloat] = dict.fromkeys(GENRES, 1.0)
    alphabet: list[str] = Field(list(alphabet.SYMBOLS), min_length=1)
    characters: dict[str, PositiveFloat] = Field({})  # with these, sheets of single characters replace text
    cells: bool = False  # a fixed set of table cells replaces text

    def wear_of(self, split: str) -> float:
        own = getattr(self, split).wear
        return self.wear if own is None else own

    @field_validator("characters")
    @classmethod
    def _known_sets(cls, characters: dict[str, float]) -> dict[str, float]:
        for name in characters:
            if get_close_matches(name, SETS, cutoff=0.75):  # a misspelt name, not letters to draw
                one_of(name, SETS, "set")
        return characters

    @field_validator("text")
    @classmethod
    def _known_genres(cls, text: dict[str, float]) -> dict[str, float]:
        if not any(text.values()):
            raise ValueError("at least one kind of text needs a share above 0")
        return {one_of(genre, GENRES): share for genre, share in text.items()}

    @field_validator("alphabet")
    @classmethod
    def _known_symbols(cls, symbols: list[str]) -> list[str]:
        return list(dict.fromkeys(one_of(symbol, alphabet.SYMBOLS) for symbol in symbols))
