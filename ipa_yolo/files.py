"""Read text files, and write files so that they appear whole or not at all."""

import hashlib
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson

from ipa_yolo.errors import UsageError

MAX_TEXT, MAX_JSON = 50_000_000, 1_000_000_000  # bytes


def read_text(path: Path, limit: int = MAX_TEXT) -> str:
    try:
        if path.stat().st_size > limit:
            raise UsageError(f"{path}: larger than the {limit // 10**6:,} MB that such a file may have")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError(f"{path}: not UTF-8 text", "Save it as UTF-8.") from error
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def key_of(*things: object) -> str:
    """A short name for plain values, fit for a file or an address."""
    return hashlib.sha256(repr(things).encode()).hexdigest()[:20]


def move_into_place(source: Path, target: Path) -> None:
    """A folder joins one that is there, in which a user may keep more."""
    if source.is_dir() and target.is_dir():
        for file in source.iterdir():
            file.replace(target / file.name)
    else:
        source.replace(target)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which becomes `path` if the block succeeds."""
    partial = path.with_name(f".ipa-yolo-{os.getpid()}-{id(path)}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def check_unused(folder: Path, but: Collection[str] = ()) -> None:
    if folder.exists() and (not folder.is_dir() or any(path.name not in but for path in folder.iterdir())):
        raise UsageError(f"{folder} is in use", "Name a new or empty folder.")


@contextmanager
def new_folder(folder: Path, beside: Collection[str] = ()) -> Iterator[Path]:
    """Yield a folder to fill, whose contents become those of `folder` if the block succeeds."""
    check_unused(folder, beside)
    folder = folder.resolve()
    # Missing parents are made last, so that a failure leaves none behind.
    with TemporaryDirectory(prefix=".ipa-yolo-", dir=next(filter(Path.exists, (folder, *folder.parents)))) as scratch:
        (partial := Path(scratch, "partial")).mkdir()
        yield partial
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            partial.rename(folder)
        else:  # it may be someone's current folder, so it stays; files that describe it come last
            for part in sorted(partial.iterdir(), key=Path.is_file):
                part.rename(folder / part.name)


def read_json(path: Path) -> Any:
    try:
        return orjson.loads(read_text(path, MAX_JSON))
    except ValueError as error:  # also for half a surrogate pair, and for more than 1,024 levels
        raise UsageError(f"{path}: not valid JSON ({error})") from error
