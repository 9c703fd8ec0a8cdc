"""Cut boxes out of a page for a classifier, the same way in training and in reading."""

import math

import cv2
import numpy as np

from ipa_yolo.reader.network import Network
from ipa_yolo.reader.prepare import resized

MARGIN = 8 / 7  # the side of a crop, in longer sides of its box
_BATCH = 128


def cut_crops(grey: np.ndarray, boxes: np.ndarray, size: int, skew: float = 0.0) -> np.ndarray:
    """A level square around each box, so that a glyph keeps its proportions."""
    crops = np.empty((len(boxes), size, size), np.uint8)
    cos, sin, middle = math.cos(skew), math.sin(skew), (size - 1) / 2
    for crop, (left, top, right, bottom) in zip(crops, boxes.tolist(), strict=True):
        side = max(right - left, bottom - top, 1) * MARGIN
        x, y, reach = (left + right) / 2, (top + bottom) / 2, 0.62 * side + 1
        x0, y0 = min(max(0, int(x - reach)), grey.shape[1] - 1), min(max(0, int(y - reach)), len(grey) - 1)
        part = grey[y0 : max(y0, int(y + reach)) + 1, x0 : max(x0, int(x + reach)) + 1]
        x, y, step = x - x0, y - y0, side / size
        if step > 1.7:  # interpolation alone would skip strokes
            small = resized(part, 1 / step)
            x, y, step, part = x * small.shape[1] / part.shape[1], y * len(small) / len(part), 1, small
        a, b = step * cos, step * sin
        to_part = np.array([[a, -b, x - 0.5 - middle * (a - b)], [b, a, y - 0.5 - middle * (a + b)]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cv2.warpAffine(part, to_part, (size, size), crop, flags, cv2.BORDER_REPLICATE)
    return crops


def loose_glyph(grey: np.ndarray) -> np.ndarray:
    """A picture of one glyph, made dark on white and cut to its ink."""
    paper = float(np.median(np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])))
    # A crop that is tight around heavy type has ink along its edge, so paper has to be dark to count as such.
    if paper < 128 and np.median(grey) < 128 and int(grey.max()) - paper > paper - int(grey.min()):
        grey, paper = 255 - grey, 255 - paper
    paper = max(paper, float(np.percentile(grey, 75)), 1)
    grey = cv2.convertScaleAbs(grey, alpha=255 / paper)
    x, y, width, height = cv2.boundingRect((grey < 255 - 0.3 * (255 - int(grey.min()))).view(np.uint8))
    return grey[y : y + height, x : x + width] if width else grey


def ink_crop(glyph: np.ndarray, size: int) -> np.ndarray:
    """The crop of a glyph that is dark on white and cut to its ink."""
    rim = 2 * max(glyph.shape) // size + 2  # of paper, which must survive the scaling down
    box = np.array([[rim, rim, glyph.shape[1] + rim, len(glyph) + rim]])
    return cut_crops(np.pad(glyph, rim, constant_values=255), box, size)[0]


def classify(network: Network, crops: np.ndarray) -> list[np.ndarray]:
    """For each crop its likeliest classes and their probabilities; from a cosine head also its embedding."""
    batches = [network.run(crops[start : start + _BATCH]) for start in range(0, len(crops), _BATCH)]
    return [np.concatenate(output) for output in zip(*batches, strict=True)]
