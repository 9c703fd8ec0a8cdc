"""Datasets for tests, and what is in them."""

from functools import cache

from ipa_yolo.data.dataset import Entry, open_dataset
from ipa_yolo.data.store import store_dataset
from ipa_yolo.synth.renderer import Renderer


@cache
def _renderer():
    return Renderer(open_dataset("ipa").render.model_copy(update={"wear": 0.4}), "val")


def drawn(index, width=480):
    return _renderer().render(index, width, width // 2)


def stored(folder, samples, split="train"):
    store_dataset(folder, [Entry(split, sample, f"{index}.png") for index, sample in enumerate(samples)])
    return folder


def contents(folder):
    """The labels of each image, in no order and to a tenth of a pixel."""
    return {
        f"{split}/{name}": sorted(
            (label.symbol, *(f"{value + 0.013:.1f}" for value in label[1:])) for label in sample.labels
        )
        for split, sample, name, _ in open_dataset(folder).entries()
    }


def snapshot(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
