"""Turn the images of a dataset into batches, with text at the size that the reader will show."""

import math
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset
from ultralytics.utils.ops import xyxy2xywhn

from ipa_yolo import alphabet
from ipa_yolo.data.dataset import RenderedSplit, Split
from ipa_yolo.reader.prepare import flatten_light, padded, resized
from ipa_yolo.sample import TEXT_SIZE, Sample
from ipa_yolo.tasks.detect.variants import varied_tile
from ipa_yolo.tasks.epochs import IMAGES_A_SEED, batches

UNKNOWN_CLASS = -1
_CACHED_PIXELS = 1_000_000_000


def scaled(sample: Sample, scale: float) -> Sample:
    setting = sample.setting * np.array([scale, scale, 1], np.float32)
    return Sample(resized(sample.image, scale), sample.boxes * scale, sample.symbols, setting)


class Tiles(Dataset):
    """For training, tiles that differ in every epoch; for validation, whole images that never change."""

    im_files = ("image",)  # Ultralytics looks for the folder of the images

    def __init__(
        self, split: Split, classes: list[str], width: int, train: bool, seed: int = 0, fraction: float = 1
    ) -> None:
        self.split, self.width, self.train, self.seed = split, width, train, seed
        self.class_index = {name: index for index, name in enumerate(classes)}
        self._pages: dict[int, Sample] = {}
        self._cached_pixels = 0
        self.rendered = isinstance(split, RenderedSplit) and split.is_endless
        self.indices = list(
            range(math.ceil(len(split) * fraction) if fraction <= 1 else min(len(split), int(fraction)))
        )
        if train and not self.rendered:
            # A page comes up once for each tile that it covers.
            area = width * (width // 2)
            self.indices = [i for i in self.indices for _ in range(max(1, round(self.page(i).image.size / area)))]

    def page(self, index: int) -> Sample:
        if (sample := self._pages.get(index)) is None:
            sample = self.split[index]
            sample = scaled(sample, TEXT_SIZE / sample.text_size)
            sample = replace(sample, image=flatten_light(sample.image))
            if self._cached_pixels < _CACHED_PIXELS:
                self._pages[index] = sample
                self._cached_pixels += sample.image.size
        return sample

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, index: int) -> Sample:
        if not self.train:
            return self.split[index] if self.rendered else self.page(index)
        unique = self.seed * IMAGES_A_SEED + index
        if self.rendered:
            return self.split[unique]
        rng, page = Random(unique), self.page(self.indices[index % len(self)])
        # A tile may reach a little beyond the page, so that a small page too comes up in many places.
        sides = np.array(page.image.shape[::-1])
        play = np.abs(sides - (self.width, self.width // 2)) / 2 + TEXT_SIZE / 4
        return varied_tile(rng, page, sides / 2 + play * (rng.uniform(-1, 1), rng.uniform(-1, 1)), self.width, 1.5)

    def collate(self, samples: list[Sample]) -> dict[str, Any]:
        """A batch with the keys that Ultralytics uses, and `setting` and `places`."""
        shape = [max(int(sample.image.shape[axis]) for sample in samples) for axis in (0, 1)]
        images = np.stack([padded(sample.image, shape) for sample in samples])
        symbols = (alphabet.class_of(symbol) for sample in samples for symbol in sample.symbols)
        classes = torch.tensor([self.class_index.get(symbol, UNKNOWN_CLASS) for symbol in symbols])
        boxes = torch.from_numpy(np.concatenate([sample.boxes for sample in samples]))
        labels = {
            "cls": classes.float()[:, None],
            "bboxes": xyxy2xywhn(boxes, images.shape[2], images.shape[1]),
            "setting": torch.from_numpy(np.concatenate([sample.setting for sample in samples])),
            "batch_idx": torch.arange(len(samples)).repeat_interleave(torch.tensor([len(s.boxes) for s in samples])),
        }
        known = classes != UNKNOWN_CLASS
        return {key: values[known] for key, values in labels.items()} | {
            # Arrays stay on the CPU, so slots are assigned while a GPU is still busy.
            "places": (labels["batch_idx"][known].numpy(), boxes[known].numpy()),
            "img": torch.from_numpy(images)[:, None],
            "ori_shape": [sample.image.shape for sample in samples],
            "ratio_pad": [((1, 1), (0, 0))] * len(samples),
            "im_file": [f"image{i}" for i in range(len(samples))],
        }

    def loader(self, batch: int, workers: int, rank: int) -> DataLoader:
        batch = batch if self.train or self.rendered else 1  # whole pages are large, and differ in size
        return batches(self, self.collate, batch, workers, rank)
