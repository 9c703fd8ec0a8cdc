"""Bring other people's data into the dataset convention, one importer a file."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ipa_yolo.data.dataset import Entry
from ipa_yolo.data.importers.class_folders import class_folders
from ipa_yolo.data.importers.coco import coco_files
from ipa_yolo.data.importers.gnt import gnt_files
from ipa_yolo.data.importers.hand import hand_files
from ipa_yolo.data.importers.label_studio import label_studio_export
from ipa_yolo.data.importers.mnist import mnist_files
from ipa_yolo.data.importers.pages import transcribed_files
from ipa_yolo.data.importers.pdf import born_digital_files
from ipa_yolo.data.importers.source import Source
from ipa_yolo.data.importers.yolo import yolo_folder
from ipa_yolo.data.store import store_dataset
from ipa_yolo.errors import UsageError

# Each gives None for a source that is not of its kind.
_IMPORTERS = (
    *(mnist_files, gnt_files, yolo_folder, transcribed_files),
    *(coco_files, label_studio_export, born_digital_files, hand_files, class_folders),
)


def _not_empty(entries: Iterable[Entry], source: Source) -> Iterator[Entry]:
    boxes = 0
    for entry in source.progress(entries, "images"):
        boxes += len(entry.sample.symbols)
        yield entry
    if not boxes:
        raise UsageError(f"{source.path}: there are no boxes to import", " ".join(source.notes))


def import_dataset(source: Source, folder: Path) -> dict[str, int]:
    """Returns the number of boxes in each split. What was left out is then in the source's notes."""
    if not source.path.exists():
        raise UsageError(f"{source.path}: no such file or folder")
    for importer in _IMPORTERS:
        if (entries := importer(source)) is not None:
            return store_dataset(folder, _not_empty(entries, source), source.names)
    raise UsageError(f"{source.path}: not of a kind that can be imported", "See: ipa-yolo data import --help")
