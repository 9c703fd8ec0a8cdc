"""The `render` section of a data.yaml, which describes text to draw."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, field_validator

from ipa_yolo import alphabet
from ipa_yolo.config import Section, one_of
from ipa_yolo.synth.catalogue import FONT_SUFFIXES, catalogue
from ipa_yolo.synth.text import GENRES


class SplitSpec(Section):
    fonts: list[str] = Field(min_length=1)
    images: PositiveInt

    @field_validator("fonts")
    @classmethod
    def _known_fonts(cls, fonts: list[str]) -> list[str]:
        return [font if font.lower().endswith(FONT_SUFFIXES) else one_of(font, catalogue()) for font in fonts]


class RenderSpec(Section):
    train: SplitSpec
    val: SplitSpec
    seed: NonNegativeInt = 0
    wear: Annotated[float, Field(ge=0, le=1.5)] = 1.0
    text: dict[str, NonNegativeFloat] = dict.fromkeys(GENRES, 1.0)
    alphabet: list[str] = Field(list(alphabet.SYMBOLS), min_length=1)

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
