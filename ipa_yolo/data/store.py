"""Write a dataset to disk, whole or not at all."""

import itertools
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image

from ipa_yolo.data.dataset import DATASET_FORMAT, SPLITS, TILE_WIDTH, Dataset, Entry
from ipa_yolo.data.labels import companion
from ipa_yolo.files import new_folder, read_text
from ipa_yolo.progress import Progress, unseen
from ipa_yolo.reader.load import IMAGE_SUFFIXES
from ipa_yolo.reader.load.images import BROWSER_SUFFIXES

_QUALITY = {"compress_level": 1, "quality": 100, "lossless": True}  # each format takes the key that it knows


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")


def _write_entry(entry: Entry, image: Path, class_index: Mapping[str, int]) -> None:
    image.parent.mkdir(parents=True, exist_ok=True)
    sample = entry.sample
    if entry.original:
        image.write_bytes(entry.original)
    else:
        keys = {key: value for key, value in _QUALITY.items() if key != "quality" or "tif" not in image.suffix.lower()}
        Image.fromarray(sample.image).save(image, None, **keys)
    height, width = sample.image.shape
    boxes = (sample.boxes / (width, height, width, height)).clip(0, 1)
    rows = np.hstack([(boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]).clip(1e-6)]).tolist()
    lines = (
        "{} {:.7f} {:.7f} {:.7f} {:.7f}".format(class_index[name], *row)
        for name, row in zip(sample.symbols, rows, strict=True)
    )
    _write_lines(companion(image, "labels"), lines)
    if np.isfinite(sample.setting).any():
        setting = (sample.setting / (height, height, 1)).tolist()
        _write_lines(companion(image, "setting"), ("{:.6f} {:.6f} {:g}".format(*row) for row in setting))


def _free_name(entry: Entry, taken: set[str]) -> PurePosixPath:
    """Below the split's folder whatever the name says, visible, and with a label file of its own."""
    parts = [re.sub(r'[\0-\x1f<>:"|?*]', "_", part).lstrip(".") for part in re.split(r"[/\\]", entry.name)]
    folders = ("images_" if part == "images" else part for part in parts[:-1] if part)
    name = PurePosixPath(entry.split, *folders, parts[-1] or f"{len(taken):06}")
    stem, suffix = (name.stem, name.suffix) if name.suffix.lower() in IMAGE_SUFFIXES else (name.name, ".png")
    if not entry.original and suffix.lower() not in (*BROWSER_SUFFIXES, ".tif", ".tiff"):
        suffix = ".png"  # we only read the other kinds
    for ending in (f"-{number}" if number > 1 else "" for number in itertools.count(1)):
        if (key := unicodedata.normalize("NFC", f"{name.parent}/{stem}{ending}").casefold()) not in taken:
            break
    taken.add(key)
    return name.with_name(stem + ending + suffix)


def _quoted(name: str) -> str:
    """Bare, some names would turn into numbers or syntax. PyYAML's writer takes seconds for all hanzi."""
    return '"' + "".join(c if c.isprintable() and c not in '"\\' else f"\\U{ord(c):08x}" for c in name) + '"'


def write_description(path: Path, splits: Collection[str], names: Iterable[str]) -> None:
    folders = {split: split for split in SPLITS if split in splits}
    if "test" in folders:
        folders.setdefault("val", "test")
    lines = [
        f"ipa_yolo_format: {DATASET_FORMAT}",
        *(f"{split}: images/{folder}" for split, folder in folders.items()),
        "names:",
    ]
    _write_lines(path, lines + [f"  {index}: {_quoted(name)}" for index, name in enumerate(names)])


def _renumber(labels: Iterable[Path], numbers: Sequence[int]) -> None:
    for path in labels:
        rows = (line.split(" ", 1) for line in read_text(path).splitlines())
        _write_lines(path, [f"{numbers[int(index)]} {box}" for index, box in rows])


def store_dataset(
    folder: Path, entries: Iterable[Entry], names: Sequence[str] = (), beside: Collection[str] = ()
) -> dict[str, int]:
    """Without `names`, the classes are the symbols in sorted order. The folder may hold the files `beside`.

    Returns the number of boxes in each split.
    """
    class_index = {name: index for index, name in enumerate(dict.fromkeys(names))}
    taken, boxes = defaultdict[str, set[str]](set), Counter[str]()
    with new_folder(folder, beside) as partial:
        for entry in entries:
            for symbol in entry.sample.symbols:
                class_index.setdefault(symbol, len(class_index))
            _write_entry(entry, partial / "images" / _free_name(entry, taken[entry.split]), class_index)
            boxes[entry.split] += len(entry.sample.symbols)
        if not names:
            ranks = {name: rank for rank, name in enumerate(sorted(class_index))}
            _renumber(partial.glob("labels/**/*.txt"), [ranks[name] for name in class_index])
            class_index = ranks
        write_description(partial / "data.yaml", boxes, class_index)
    return dict(boxes)


def store_rendered(
    folder: Path, dataset: Dataset, count: int | None, width: int = TILE_WIDTH, progress: Progress = unseen
) -> dict[str, int]:
    """`count` training images and a tenth as many to validate, or as many as the dataset asks for."""
    counts = {"train": count, "val": count and max(1, count // 10)}
    splits = {name: dataset.split(name, width) for name in counts}
    places = [(name, index) for name, split in splits.items() for index in range(counts[name] or len(split))]
    entries = (Entry(name, splits[name][index], f"{index:06}.png") for name, index in progress(places, "images"))
    return store_dataset(folder, entries, dataset.names)
