"""Work on all the cores that the process may use."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any


def usable_cores() -> int:
    return os.process_cpu_count() or 1


def process_context() -> Any:
    """Forking on Linux: only a forked worker starts without importing everything, and the user's script, again."""
    return multiprocessing.get_context("fork" if sys.platform == "linux" else None)


def usable_threads() -> int:
    """More would only wait for the interpreter."""
    return min(usable_cores(), 8)


def in_parallel[T, R](work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """In order, and started only a few items ahead of their use, so that memory stays flat."""
    with ThreadPoolExecutor(usable_threads()) as pool:
        yield from pool.map(work, items, buffersize=2 * usable_threads())
