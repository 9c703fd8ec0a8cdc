"""Gather what is linked, directly or through others."""

from collections import defaultdict
from collections.abc import Hashable, Iterable


def connected_groups[T: Hashable](pairs: Iterable[tuple[T, T]]) -> list[list[T]]:
    """Groups and their members come in the order in which they first appear."""
    leaders: dict[T, T] = {}

    def leader(member: T) -> T:
        while leaders.setdefault(member, member) != member:
            leaders[member] = leaders[leaders[member]]
            member = leaders[member]
        return member

    for first, second in pairs:
        one, other = leader(first), leader(second)
        leaders[other] = one
    groups = defaultdict(list)
    for member in list(leaders):
        groups[leader(member)].append(member)
    return list(groups.values())
