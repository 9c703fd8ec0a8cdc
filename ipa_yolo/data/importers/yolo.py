"""YOLO folders: with a data.yaml, as Roboflow writes them, or with a classes.txt."""

import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ipa_yolo.data.dataset import Dataset, Entry, open_dataset
from ipa_yolo.data.importers.source import Source
from ipa_yolo.errors import UsageError
from ipa_yolo.files import read_text


def yolo_folder(source: Source) -> Iterator[Entry] | None:
    classes = source.path / "classes.txt"
    if source.path.suffix.lower() in (".yaml", ".yml") or (source.path / "data.yaml").is_file():
        dataset = open_dataset(source.path)
    elif classes.is_file():
        names = [unicodedata.normalize("NFC", line.strip()) for line in read_text(classes).strip().splitlines()]
        dataset = Dataset(classes, names, {"train": [source.path / "images"]})
    else:
        return None
    if dataset.render:
        raise UsageError(f"{dataset.path}: describes text to draw", "Use: ipa-yolo data synth")
    # Roboflow lists all three splits, also those that it does not write.
    present = {split: places for split, places in dataset.sources.items() if any(map(Path.exists, places))}
    for split in sorted(dataset.sources.keys() - present.keys()):
        source.left_out.add("splits with no folder", split)
    source.names = dataset.names
    dataset = replace(dataset, sources=present)
    return map(dataset.entry, dataset.files())
