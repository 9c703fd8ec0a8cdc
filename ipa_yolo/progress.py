"""How long jobs tell their caller what is going on."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Protocol

_NAMED = 10


class Progress(Protocol):
    def __call__[T](self, items: Iterable[T], unit: str) -> Iterable[T]: ...


def unseen[T](items: Iterable[T], unit: str) -> Iterable[T]:
    return items


class LeftOut(defaultdict[str, list[str]]):
    """The places where something was left out, by what it was."""

    def __init__(self) -> None:
        super().__init__(list)

    def add(self, kind: str, place: str, count: int = 1) -> None:
        if count:
            self[kind] += [place] * count

    def lines(self) -> list[str]:
        lines = []
        for kind, places in self.items():
            named = list(dict.fromkeys(places))
            more = f" and {len(named) - _NAMED} more" * (len(named) > _NAMED)
            lines.append(f"Left out {kind} ({len(places)}): {', '.join(named[:_NAMED])}{more}.")
        return lines
