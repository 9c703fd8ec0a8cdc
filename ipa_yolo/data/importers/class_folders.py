"""Pictures of single glyphs in a folder for each class: CLASS/*.png, or SPLIT/CLASS/*.png."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path

from ipa_yolo.data.dataset import Entry
from ipa_yolo.data.importers.loose import Glyph, sheets
from ipa_yolo.data.importers.source import Source
from ipa_yolo.errors import UsageError, indispensable
from ipa_yolo.reader.inputs import files_in
from ipa_yolo.reader.load import IMAGE_SUFFIXES, load_pages


def _glyphs(file: Path, source: Source) -> Iterator[Glyph]:
    folders, split = file.relative_to(source.path).parts[:-1], source.split_of(file)
    if len(folders) != 1 + bool(split):
        raise UsageError(f"{file}: not in the folder of a class", "Lay the images out as CLASS/ or SPLIT/CLASS/.")
    with indispensable():
        yield from (Glyph(page.grey, unicodedata.normalize("NFC", folders[-1]), split) for page in load_pages(file))


def class_folders(source: Source) -> Iterator[Entry] | None:
    files = files_in(source.path, IMAGE_SUFFIXES) if source.path.is_dir() else []
    return sheets(glyph for file in files for glyph in _glyphs(file, source)) if files else None
