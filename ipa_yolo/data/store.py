"""Write a dataset to disk, whole or not at all."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from ipa_yolo.data.dataset import companion
from ipa_yolo.errors import UsageError
from ipa_yolo.sample import Sample


def _write_rows(path: Path, rows: np.ndarray, formats: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, rows, formats)


def _write_sample(sample: Sample, image: Path, class_index: Mapping[str, int]) -> None:
    image.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(sample.image).save(image, compress_level=1)
    height, width = sample.image.shape
    boxes = (sample.boxes / (width, height, width, height)).clip(0, 1)
    classes = [class_index[symbol] for symbol in sample.symbols]
    rows = np.column_stack([classes, (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]])
    _write_rows(companion(image, "labels"), rows, "%d %.7f %.7f %.7f %.7f")
    if np.isfinite(sample.setting).any():
        _write_rows(companion(image, "setting"), sample.setting / (height, height, 1), "%.6f %.6f %g")


def store_dataset(folder: Path, splits: Mapping[str, Iterable[Sample]], names: Sequence[str] = ()) -> dict[str, int]:
    """Symbols that are not in `names` follow them as they come. Returns the number of boxes in each split."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is in use", "Name a new or empty folder.")
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    class_index, counts = {name: index for index, name in enumerate(names)}, dict.fromkeys(splits, 0)
    with TemporaryDirectory(prefix=".ipa-yolo-", dir=folder.parent) as scratch:
        partial = Path(scratch, "dataset")
        for split, samples in splits.items():
            for index, sample in enumerate(samples):
                for symbol in sample.symbols:
                    class_index.setdefault(symbol, len(class_index))
                _write_sample(sample, partial / "images" / split / f"{index:06}.png", class_index)
                counts[split] += len(sample.symbols)
        # Quoted as in JSON, which is valid YAML: bare, some names would turn into numbers or syntax.
        lines = [f"{split}: images/{split}" for split in splits] + ["names:"]
        lines += [f"  {index}: {json.dumps(name, ensure_ascii=False)}" for name, index in class_index.items()]
        (partial / "data.yaml").write_text("\n".join(lines) + "\n", encoding="utf-8")
        if not folder.exists():
            partial.rename(folder)
        else:  # it may be someone's current folder, so it stays; data.yaml comes last
            for part in sorted(partial.iterdir(), reverse=True):
                part.rename(folder / part.name)
    return counts
