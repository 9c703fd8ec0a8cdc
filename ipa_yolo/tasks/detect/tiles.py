"""Turn the images of a dataset into batches, with text at the size that the reader will show."""

import math
from functools import lru_cache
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
from ipa_yolo.tasks.epochs import IMAGES_A_SEED, batches

UNKNOWN_CLASS = -1
_CACHED_PAGES = 256


def scaled(sample: Sample, scale: float) -> Sample:
    setting = sample.setting * np.array([scale, scale, 1], np.float32)
    return Sample(resized(sample.image, scale), sample.boxes * scale, sample.symbols, setting)


def cropped(sample: Sample, rng: Random, width: int, height: int) -> Sample:
    """A random window with the boxes whose centres it holds, filled up with paper."""
    top = rng.randint(0, max(0, sample.image.shape[0] - height))
    left = rng.randint(0, max(0, sample.image.shape[1] - width))
    window = sample.image[top : top + height, left : left + width]
    image = np.pad(window, ((0, height - len(window)), (0, width - window.shape[1])), constant_values=255)
    boxes = sample.boxes - np.array([left, top, left, top], np.float32)
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    inside = np.flatnonzero(((centres >= 0) & (centres < (width, height))).all(1))
    setting = sample.setting[inside] - np.array([top, 0, 0], np.float32)
    return Sample(image, boxes[inside], [sample.symbols[i] for i in inside], setting)


class Tiles(Dataset):
    """For training, tiles that differ in every epoch; for validation, whole images that never change."""

    def __init__(
        self, split: Split, classes: list[str], width: int, train: bool, seed: int = 0, fraction: float = 1
    ) -> None:
        self.split, self.width, self.train, self.seed = split, width, train, seed
        self.class_index = {name: index for index, name in enumerate(classes)}
        self.page = lru_cache(_CACHED_PAGES)(self._prepared)
        self.rendered = isinstance(split, RenderedSplit)
        self.indices = list(
            range(math.ceil(len(split) * fraction) if fraction <= 1 else min(len(split), int(fraction)))
        )
        if train and not self.rendered:
            # A page comes up once for each tile that it covers.
            area = width * (width // 2)
            self.indices = [i for i in self.indices for _ in range(max(1, round(self.page(i).image.size / area)))]

    def _prepared(self, index: int) -> Sample:
        sample = self.split[index]
        sample = scaled(sample, TEXT_SIZE / sample.text_size)
        return Sample(flatten_light(sample.image), sample.boxes, sample.symbols, sample.setting)

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, index: int) -> Sample:
        if not self.train:
            return self.split[index] if self.rendered else self.page(index)
        unique = self.seed * IMAGES_A_SEED + index
        if self.rendered:
            return self.split[unique]
        rng = Random(unique)
        scale = math.exp(rng.gauss(0, 0.08))
        window = cropped(
            self.page(self.indices[index % len(self)]), rng, round(self.width / scale), round(self.width / 2 / scale)
        )
        return cropped(scaled(window, scale), rng, self.width, self.width // 2)

    def collate(self, samples: list[Sample]) -> dict[str, Any]:
        """A batch with the keys that Ultralytics uses, and `setting`."""
        shape = np.max([sample.image.shape for sample in samples], 0)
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
        return {key: values[classes != UNKNOWN_CLASS] for key, values in labels.items()} | {
            "img": torch.from_numpy(images)[:, None],
            "ori_shape": [sample.image.shape for sample in samples],
            "ratio_pad": [((1, 1), (0, 0))] * len(samples),
            "im_file": [f"image{i}" for i in range(len(samples))],
        }

    def loader(self, batch: int, workers: int, rank: int) -> DataLoader:
        batch = batch if self.train or self.rendered else 1  # whole pages are large, and differ in size
        return batches(self, self.collate, batch, workers, rank)
