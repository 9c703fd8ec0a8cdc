"""Ink that is no text: specks, pen strokes, drawings and the edge of the book."""

from random import Random

import cv2
import numpy as np

from ipa_yolo.synth.fonts import EM
from ipa_yolo.synth.wear import noise, smooth_field


def add_specks(rng: Random, forme: np.ndarray) -> None:
    height, width = forme.shape
    for _ in range(rng.randint(1, 14)):
        centre, axes = (rng.randrange(width), rng.randrange(height)), (rng.randint(0, 2), rng.randint(0, 2))
        cv2.ellipse(forme, centre, axes, rng.uniform(0, 180), 0, 360, rng.randint(110, 255), -1)


def add_rule(rng: Random, forme: np.ndarray, y: int, rise: int, weight: int) -> None:
    """Across the forme: black or grey, and solid or dashed."""
    rule, width = np.zeros_like(forme), forme.shape[1]
    cv2.line(rule, (0, y - rise), (width, y + rise), rng.choice((255, 255, rng.randint(90, 220))), weight, cv2.LINE_AA)
    if rng.random() < 0.3:
        dash, gap = rng.randint(4, 36), rng.randint(4, 14)
        rule[:, np.arange(width) % (dash + gap) >= dash] = 0
    np.maximum(forme, rule, out=forme)


def add_pen_stroke(rng: Random, forme: np.ndarray) -> None:
    height, width = forme.shape
    turns = np.cumsum([rng.gauss(0, 0.22) for _ in range(rng.randint(14, 40))]) + rng.uniform(0, 6.3)
    steps = np.stack([np.cos(turns), np.sin(turns)], 1) * EM * 0.1
    path = np.cumsum(steps, 0) + np.array([rng.randrange(width), rng.randrange(height)])
    stroke = np.zeros_like(forme)
    cv2.polylines(stroke, [path.astype(np.int32)], False, rng.randint(90, 230), rng.randint(1, 3), cv2.LINE_AA)
    np.maximum(forme, stroke, out=forme)


def add_picture(rng: Random, area: np.ndarray) -> None:
    """Fill part of the forme with a drawing, a photograph, wood grain or the edges of pages."""
    height, width = area.shape
    kind = rng.random()
    if kind < 0.35:
        shapes = smooth_field(rng, area.shape, EM * rng.uniform(0.3, 1.5))
        shapes += rng.uniform(0, 0.5) * noise(rng, area.shape, rng.choice((1.4, 2.4)))
        area[:] = 255 * (shapes > rng.uniform(-0.3, 1.1))
        for _ in range(rng.randint(0, 6)):
            add_pen_stroke(rng, area)
    elif kind < 0.7:
        grain = noise(rng, (max(2, height // rng.choice((3, 8, 40))), max(2, width // rng.choice((3, 8, 40)))), 0)
        area[:] = (cv2.resize(grain, (width, height)) * rng.uniform(20, 70) + rng.uniform(20, 170)).clip(0, 255)
    else:
        upright = height > width
        for _ in range(rng.randint(1, 5)):
            x, y, lean = rng.randrange(width), rng.randrange(height), rng.randint(-EM // 2, EM // 2)
            start, end = ((x, 0), (x + lean, height)) if upright else ((0, y), (width, y + lean))
            cv2.line(area, start, end, rng.randint(60, 255), rng.choice((1, 2, 4, 9, 25)), cv2.LINE_AA)
