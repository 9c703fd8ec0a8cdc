"""What a user can choose about the output."""

from typing import NamedTuple

DOUBTFUL = 0.6  # a glyph with less confidence is marked for the proofreader


class Options(NamedTuple):
    long: bool = False  # tables as one row for each character, place and reading
    profile: str = "printed"  # the spelling of pronunciations in entries and in the long form
