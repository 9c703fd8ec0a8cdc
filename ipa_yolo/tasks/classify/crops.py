"""Batches of crops: cut once from the boxes of a dataset, or drawn anew for every batch."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from ipa_yolo.data.dataset import RenderedSplit, Split
from ipa_yolo.errors import UsageError
from ipa_yolo.reader.crops import cut_crops, ink_crop
from ipa_yolo.sample import Sample
from ipa_yolo.synth.sheets import PER_SHEET, SheetRenderer, clean_glyph
from ipa_yolo.tasks.epochs import batches

Labelled = tuple[np.ndarray, np.ndarray]  # crops and their classes
_LOOK_ALIKES = 4  # classes in a group of a paired batch
_MIN_FACES = 3  # with fewer, a pair would teach nothing about faces


class Crops(Dataset):
    """With `paired`, a batch holds groups of look-alike classes, each class twice."""

    shares: np.ndarray  # how often each class comes up

    def __init__(self, names: Sequence[str], size: int, train: bool, seed: int, paired: bool) -> None:
        self.names, self.size, self.train, self.seed, self.paired = names, size, train, seed, paired
        self.class_index = {name: index for index, name in enumerate(names)}

    def __len__(self) -> int:
        raise NotImplementedError

    def exemplars(self, label: int, most: int) -> np.ndarray:
        """Crops that stand for a class."""
        raise NotImplementedError

    def _at(self, indices: list[int], rng: np.random.Generator) -> Labelled:
        raise NotImplementedError

    def _of_classes(self, labels: np.ndarray, rng: np.random.Generator) -> Labelled:
        raise NotImplementedError

    def _pairable(self) -> np.ndarray:
        return np.flatnonzero(self.shares)

    def _cut(self, samples: Iterator[Sample]) -> Labelled:
        crops, labels = [], []
        for sample in samples:
            known = [row for row, symbol in enumerate(sample.symbols) if symbol in self.class_index]
            crops.append(cut_crops(sample.image, sample.boxes[known], self.size))
            labels += [self.class_index[sample.symbols[row]] for row in known]
        return np.concatenate(crops), np.array(labels, np.int64)

    @cached_property
    def _outlines(self) -> tuple[np.ndarray, np.ndarray]:
        """The classes that pairs are made of, and a blurred picture of each as a unit vector."""
        found = {label: crops[0] for label in self._pairable().tolist() if len(crops := self.exemplars(label, 1))}
        small = [cv2.resize(cv2.blur(crop, (3, 3)), (14, 14), interpolation=cv2.INTER_AREA) for crop in found.values()]
        vectors = np.array(small, np.float32).reshape(len(found), -1)
        vectors -= vectors.mean(0)
        vectors -= vectors.mean(1, keepdims=True)
        return np.array(list(found)), vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-6)

    def _look_alikes(self, count: int, rng: np.random.Generator) -> np.ndarray:
        labels, vectors = self._outlines
        shares = self.shares[labels] / self.shares[labels].sum()
        anchors = rng.choice(len(labels), math.ceil(count / _LOOK_ALIKES), p=shares)
        # The noise varies a class's company, and the shares keep rare classes from filling it.
        likeness = vectors[anchors] @ vectors.T + (0.03 * np.log(shares) + rng.gumbel(0, 0.03, len(labels)))
        return labels[torch.from_numpy(likeness).topk(min(_LOOK_ALIKES, len(labels))).indices.flatten()[:count].numpy()]

    def __getitems__(self, indices: list[int]) -> dict[str, Tensor]:
        rng = np.random.default_rng([self.seed, *indices[:2]])
        if self.paired:
            labels = self._look_alikes(math.ceil(len(indices) / 2), rng)
            crops, labels = self._of_classes(np.tile(rng.permutation(labels), 2), rng)
        else:
            crops, labels = self._at(indices, rng)
        return {"img": torch.from_numpy(crops)[:, None], "cls": torch.from_numpy(labels)}

    def loader(self, batch: int, workers: int, rank: int) -> DataLoader:
        # Batch normalisation cannot learn from a last batch of one.
        return batches(self, dict, batch, workers, rank, drop_last=self.train and len(self) % batch == 1)


class StoredCrops(Crops):
    def read(self, split: Split, count: int) -> StoredCrops:
        self.crops, self.labels = self._cut(split[index] for index in range(count))
        if len(self.labels) < 1 + self.train:
            raise UsageError("A split of the dataset has too few boxes of the model's classes")
        self.shares = np.bincount(self.labels, minlength=len(self.names))
        self.by_class, self.starts = self.labels.argsort(kind="stable"), self.shares.cumsum() - self.shares
        return self

    def __len__(self) -> int:
        return len(self.labels)

    def exemplars(self, label: int, most: int) -> np.ndarray:
        chosen = np.linspace(0, self.shares[label] - 1, min(most, self.shares[label])).astype(int)
        return self.crops[self.by_class[self.starts[label] + chosen]]

    def _at(self, indices: list[int], rng: np.random.Generator) -> Labelled:
        rows = np.array(indices) % len(self)
        return self.crops[rows], self.labels[rows]

    def _of_classes(self, labels: np.ndarray, rng: np.random.Generator) -> Labelled:
        return self.crops[self.by_class[self.starts[labels] + rng.integers(self.shares[labels])]], labels


class DrawnCrops(Crops):
    def draw_with(self, renderer: SheetRenderer, sheets: int) -> DrawnCrops:
        self.renderer, self.count = renderer, sheets * PER_SHEET
        shares = np.array([renderer.shares.get(name, 0) for name in self.names])
        self.shares = shares / shares.sum()
        return self

    def __len__(self) -> int:
        return self.count

    def exemplars(self, label: int, most: int) -> np.ndarray:
        glyphs = (clean_glyph(face, self.names[label]) for face in self.renderer.faces_with(self.names[label])[:most])
        crops = [ink_crop(glyph, self.size) for glyph in glyphs if glyph is not None]
        return np.array(crops, np.uint8).reshape(-1, self.size, self.size)

    def _pairable(self) -> np.ndarray:
        faces = np.array([len(self.renderer.faces_with(name)) for name in self.names]) * (self.shares > 0)
        return np.flatnonzero(faces >= min(_MIN_FACES, int(faces.max())))

    def _at(self, indices: list[int], rng: np.random.Generator) -> Labelled:
        return self._of_classes(rng.choice(len(self.names), len(indices), p=self.shares), rng)

    def _of_classes(self, labels: np.ndarray, rng: np.random.Generator) -> Labelled:
        characters, dice = [self.names[label] for label in labels], Random(f"{self.renderer.seed} {rng.random()}")
        starts = range(0, len(characters), PER_SHEET)
        return self._cut(self.renderer.sheet(dice, characters[start : start + PER_SHEET]) for start in starts)


def open_crops(
    split: Split, names: Sequence[str], size: int, train: bool, seed: int = 0, paired: bool = False, fraction: float = 1
) -> Crops:
    count = math.ceil(len(split) * fraction) if fraction <= 1 else min(len(split), int(fraction))
    if train and isinstance(split, RenderedSplit) and isinstance(split.renderer, SheetRenderer):
        return DrawnCrops(names, size, train, seed, paired).draw_with(split.renderer, count)
    return StoredCrops(names, size, train, seed, paired).read(split, count)
