"""Tune the detector on tiles of a book, mixed with rendered text so that it forgets nothing."""

import math
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import cv2
import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.data.lines import as_glyphs
from ipa_yolo.reader.find import look
from ipa_yolo.reader.prepare import view
from ipa_yolo.reader.recogniser import Recogniser
from ipa_yolo.sample import Sample
from ipa_yolo.synth.wear import noise
from ipa_yolo.tasks.detect.tiles import Tiles
from ipa_yolo.tasks.detect.trainer import GlyphTrainer
from ipa_yolo.tasks.model import YOLOIPA

BOOK_SHARE = 0.4  # of the tiles
_KEYS = {"data": "ipa", "lr0": 0.0008, "lrf": 0.02, "fraction": 480, "warmup_epochs": 0.5, "val": False, "plots": False}


def _mapped(sample: Sample, image: np.ndarray, affine: np.ndarray) -> Sample:
    glyphs = as_glyphs(sample).moved(affine)
    setting = np.column_stack([glyphs.baselines, glyphs.sizes, sample.setting[:, 2]]) + 0 * sample.setting
    return Sample(image, glyphs.boxes.astype(np.float32), sample.symbols, setting.astype(np.float32))


def as_shown(recogniser: Recogniser, sample: Sample) -> Sample:
    """At the size, skew and light in which the reader shows the page to the detector."""
    first, recorded = look(recogniser, sample.image), np.isfinite(sample.setting[:, 1]).any()
    em = first.em if first and not recorded and abs(math.log(first.em / sample.text_size)) < 0.35 else sample.text_size
    shown = view(sample.image, em, first.skew if first else 0)
    return _mapped(sample, shown.image, cv2.invertAffineTransform(shown.to_page))


def _reprinted(rng: Random, grey: np.ndarray) -> np.ndarray:
    """As another page of the same book might have come out."""
    dark = 255 - grey.astype(np.float32)
    if rng.random() < 0.5:
        edge = rng.uniform(-25, 60)  # strokes grow thicker or thinner
        dark = (cv2.GaussianBlur(dark, (0, 0), rng.uniform(0.4, 0.9)) - max(edge, 0)) * rng.uniform(1.0, 1.6)
    dark = dark.clip(0, 255) * rng.uniform(0.85, 1.1) + rng.uniform(0, 5) * noise(rng, dark.shape, 0)
    return (255 - dark).clip(0, 255).astype(np.uint8)


class BookTiles(Tiles):
    def __init__(self, pages: list[Sample], *arguments: Any) -> None:
        super().__init__(*arguments)
        self.pages = pages
        self.glyphs = [(page, row) for page, sample in enumerate(pages) for row in range(len(sample.symbols))]
        classes = [alphabet.class_of(pages[page].symbols[row]) for page, row in self.glyphs]
        counts = Counter(classes)
        # Tiles fall on rare symbols more often, as those have the most to be learned.
        self.weights = np.cumsum([counts[name] ** -0.7 for name in classes]).tolist()

    def __getitem__(self, index: int) -> Sample:
        rng = Random(f"book {index}")
        if rng.random() > BOOK_SHARE:
            return super().__getitem__(index)
        ((page, row),) = rng.choices(self.glyphs, cum_weights=self.weights)
        sample, size = self.pages[page], np.array([self.width, self.width // 2])
        scale, slope = math.exp(rng.gauss(0, 0.06)), rng.gauss(0, 0.008)
        linear = scale * np.array([[math.exp(rng.gauss(0, 0.03)), 0], [slope, 1]])
        target = size * (rng.uniform(0.1, 0.9), rng.uniform(0.15, 0.85))
        affine = np.column_stack([linear, target - linear @ sample.boxes[row].reshape(2, 2).mean(0)])
        centres = (sample.boxes[:, :2] + sample.boxes[:, 2:]) / 2 @ linear.T + affine[:, 2]
        inside = np.flatnonzero(((centres >= 0) & (centres < size)).all(1))
        part = Sample(sample.image, sample.boxes[inside], [sample.symbols[i] for i in inside], sample.setting[inside])
        image = cv2.warpAffine(sample.image, affine, size.tolist(), flags=cv2.INTER_CUBIC, borderValue=(255,))
        return _mapped(part, _reprinted(rng, image), affine)


class BookTrainer(GlyphTrainer):
    def __init__(self, pages: list[Sample], classes: list[str], **keys: Any) -> None:
        self.pages, self.classes = pages, classes
        super().__init__(**keys)

    def class_names(self) -> list[str]:
        self.source = replace(self.source, names=self.classes)
        return self.classes

    def build_dataset(self, img_path: str, mode: str = "train", batch: int | None = None) -> Tiles:
        tiles = super().build_dataset(img_path, mode)
        if not tiles.train:
            return tiles
        return BookTiles(self.pages, tiles.split, self.classes, tiles.width, True, 1, self.args.fraction)


def tune_detector(weights: Path, pages: list[Sample], run: Path, minutes: float, device: str | None) -> list[str]:
    """Returns the classes that are new to it."""
    model = YOLOIPA(weights)
    known = list(model.names.values())
    new = sorted({alphabet.class_of(symbol) for page in pages for symbol in page.symbols} - set(known))
    place = {"project": str(run.parent), "name": run.name, "device": device}
    model.train(partial(BookTrainer, pages, known + new), time=minutes / 60, **_KEYS, **place)
    return new
