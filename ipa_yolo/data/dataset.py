"""The dataset convention: `data.yaml` with `images/SPLIT` and `labels/SPLIT`, or with text to render."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.config import checked, find_yaml, read_yaml
from ipa_yolo.data.labels import companion, read_boxes, read_setting
from ipa_yolo.errors import UsageError, check_version, indispensable, nearest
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


class Entry(NamedTuple):
    """A sample with its place in a dataset."""

    split: str
    sample: Sample
    name: str = ""  # of its image, below the folder of the split
    original: bytes | None = None  # the image file, where the sample shows all of it unchanged


class ImageFile(NamedTuple):
    split: str
    name: str
    path: Path


def page_name(file: str, number: int | None) -> str:
    """The name in a dataset for a page of a file; `number` is None where it has only one."""
    return file.rsplit(".", 1)[0] + (f"-{number:04}" if number else "") + ".png"


def load_image(path: Path) -> np.ndarray:
    """For work that cannot go on without it."""
    with indispensable():
        return next(load_pages(path)).grey


class StoredSplit:
    def __init__(self, images: Sequence[Path], names: list[str]) -> None:
        self.images, self.names = images, names

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, index: int) -> Sample:
        path = self.images[index]
        height, width = (image := load_image(path)).shape
        rows = np.reshape(list(read_boxes(companion(path, "labels"), len(self.names)).values()), (-1, 5))
        boxes = rows[:, 1:] * (width, height, width, height)
        setting = read_setting(companion(path, "setting"), len(rows)) * (height, height, 1)
        symbols = [self.names[int(row)] for row in rows[:, 0]]
        return Sample(image, boxes.astype(np.float32), symbols, setting.astype(np.float32))


class RenderedSplit:
    """Any index gives an image; the length is the number that the dataset asks for."""

    def __init__(self, spec: RenderSpec, split: str, width: int) -> None:
        from ipa_yolo.synth.cells import CellRenderer
        from ipa_yolo.synth.renderer import Renderer
        from ipa_yolo.synth.sheets import SheetRenderer

        self.renderer = (SheetRenderer if spec.characters else CellRenderer if spec.cells else Renderer)(spec, split)
        self.width, self.count, self.is_endless = width, getattr(spec, split).images, not spec.cells

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> Sample:
        return self.renderer.render(index, self.width, self.width // 2)


@dataclass(frozen=True)
class Dataset:
    path: Path
    names: list[str]
    sources: dict[str, list[Path]]  # the folders of each split
    render: RenderSpec | None = None

    @property
    def classes(self) -> list[str]:
        """The classes of a detector trained on this dataset."""
        return list(dict.fromkeys(map(alphabet.class_of, self.names)))

    @property
    def usual_split(self) -> str:
        """The one to measure on."""
        return next(split for split in ("val", "test", "train") if split in self.sources)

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

    def files(self, must_exist: bool = True) -> list[ImageFile]:
        """Each image once. One that val shares with another split belongs to that."""
        if self.render:
            raise UsageError(f"{self.path}: describes text to draw", "Put it on disk with: ipa-yolo data synth")
        files: dict[Path, ImageFile] = {}
        for split in sorted(self.sources, key="val".__eq__):
            if must_exist:
                self.split(split)
            for place in self.sources[split]:
                for path in files_in(place, IMAGE_SUFFIXES):
                    files.setdefault(path, ImageFile(split, path.relative_to(place).as_posix(), path))
        return sorted(files.values(), key=lambda file: SPLITS.index(file.split))

    def entry(self, file: ImageFile) -> Entry:
        return Entry(file.split, StoredSplit([file.path], self.names)[0], file.name, file.path.read_bytes())

    def entries(self) -> Iterator[Entry]:
        if not self.render:
            return map(self.entry, self.files())
        splits = {name: self.split(name) for name in self.sources}
        return (Entry(name, split[i], f"{i:06}.png") for name, split in splits.items() for i in range(len(split)))


def is_dataset(location: str | Path) -> bool:
    """Rather than pages. A name that is no path may be that of a packaged one."""
    path = Path(location)
    return path.suffix in (".yaml", ".yml") or (path / "data.yaml").exists() or not (path.exists() or path.suffix)


def _folder(root: Path, place: object) -> Path:
    # Roboflow writes ../train for what lies beside data.yaml, and Ultralytics makes the same allowance.
    name = str(place).replace("\\", "/")
    beside = root / name.removeprefix("../")
    return beside if beside.exists() else root / name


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
    if not (version := str(values.get("ipa_yolo_format", DATASET_FORMAT))).isdecimal():
        raise UsageError(f"{path}: ipa_yolo_format must be a whole number")
    check_version(path, int(version[:9]), DATASET_FORMAT)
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
        split: [_folder(root, place) for place in (places if isinstance(places, list) else [places])]
        for split, places in listed.items()
    }
    return Dataset(path, _class_names(values.get("names"), path), sources)
