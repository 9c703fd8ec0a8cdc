"""Work on all the cores that the process may use."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def running_ahead(items: Iterable[T], count: int) -> Iterator[T]:
    """The same items, each fetched that many places before it is given out."""
    ahead: deque[T] = deque()
    for item in items:
        ahead.append(item)
        if len(ahead) > count:
            yield ahead.popleft()
    yield from ahead


def usable_threads() -> int:
    """More would only wait for the interpreter."""
    return min(usable_cores(), 8)


def in_parallel(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """In order, and started only a few items ahead of their use, so that memory stays flat."""
    with ThreadPoolExecutor(usable_threads()) as pool:
        for future in running_ahead((pool.submit(work, item) for item in items), 2 * usable_threads()):
            yield future.result()
