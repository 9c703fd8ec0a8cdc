"""Cut tiles from stored pages, each as another page of the same book might have come out."""

import math
from random import Random

import cv2
import numpy as np

from ipa_yolo.data.lines import as_glyphs
from ipa_yolo.sample import Sample
from ipa_yolo.synth.wear import noise


def mapped(sample: Sample, image: np.ndarray, affine: np.ndarray) -> Sample:
    """The labels under a 2×3 map, on the image that results from it."""
    glyphs = as_glyphs(sample).moved(affine)
    setting = np.column_stack([glyphs.baselines, glyphs.sizes, sample.setting[:, 2]])
    setting[np.isnan(sample.setting)] = np.nan
    return Sample(image, glyphs.boxes.astype(np.float32), sample.symbols, setting.astype(np.float32))


def _reprinted(rng: Random, grey: np.ndarray) -> np.ndarray:
    dark = 255 - grey.astype(np.float32)
    if rng.random() < 0.5:
        edge = rng.uniform(-25, 60)  # strokes grow thicker or thinner
        dark = (cv2.GaussianBlur(dark, (0, 0), rng.uniform(0.4, 0.9)) - max(edge, 0)) * rng.uniform(1.0, 1.6)
    dark = dark.clip(0, 255) * rng.uniform(0.85, 1.1) + rng.uniform(0, 5) * noise(rng, dark.shape, 0)
    return (255 - dark).clip(0, 255).astype(np.uint8)


def varied_tile(rng: Random, page: Sample, centre: np.ndarray, width: int, variety: float = 1) -> Sample:
    """The tile around a point of the page, with the boxes whose centres it holds."""
    size = np.array([width, width // 2])
    scale, stretch, slope = (rng.gauss(0, spread * variety) for spread in (0.06, 0.03, 0.008))
    linear = math.exp(scale) * np.array([[math.exp(stretch), 0], [slope, 1]])
    affine = np.column_stack([linear, size / 2 - linear @ centre])
    centres = (page.boxes[:, :2] + page.boxes[:, 2:]) / 2 @ linear.T + affine[:, 2]
    inside = np.flatnonzero(((centres >= 0) & (centres < size)).all(1))
    part = Sample(page.image, page.boxes[inside], [page.symbols[i] for i in inside], page.setting[inside])
    image = cv2.warpAffine(page.image, affine, size.tolist(), flags=cv2.INTER_CUBIC, borderValue=(255,))
    return mapped(part, _reprinted(rng, image), affine)
