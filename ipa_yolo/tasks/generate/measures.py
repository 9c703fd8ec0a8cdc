"""Legibility and style, by the reader's two networks, of which neither takes part in any loss."""

from functools import cache
from random import Random
from typing import Any

import numpy as np
import torch

from ipa_yolo.data.dataset import Dataset
from ipa_yolo.handwriting.glyphs import font_glyphs, hand_glyphs, source_face
from ipa_yolo.reader.crops import classify, ink_crop, loose_glyph
from ipa_yolo.reader.network import SHIPPED, Network, OnnxNetwork, as_input
from ipa_yolo.synth.characters import character_set
from ipa_yolo.tasks.checkpoint import load_checkpoint

UNSEEN, HELD_OUT = 500, 50
_STYLE_SIZE = 64


def character_sets(font: str) -> tuple[str, str]:
    """The common characters of a font in a fixed order: those to train on, and those kept to measure on."""
    face, shuffled = source_face(font), Random(0).sample(character_set("common"), len(character_set("common")))
    return tuple("".join(c for c in part if c in face.characters) for part in (shuffled[UNSEEN:], shuffled[:UNSEEN]))  # type: ignore[return-value]


def generated(network: Network, sources: np.ndarray) -> np.ndarray:
    return (255 * classify(network, sources)[0][:, 0]).round().astype(np.uint8)


@cache
def _recogniser() -> OnnxNetwork:
    return OnnxNetwork("hanzi")


def _recut(pictures: np.ndarray, size: int) -> np.ndarray:
    return np.stack([ink_crop(loose_glyph(picture), size) for picture in pictures])


def recognised(pictures: np.ndarray) -> list[str]:
    network = _recogniser()
    return [network.names[index] for index in classify(network, _recut(pictures, network.crop_size))[0][:, 0]]


@cache
def _style_layers() -> torch.nn.Sequential:
    """The first layers of a detector, in a file of their own so that the measure outlasts the shipped one."""
    return load_checkpoint(SHIPPED["ipa"].with_name("style.pt"))[0].model[:-1]


@torch.no_grad()
def style_features(pictures: np.ndarray) -> np.ndarray:
    """The mean and spread of each channel in those layers, which see strokes and not characters."""
    maps, features = torch.from_numpy(1 - as_input(_recut(pictures, _STYLE_SIZE))), []
    for layer in _style_layers():
        maps = layer(maps)
        features += [maps.mean((2, 3)), maps.std((2, 3))]
    return torch.cat(features, 1).numpy().astype(float)


def kid(first: np.ndarray, second: np.ndarray) -> float:
    """The unbiased squared MMD with the cubic kernel of Bińkowski and colleagues (2018)."""

    def mean_kernel(a: np.ndarray, b: np.ndarray) -> float:
        kernel = (a @ b.T / a.shape[1] + 1) ** 3
        return float((kernel.sum() - kernel.trace()) / (len(a) * (len(a) - 1)) if a is b else kernel.mean())

    return mean_kernel(first, first) + mean_kernel(second, second) - 2 * mean_kernel(first, second)


class Measures:
    def __init__(self, dataset: Dataset, font: str, size: int) -> None:
        self.characters = character_sets(font)[1]
        self.sources = font_glyphs(source_face(font), self.characters, size)
        self.hand = hand_glyphs(dataset.split("val"), size, HELD_OUT)
        own, source = style_features(hand_glyphs(dataset.split("train"), size, UNSEEN)), style_features(self.sources)
        # Features count in units of how much they vary in the hand and the font.
        self.mean, self.spread = own.mean(0), np.vstack([own, source]).std(0) + 1e-3
        self.held_out = self._scaled(style_features(self.hand))
        self.controls = {
            "kid_source": kid(self._scaled(source), self.held_out),
            "kid_hand": kid(self._scaled(own), self.held_out),
        }

    def _scaled(self, features: np.ndarray) -> np.ndarray:
        return (features - self.mean) / self.spread

    def of(self, pictures: np.ndarray) -> dict[str, Any]:
        """`pictures` were generated from the sources."""
        legibility = float(
            np.mean([read == true for read, true in zip(recognised(pictures), self.characters, strict=True)])
        )
        return {
            "legibility": legibility,
            "kid": kid(self._scaled(style_features(pictures)), self.held_out),
        } | self.controls


def evaluate_generator(network: OnnxNetwork, dataset: Dataset) -> dict[str, Any]:
    """With the source font as a control, since a generator that copies it is perfectly legible."""
    measures = Measures(dataset, network.metadata["font"], network.crop_size)
    counts = {"characters": len(measures.characters), "held_out": len(measures.hand)}
    control = {"legibility_source": measures.of(measures.sources)["legibility"]}
    return measures.of(generated(network, measures.sources)) | control | counts
