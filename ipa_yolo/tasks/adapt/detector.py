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
from ipa_yolo.reader.find import look
from ipa_yolo.reader.prepare import view
from ipa_yolo.reader.recogniser import Recogniser
from ipa_yolo.sample import Sample
from ipa_yolo.tasks.detect.tiles import Tiles
from ipa_yolo.tasks.detect.trainer import GlyphTrainer
from ipa_yolo.tasks.detect.variants import mapped, varied_tile
from ipa_yolo.tasks.model import YOLOIPA

BOOK_SHARE = 0.4  # of the tiles
_KEYS = {"data": "ipa", "lr0": 0.0008, "lrf": 0.02, "fraction": 480, "warmup_epochs": 0.5, "val": False, "plots": False}


def as_shown(recogniser: Recogniser, sample: Sample) -> Sample:
    """At the size, skew and light in which the reader shows the page to the detector."""
    first, recorded = look(recogniser, sample.image), np.isfinite(sample.setting[:, 1]).any()
    em = first.em if first and not recorded and abs(math.log(first.em / sample.text_size)) < 0.35 else sample.text_size
    shown = view(sample.image, em, first.skew if first else 0)
    return mapped(sample, shown.image, cv2.invertAffineTransform(shown.to_page))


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
        shift = self.width * np.array([rng.uniform(-0.4, 0.4), rng.uniform(-0.175, 0.175)])
        return varied_tile(rng, self.pages[page], self.pages[page].boxes[row].reshape(2, 2).mean(0) + shift, self.width)


class BookTrainer(GlyphTrainer):
    def __init__(self, pages: list[Sample], classes: list[str], **keys: Any) -> None:
        self.pages, self.classes = pages, classes
        super().__init__(**keys)

    def class_names(self) -> list[str]:
        self.source = replace(self.source, names=self.classes)
        return self.classes

    def get_model(self, cfg: Any = None, weights: Any = None, verbose: bool = True) -> Any:
        """A new class starts as that for unknown letters. From nothing, it would take glyphs of other classes."""
        model, known = super().get_model(cfg, weights), len(weights.names)
        if alphabet.UNREAD_LETTER in self.classes[:known]:
            for rows in model.head.classify.state_dict().values():
                rows[known:] = rows[self.classes.index(alphabet.UNREAD_LETTER)]
        return model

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
    place = {"project": str(run.parent), "name": run.name, "device": device and device.split(",")[0]}
    model.train(partial(BookTrainer, pages, known + new), time=minutes / 60, **_KEYS, **place)
    return new
