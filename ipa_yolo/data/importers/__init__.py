"""Bring other people's data into the dataset convention, one importer a file."""

from collections.abc import Callable, Iterator
from pathlib import Path

from ipa_yolo.data.importers.class_folders import class_folders
from ipa_yolo.data.importers.gnt import gnt_files
from ipa_yolo.data.importers.loose import Glyph, sheets
from ipa_yolo.data.importers.mnist import mnist_files
from ipa_yolo.data.store import store_dataset
from ipa_yolo.errors import UsageError

# Each gives None for a source that is not of its kind.
_IMPORTERS: tuple[Callable[[Path], Iterator[Glyph] | None], ...] = (mnist_files, gnt_files, class_folders)


def import_dataset(source: Path, folder: Path) -> dict[str, int]:
    """Returns the number of boxes in each split."""
    if not source.exists():
        raise UsageError(f"{source}: no such file or folder")
    for importer in _IMPORTERS:
        if (glyphs := importer(source)) is not None:
            return store_dataset(folder, sheets(glyphs))
    raise UsageError(f"{source}: holds no MNIST idx files, CASIA .gnt files or class folders of images")
