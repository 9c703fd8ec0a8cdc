"""Clocks, memory and peers, for the other scripts."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median
from threading import Event, Thread
from time import perf_counter
from typing import NamedTuple

import psutil

from ipa_yolo.reader.threads import usable_cores

COMMAND = Path(sys.executable).with_name("ipa-yolo")
_RAPID = """
import sys, time, cv2
from rapidocr_onnxruntime import RapidOCR
(engine := RapidOCR())(sys.argv[1])
start = time.perf_counter()
for page in sys.argv[1:]:
    engine(cv2.imread(page))
print(time.perf_counter() - start)
"""


class Run(NamedTuple):
    seconds: float
    megabytes: list[float]  # resident, summed over its processes, five times a second


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return median(times)


def _watch(process: psutil.Process, ended: Event, megabytes: list[float]) -> None:
    while not ended.wait(0.2):
        with suppress(psutil.Error):
            megabytes.append(sum(own.memory_info().rss for own in (process, *process.children(True))) / 1e6)


def run(*command: object) -> Run:
    start, megabytes, ended = perf_counter(), [], Event()
    with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        Thread(target=_watch, args=(process, ended, megabytes)).start()
        messages = process.communicate()[1]
        ended.set()
    if process.returncode:
        raise RuntimeError(messages.decode()[-2000:])
    return Run(perf_counter() - start, megabytes)


def tesseract(pages: Sequence[tuple[Path, str]], repeats: int = 1) -> float:
    """One single-threaded process a core, each page with its one language."""
    call = partial(subprocess.run, check=True, capture_output=True, env=os.environ | {"OMP_THREAD_LIMIT": "1"})
    with ThreadPoolExecutor(usable_cores()) as pool:
        commands = [["tesseract", page, "-", "-l", language] for page, language in pages]
        return seconds(lambda: list(pool.map(call, commands)), repeats)


def rapidocr(python: Path, pages: Sequence[Path]) -> float:
    """With its models loaded and warm."""
    return float(subprocess.check_output([python, "-c", _RAPID, *pages]))
