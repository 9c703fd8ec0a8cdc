"""Pictures of single glyphs in a folder for each class: CLASS/*.png, or SPLIT/CLASS/*.png."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path

from ipa_yolo.data.importers.loose import Glyph, split_of
from ipa_yolo.errors import InputError, UsageError
from ipa_yolo.reader.inputs import files_in
from ipa_yolo.reader.load import IMAGE_SUFFIXES, load_pages


def _glyphs(file: Path, source: Path) -> Iterator[Glyph]:
    folders, split = file.relative_to(source).parts[:-1], split_of(file, source)
    if len(folders) != 1 + bool(split):
        raise UsageError(f"{file}: not in the folder of a class", "Lay the images out as CLASS/ or SPLIT/CLASS/.")
    try:
        yield from (Glyph(page.grey, unicodedata.normalize("NFC", folders[-1]), split) for page in load_pages(file))
    except InputError as error:
        raise UsageError(str(error)) from error


def class_folders(source: Path) -> Iterator[Glyph] | None:
    files = files_in(source, IMAGE_SUFFIXES) if source.is_dir() else []
    return (glyph for file in files for glyph in _glyphs(file, source)) if files else None
