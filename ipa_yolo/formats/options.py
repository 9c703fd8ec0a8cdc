"""What the writers are given, and what some of them give back."""

from collections.abc import Iterable
from typing import NamedTuple


class Options(NamedTuple):
    long: bool = False  # tables as one row for each character, place and reading
    profile: str = "printed"  # the spelling of pronunciations in entries and in the long form


class Folder(NamedTuple):
    files: Iterable[tuple[str, bytes]]  # names and contents
