"""Messages go to standard error, results to standard output."""

import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import typer


def say(message: object) -> None:
    if sys.stderr.isatty() and "tqdm" in sys.modules:
        sys.modules["tqdm"].tqdm.write(str(message), sys.stderr)  # above a bar, not through it
    else:
        typer.echo(message, err=True)


def _bar[T](items: Iterable[T] | None, total: int | None, unit: str) -> Any:
    """Shown once a job has taken a second; in a log, only now and then."""
    from tqdm import tqdm

    delay, interval = (1, 0.2) if sys.stderr.isatty() else (5, 5)
    return tqdm(items, total=total, unit=f" {unit}", delay=delay, mininterval=interval, smoothing=0.02)


def progress[T](items: Iterable[T], unit: str) -> Iterable[T]:
    return _bar(items, None, unit)


def counter(total: int, unit: str) -> Any:
    return _bar(None, total, unit)


@contextmanager
def until_stopped() -> Iterator[None]:
    """For a server, Ctrl-C or a request to end is no failure. A shell starts background jobs deaf to the first."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield


def report_dataset(folder: Path, boxes: dict[str, int]) -> None:
    say(f"Wrote {folder / 'data.yaml'}: " + ", ".join(f"{count} boxes in {split}" for split, count in boxes.items()))


def emit(result: str | bytes) -> None:
    """Always in UTF-8, because a console's own encoding seldom has IPA."""
    sys.stdout.buffer.write(result if isinstance(result, bytes) else (result + "\n").encode(errors="backslashreplace"))
    sys.stdout.buffer.flush()
