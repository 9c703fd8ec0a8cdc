"""What happens between the type and the file: ink, paper, lens and compression."""

from functools import cache
from random import Random

import cv2
import numpy as np

from ipa_yolo.synth.fonts import EM

_FIELD = 1024


@cache
def _noise_field(grain: float) -> np.ndarray:
    field: np.ndarray = np.random.default_rng(round(grain * 10)).standard_normal((_FIELD, _FIELD), np.float32)
    field = cv2.GaussianBlur(field, (0, 0), grain) if grain else field
    return field / field.std()


def noise(rng: Random, shape: tuple[int, ...], grain: float) -> np.ndarray:
    """Unit noise, cut from a stored field because making it anew would cost more than all the rest."""
    field = _noise_field(grain)
    if max(shape) > _FIELD:
        field = np.tile(field, (shape[0] // _FIELD + 2, shape[1] // _FIELD + 2))
    top, left = (rng.randint(0, size - wanted) for size, wanted in zip(field.shape, shape, strict=True))
    return field[top : top + shape[0], left : left + shape[1]]


def smooth_field(rng: Random, shape: tuple[int, ...], cell: float) -> np.ndarray:
    coarse = noise(rng, (int(shape[0] / cell) + 2, int(shape[1] / cell) + 2), 0)
    return cv2.resize(coarse, (shape[1], shape[0]))


def _press(rng: Random, forme: np.ndarray, wear: float) -> np.ndarray:
    """Spread or starve the ink, and break its strokes."""
    soft = cv2.GaussianBlur(forme, (0, 0), rng.uniform(0.7, 1.5)).astype(np.float32)
    threshold = 125 + wear * rng.triangular(-90, 35, -5)
    roughness = wear * rng.choice((0.04, 0.1, 0.16, 0.26))
    soft *= 1 + roughness * noise(rng, soft.shape, rng.choice((0.8, 1.4, 2.4)))
    if rng.random() < 0.4:
        soft += wear * rng.uniform(5, 16) * smooth_field(rng, soft.shape, EM * 0.6) * (soft > 8)
    return cv2.addWeighted(soft, 4, soft, 0, 127 - 4 * threshold, dtype=cv2.CV_8U) * (soft > 20)


def _distort(rng: Random, ink: np.ndarray) -> np.ndarray:
    """Bend the strokes by a fraction of a pixel, so that no two founts share their exact shapes."""
    height, width = ink.shape
    strength, cell = rng.uniform(0.2, 0.5), rng.uniform(7, 14)
    x = np.arange(width, dtype=np.float32) + strength * smooth_field(rng, ink.shape, cell)
    y = np.arange(height, dtype=np.float32)[:, None] + strength * smooth_field(rng, ink.shape, cell)
    return cv2.remap(ink, x, y, cv2.INTER_LINEAR)


def _scan(rng: Random, ink: np.ndarray, em: float, wear: float) -> np.ndarray:
    """Darkness from 0 to 255 becomes the grey levels of a scan or photo whose light is nearly flat."""
    dark: np.ndarray = ink.astype(np.float32)
    if rng.random() < 0.6:
        dark = cv2.GaussianBlur(dark, (0, 0), 0.3 + wear * rng.uniform(0, 0.024) * em)
    if em > 22 and rng.random() < 0.17 * wear:
        dark += rng.uniform(0, 14) * max(1, 1.6 * wear) * noise(rng, dark.shape, 0)
        return np.where(dark > rng.uniform(75, 125), 0, 255).astype(np.uint8)
    # The reader stretches the contrast, so faint ink comes near black again.
    dark *= rng.uniform(1 - 0.4 * wear, 1.12) * 255 / max(float(dark.max()), 150)
    if rng.random() < 0.35:
        dark *= 1 - wear * 0.22 * np.abs(smooth_field(rng, dark.shape, em * 3)).clip(0, 2)
    if rng.random() < 0.3:
        reverse = np.roll(dark[:, ::-1], rng.randrange(len(dark)), axis=0)
        ghost = cv2.GaussianBlur(reverse, (0, 0), em * rng.uniform(0.025, 0.07))
        dark = np.maximum(dark, ghost * (wear * rng.uniform(0.08, 0.33)))
    if rng.random() < 0.4:
        dark += wear * rng.uniform(0, 14) * np.abs(smooth_field(rng, dark.shape, em * rng.uniform(1, 6)))
    if rng.random() < 0.6:
        dark += wear * rng.uniform(0, 9) * noise(rng, dark.shape, rng.choice((0, 0, 0.8)))
    grey = (255 - dark).clip(0, 255).astype(np.uint8)
    if rng.random() < 0.35 * wear:
        _, encoded = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(25, 85)])
        grey = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE))
    return grey


def _shrunk(ink: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    ratio = ink.shape[1] / size[0]
    smooth = cv2.GaussianBlur(ink, (0, 0), 0.36 * ratio) if ratio > 1.3 else ink
    return cv2.resize(smooth, size)


def print_and_scan(rng: Random, forme: np.ndarray, size: tuple[int, int], wear: float) -> np.ndarray:
    """Turn clean ink at the size `EM` into a worn grey image of the given width and height."""
    em = EM * size[0] / forme.shape[1]
    ink = _press(rng, forme, wear) if rng.random() < 0.75 * wear else forme
    # A coarse scan is enlarged again by the reader.
    resolution = min(1.0, rng.uniform(17, 30) / em) if rng.random() < 0.25 * wear else 1.0
    ink = _shrunk(ink, (round(size[0] * resolution), round(size[1] * resolution)))
    if resolution == 1 and rng.random() < 0.5 * wear:
        ink = _distort(rng, ink)
    grey = _scan(rng, ink, em * resolution, wear)
    if resolution < 1:
        return cv2.resize(grey, size, interpolation=rng.choice((cv2.INTER_LINEAR, cv2.INTER_CUBIC)))
    return cv2.GaussianBlur(grey, (3, 3), 0.55) if rng.random() < 0.4 else grey
