"""The dataset convention: `data.yaml` with `images/SPLIT` and `labels/SPLIT`, or with text to render."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.config import checked, find_yaml, read_yaml
from ipa_yolo.errors import InputError, UsageError, nearest
from ipa_yolo.files import read_text
from ipa_yolo.reader.inputs import files_in
from ipa_yolo.reader.load import IMAGE_SUFFIXES, load_pages
from ipa_yolo.sample import Sample

if TYPE_CHECKING:  # rendering needs packages that reading does not
    from ipa_yolo.synth.spec import RenderSpec

DATASET_FORMAT = 1
SPLITS = ("train", "val", "test")
TILE_WIDTH = 320


class Split(Protocol):
    def __len__(self) -> int: ...

    def __getitem__(self, index: int) -> Sample: ...


def companion(image: Path, folder: str) -> Path:
    """The text file for an image: its path with the last `images` replaced by `folder`."""
    parts = list(image.with_suffix(".txt").parts)
    if "images" in parts[:-1]:
        parts[len(parts) - 1 - parts[::-1].index("images")] = folder
    elif folder != "labels":
        parts.insert(-1, folder)
    return Path(*parts)


def _read_rows(path: Path, columns: str) -> np.ndarray:
    rows, count = [], len(columns.split())
    for number, line in enumerate(read_text(path).splitlines(), 1):
        try:
            if line.strip():
                rows.append(np.array(line.split(), np.float32).reshape(count))
        except ValueError:
            raise UsageError(f"{path}, line {number}: expected the numbers '{columns}', not '{line}'") from None
    return np.array(rows, np.float32).reshape(-1, count)


class StoredSplit:
    def __init__(self, images: Sequence[Path], names: list[str]) -> None:
        self.images, self.names = images, names

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, index: int) -> Sample:
        path = self.images[index]
        try:
            image = next(load_pages(path)).grey
        except InputError as error:
            raise UsageError(str(error)) from error
        height, width = image.shape
        rows = self._labels(companion(path, "labels"))
        boxes = np.hstack([rows[:, 1:3] - rows[:, 3:] / 2, rows[:, 1:3] + rows[:, 3:] / 2])
        setting = np.full((len(rows), 3), np.nan, np.float32)
        if (setting_path := companion(path, "setting")).exists():
            recorded = _read_rows(setting_path, "baseline size starts_word")
            if len(recorded) != len(rows):
                raise UsageError(f"{setting_path}: {len(recorded)} lines for {len(rows)} boxes", "Delete the file.")
            setting[:] = recorded * (height, height, 1)
        symbols = [self.names[int(row)] for row in rows[:, 0]]
        return Sample(image, (boxes * (width, height, width, height)).astype(np.float32), symbols, setting)

    def _labels(self, path: Path) -> np.ndarray:
        # As in Ultralytics, an image with no label file is background.
        rows = _read_rows(path, "class x y width height") if path.exists() else np.zeros((0, 5), np.float32)
        if (unknown := rows[~np.isin(rows[:, 0], range(len(self.names))), 0]).size:
            raise UsageError(f"{path}: class {unknown[0]:g} is not among the {len(self.names)} names of data.yaml")
        if not ((rows[:, 1:] >= 0) & (rows[:, 1:] <= 1.01)).all() or (rows[:, 3:] == 0).any():
            raise UsageError(f"{path}: a box is empty or outside the image", "Give fractions of the image's size.")
        return rows


class RenderedSplit:
    """Any index gives an image; the length is the number that the dataset asks for."""

    def __init__(self, spec: "RenderSpec", split: str, width: int) -> None:
        from ipa_yolo.synth.renderer import Renderer
        from ipa_yolo.synth.sheets import SheetRenderer

        self.renderer = SheetRenderer(spec, split) if spec.characters else Renderer(spec, split)
        self.width, self.count = width, getattr(spec, split).images

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> Sample:
        return self.renderer.render(index, self.width, self.width // 2)


@dataclass(frozen=True)
class Dataset:
    path: Path
    names: list[str]
    sources: dict[str, list[Path]]  # the folders of each split
    render: "RenderSpec | None" = None

    @property
    def classes(self) -> list[str]:
        """The classes of a detector trained on this dataset."""
        return list(dict.fromkeys(map(alphabet.class_of, self.names)))

    def is_test_split(self, name: str) -> bool:
        return "test" in self.sources and self.sources.get(name) == self.sources["test"]

    def split(self, name: str, tile_width: int = TILE_WIDTH) -> Split:
        if name not in self.sources:
            raise UsageError(f"{self.path}: there is no split '{name}'", nearest(name, self.sources))
        if self.render:
            return RenderedSplit(self.render, name, tile_width)
        source = self.sources[name]
        images = [file for place in source for file in files_in(place, IMAGE_SUFFIXES)]
        if not images:
            raise UsageError(f"{self.path}: the split '{name}' has no images in {', '.join(map(str, source))}")
        if not any(companion(image, "labels").exists() for image in images):
            raise UsageError(f"{self.path}: no label files such as {companion(images[0], 'labels')}")
        return StoredSplit(images, self.names)


def _class_names(names: object, path: Path) -> list[str]:
    if isinstance(names, dict) and names.keys() == set(map(str, range(len(names)))):
        names = [names[str(index)] for index in range(len(names))]
    if not names or not isinstance(names, list) or not all(isinstance(name, str) and name for name in names):
        raise UsageError(f"{path}: 'names' must list the classes, numbered from 0", "Put each name in quotes.")
    return [unicodedata.normalize("NFC", name) for name in names]


def open_dataset(location: str | Path) -> Dataset:
    """Open a data.yaml, the folder that holds one, or a packaged dataset by its name."""
    inside = Path(location) / "data.yaml"
    path = find_yaml(inside if inside.is_file() else location, "datasets")
    values = read_yaml(path, as_text=True)
    if str(values.get("ipa_yolo_format", DATASET_FORMAT)) != str(DATASET_FORMAT):
        raise UsageError(f"{path}: written by a newer ipa-yolo", "Upgrade to open it.")
    if "render" in values:
        from ipa_yolo.synth.catalogue import catalogue
        from ipa_yolo.synth.sheets import character_shares
        from ipa_yolo.synth.spec import RenderSpec

        spec = checked(RenderSpec, values["render"], f"{path}: render")
        for fonts in (spec.train.fonts, spec.val.fonts):
            fonts[:] = [font if font in catalogue() else str(path.parent / font) for font in fonts]
        names = list(character_shares(spec)) if spec.characters else spec.alphabet
        return Dataset(path, names, {"train": [], "val": []}, spec)
    root = path.parent / str(values.get("path", "")).replace("\\", "/")
    listed = {split: values[split] for split in SPLITS if values.get(split)}
    if not listed:
        raise UsageError(f"{path}: expected 'train' and 'val' folders, or a 'render' section")
    sources = {
        split: [root / str(place).replace("\\", "/") for place in (places if isinstance(places, list) else [places])]
        for split, places in listed.items()
    }
    return Dataset(path, _class_names(values.get("names"), path), sources)
