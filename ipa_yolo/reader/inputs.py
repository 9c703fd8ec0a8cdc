"""Turn the files and folders that a user names into files to read, each with a name for its output."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, count
from pathlib import Path

from ipa_yolo.reader.load import PAGE_SUFFIXES


def _natural_order(path: Path) -> list[str | int]:
    """p2 before p10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]+)", str(path)))]


def files_in(folder: Path, suffixes: Sequence[str] = PAGE_SUFFIXES) -> list[Path]:
    """The files with these suffixes in a folder and those below it, leaving out what is hidden."""
    found = (file for file in folder.rglob("*") if file.suffix.lower() in suffixes and not file.is_dir())
    visible = (file for file in found if not any(part.startswith(".") for part in file.relative_to(folder).parts))
    return sorted(visible, key=_natural_order)


def expand(inputs: Iterable[Path], but: Path | None = None) -> list[Path]:
    """Each file once. A folder without pages stays in the list, so that reading it reports the fact.

    `but` is the folder for the outputs: where it lies below an input, its PDFs are no pages to read.
    """
    files: dict[str, Path] = {}
    for path in inputs:
        found = files_in(path) if path.is_dir() else []
        if but and found and path.resolve() in but.resolve().parents:
            found = [file for file in found if but.resolve() not in file.resolve().parents]
        for file in found or [path]:
            files.setdefault(os.path.abspath(file), file)
    return list(files.values())


def _key(name: str | Path) -> str:
    """Names that some file systems take for the same."""
    return unicodedata.normalize("NFC", str(name)).casefold()


def output_stems(files: Sequence[Path], folder: Path, suffixes: Sequence[str]) -> list[str]:
    """Each file's stem; where that would clash, its whole name, and then that name with a number."""
    stems = Counter(_key(file.stem) for file in files)
    taken = {_key(os.path.realpath(file)) for file in files}
    folder, chosen = Path(os.path.realpath(folder)), [""] * len(files)
    # Files with a stem of their own choose first, so that no other takes it from them.
    for index, file in sorted(enumerate(files), key=lambda item: stems[_key(item[1].stem)] > 1):
        own = [file.stem] if stems[_key(file.stem)] == 1 else []
        for stem in chain(own, [file.name], (f"{file.name}-{number}" for number in count(2))):
            outputs = {_key(folder / (stem + suffix)) for suffix in suffixes}
            if not outputs & taken:
                taken |= outputs
                chosen[index] = stem
                break
    return chosen
