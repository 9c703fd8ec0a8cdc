"""What `browse` shows: the data, cut into units that change together, and the models."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from ipa_yolo.data.dataset import StoredSplit, is_dataset, open_dataset
from ipa_yolo.data.labels import companion
from ipa_yolo.data.transcribed import required_pages
from ipa_yolo.files import digest_of, key_of, read_text
from ipa_yolo.reader.network import SHIPPED, Networks
from ipa_yolo.reader.reader import Reader
from ipa_yolo.sample import Sample

_TAKEN = ("id", "filepath", "tags", "metadata", "truth", "page", "line", "created_at", "last_modified_at")


def fingerprint(*things: object) -> str:
    """Of the contents of paths, and of anything else."""
    contents = (digest_of(thing) if isinstance(thing, Path) and thing.is_file() else thing for thing in things)
    return key_of(version("ipa-yolo"), *contents)


class Unit(NamedTuple):
    """A file of pages, or an image of a dataset."""

    name: str
    picture_version: str
    truth_version: str
    truth: Callable[[], Sample | str]
    file: Path | None = None  # of pages; a sample holds its own image


def units_of(data: str, split_name: str | None) -> tuple[Path, list[Unit]]:
    """With the path that stands for the data."""
    if not is_dataset(data):
        root = Path(data) if Path(data).is_dir() else Path(data).parent
        return Path(data), [
            Unit(
                page.relative_to(root).as_posix(),
                fingerprint(page),
                fingerprint(read_text(truth)),
                partial(read_text, truth),
                page,
            )
            for page, truth in required_pages(data).items()
        ]
    dataset, units = open_dataset(data), []
    split_name = split_name or dataset.usual_split
    split, names = dataset.split(split_name), fingerprint(dataset.names)
    for index in range(len(split)):
        if isinstance(split, StoredSplit):
            image = split.images[index]
            name = next(
                image.relative_to(place) for place in dataset.sources[split_name] if image.is_relative_to(place)
            )
            versions = fingerprint(image), fingerprint(names, companion(image, "labels"), companion(image, "setting"))
        else:
            name, versions = Path(f"{index:06}"), (fingerprint(dataset.path, split_name, index), names)
        units.append(Unit(name.as_posix(), *versions, partial(split.__getitem__, index)))
    return dataset.path, units


class Model:
    def __init__(self, location: str, taken: Sequence[str]) -> None:
        self.networks = Networks(location)
        self.network = next(iter(self.networks.own.values()))
        path = Path(location).resolve()
        title = path.parents[1].name if path.parent.name == "weights" else path.stem
        title = "shipped" if self.network.path.parent == SHIPPED["ipa"].parent else title
        self.name = re.sub("^(?![a-z])", "m", re.sub("[^a-z0-9]+", "_", title.lower()).strip("_"))
        while self.name in (*_TAKEN, *taken) or self.name.endswith(("_text", "_errors", "_rate", "_mistakes")):
            self.name += "_2"
        self.version = fingerprint(self.network.path, self.networks.digest)

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.networks)


def open_models(locations: Sequence[str] | None) -> list[Model]:
    models: list[Model] = []
    for location in locations or ["ipa"]:
        models.append(Model(location, [model.name for model in models]))
    return models
