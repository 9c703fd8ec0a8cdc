"""Read pages in other threads or processes, each of which loads the models once."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol

import cv2

from ipa_yolo.batch.packing import packed
from ipa_yolo.errors import InputError, IpaYoloError, UsageError
from ipa_yolo.reader.load import PageFile
from ipa_yolo.reader.network import Networks
from ipa_yolo.reader.reader import Reader
from ipa_yolo.reader.threads import process_context, usable_cores, usable_threads

_own = threading.local()
_LOADING = threading.Lock()


class Task(NamedTuple):
    path: Path
    digest: str
    number: int

    def crashed(self) -> InputError:
        return InputError(f"{self.path}: page {self.number} ended its worker: it is damaged, or memory ran out")


class Setup(NamedTuple):
    """What a worker needs in order to read as the job's own process would."""

    models: tuple[str, ...]
    digest: str
    threads: int = 1


class Workers(Protocol):
    @property
    def count(self) -> int: ...

    def start(self, task: Task) -> Callable[[], bytes]:
        """Returns what waits for the packed page."""

    def close(self) -> None: ...


def _packed_page(reader: Reader, task: Task) -> bytes:
    """The file stays open for the next page, as a long one takes a while to open."""
    if getattr(_own, "key", None) != task[:2]:
        file = PageFile(task.path)
        if hasattr(_own, "file"):
            _own.file.close()
        _own.file, _own.key = file, task[:2]
    try:
        return packed(reader.read_page(_own.file.page(task.number)))
    except IpaYoloError:
        raise
    except Exception as error:  # one page must not end a shelf of books
        raise InputError(f"{task.path}: page {task.number} cannot be read ({error!r})") from error


@lru_cache(2)
def reader_for(models: tuple[str, ...], threads: int) -> Reader:
    return Reader(Networks(models, threads))


def read_elsewhere(setup: Setup, task: Task) -> bytes:
    cv2.setNumThreads(setup.threads)
    with _LOADING:
        reader = reader_for(setup.models, setup.threads)
    if reader.networks.digest != setup.digest:
        raise UsageError("A worker has other models than this machine", "Install the same release everywhere.")
    return _packed_page(reader, task)


class Threads:
    def __init__(self, reader: Reader) -> None:
        self.reader, self.count, self.pool = reader, usable_threads(), ThreadPoolExecutor(usable_threads())

    def start(self, task: Task) -> Callable[[], bytes]:
        return self.pool.submit(_packed_page, self.reader, task).result

    def close(self) -> None:
        self.pool.shutdown(cancel_futures=True)


def _end_with_parent() -> None:
    def watch() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _pool(count: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(count, process_context(), _end_with_parent)


class Processes:
    """Unlike threads, these wait neither for the interpreter nor for PDFium."""

    def __init__(self, setup: Setup, pages: int) -> None:
        self.count = min(usable_cores(), pages, 61)  # the most that Windows allows
        self.setup = setup._replace(threads=usable_cores() // self.count)
        reader_for(setup.models, 1)  # a model that cannot read is refused here, and forked workers inherit it
        self.pool = _pool(self.count)

    def _alone(self, task: Task) -> bytes:
        with _pool(1) as pool:
            try:
                return pool.submit(read_elsewhere, self.setup, task).result()
            except BrokenProcessPool:
                raise task.crashed() from None

    def start(self, task: Task) -> Callable[[], bytes]:
        try:
            future = self.pool.submit(read_elsewhere, self.setup, task)
        except BrokenProcessPool:
            self.pool = _pool(self.count)
            return self.start(task)
        # A worker's end breaks all pages under way, and only one of them can be to blame.
        return lambda: self._alone(task) if isinstance(future.exception(), BrokenProcessPool) else future.result()

    def close(self) -> None:
        self.pool.shutdown(cancel_futures=True)
