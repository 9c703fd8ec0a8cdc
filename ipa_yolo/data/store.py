"""Write a dataset to disk, whole or not at all."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from ipa_yolo.data.dataset import DATASET_FORMAT, SPLITS, companion
from ipa_yolo.errors import UsageError
from ipa_yolo.files import read_text
from ipa_yolo.sample import Sample


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")


def _write_sample(sample: Sample, image: Path, class_index: Mapping[str, int]) -> None:
    image.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(sample.image).save(image, compress_level=1)
    height, width = sample.image.shape
    boxes = (sample.boxes / (width, height, width, height)).clip(0, 1)
    rows = np.hstack([(boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]]).tolist()
    lines = (
        "{} {:.7f} {:.7f} {:.7f} {:.7f}".format(class_index[name], *row)
        for name, row in zip(sample.symbols, rows, strict=True)
    )
    _write_lines(companion(image, "labels"), lines)
    if np.isfinite(sample.setting).any():
        setting = (sample.setting / (height, height, 1)).tolist()
        _write_lines(companion(image, "setting"), ("{:.6f} {:.6f} {:g}".format(*row) for row in setting))


def _write_description(path: Path, splits: Collection[str], names: Iterable[str]) -> None:
    folders = {split: split for split in SPLITS if split in splits}
    if "test" in folders:
        folders.setdefault("val", "test")
    lines = [
        f"ipa_yolo_format: {DATASET_FORMAT}",
        *(f"{split}: images/{folder}" for split, folder in folders.items()),
        "names:",
    ]
    # Quoted as in JSON, which is valid YAML: bare, some names would turn into numbers or syntax.
    _write_lines(path, lines + [f"  {i}: {json.dumps(name, ensure_ascii=False)}" for i, name in enumerate(names)])


def _renumber(labels: Iterable[Path], numbers: Sequence[int]) -> None:
    for path in labels:
        rows = (line.split(" ", 1) for line in read_text(path).splitlines())
        _write_lines(path, [f"{numbers[int(index)]} {box}" for index, box in rows])


def store_dataset(folder: Path, samples: Iterable[tuple[str, Sample]], names: Sequence[str] = ()) -> dict[str, int]:
    """Each sample comes with its split. Without `names`, the classes are the symbols in sorted order.

    Returns the number of boxes in each split.
    """
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is in use", "Name a new or empty folder.")
    folder = folder.resolve()
    class_index, images, boxes = {name: index for index, name in enumerate(names)}, Counter[str](), Counter[str]()
    # Missing parents are made last, so that a failure leaves none behind.
    with TemporaryDirectory(prefix=".ipa-yolo-", dir=next(filter(Path.exists, (folder, *folder.parents)))) as scratch:
        partial = Path(scratch, "dataset")
        for split, sample in samples:
            for symbol in sample.symbols:
                class_index.setdefault(symbol, len(class_index))
            _write_sample(sample, partial / "images" / split / f"{images[split]:06}.png", class_index)
            images[split] += 1
            boxes[split] += len(sample.symbols)
        if not names:
            ranks = {name: rank for rank, name in enumerate(sorted(class_index))}
            _renumber(partial.glob("labels/*/*.txt"), [ranks[name] for name in class_index])
            class_index = ranks
        _write_description(partial / "data.yaml", images, class_index)
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            partial.rename(folder)
        else:  # it may be someone's current folder, so it stays; data.yaml comes last
            for part in sorted(partial.iterdir(), reverse=True):
                part.rename(folder / part.name)
    return dict(boxes)
