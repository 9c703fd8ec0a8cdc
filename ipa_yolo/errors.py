"""The errors that a user can mend. Each carries its remedy and exit status."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class IpaYoloError(Exception):
    exit_status = 1

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause}. {remedy}" if remedy else cause)


class InputError(IpaYoloError):
    """One input cannot be read; the others still can."""


class SetupError(IpaYoloError):
    """A font, word list or program is missing."""


class UsageError(IpaYoloError):
    """An option, recipe, dataset or model is wrong, so nothing can be done."""

    exit_status = 2


@contextmanager
def indispensable() -> Iterator[None]:
    """Around inputs without which the work cannot go on."""
    try:
        yield
    except InputError as error:
        raise UsageError(str(error)) from error


def check_version(path: object, version: int, newest: int) -> None:
    if version > newest:
        raise UsageError(f"{path}: written by a newer ipa-yolo", "Upgrade to open it.")


def nearest(wrong: object, choices: Iterable[str]) -> str:
    """A remedy that names the closest of the valid choices."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(str(wrong).lower(), by_lower_case, n=1, cutoff=0)
    return f"Did you mean '{by_lower_case[matches[0]]}'?" if matches else ""
