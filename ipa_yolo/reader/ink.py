"""The picture of a page from the bottom up: its edges, and the rules and patches that glyphs do not explain.

Places are level: the page's pixels, turned about their origin until the lines of text lie flat.
"""

import math
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from ipa_yolo.document import Glyphs
from ipa_yolo.reader.prepare import resized

EM = 12  # pixels of the small picture
RULE_LIKE = frozenset("|ǀǁ‖lIı-–—_一丨")
_MIN_RULE = (2.6, 1.7)  # ems, lying and upright
_MIN_NET = 5
_MAX_PIXELS = 12_000_000


class RulePoints(NamedTuple):
    """Points along rules, about half an em apart."""

    points: np.ndarray
    rule: np.ndarray  # the number of each point's rule
    net: np.ndarray  # and of the set of rules that touch it


def _box(width: float, height: float) -> np.ndarray:
    """In ems, and odd, so that nothing shifts."""
    return np.ones((round(height * EM) | 1, round(width * EM) | 1), np.uint8)


def levelling(skew: float) -> np.ndarray:
    cos, sin = math.cos(skew), math.sin(skew)
    return np.array([[cos, sin, 0], [-sin, cos, 0]])


def boxes_around(boxes: np.ndarray, affine: np.ndarray) -> np.ndarray:
    """Upright boxes around the given ones after a 2×3 map."""
    corners = boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2) @ affine[:, :2].T + affine[:, 2]
    return np.hstack([corners.min(1), corners.max(1)])


class Ink:
    def __init__(self, grey: np.ndarray, em: float, skew: float, glyphs: Glyphs) -> None:
        self.em, self.skew, self.page_size = em, skew, grey.shape[::-1]
        self.scale = min(EM / em, math.sqrt(_MAX_PIXELS / grey.size))
        self.extent = boxes_around(np.array([[0, 0, *self.page_size]]), levelling(skew))[0]
        self.small = resized(grey, self.scale)
        to_picture = levelling(skew)
        to_picture[:, 2] = -self.extent[:2] * self.scale
        size = np.ceil((self.extent[2:] - self.extent[:2]) * self.scale).astype(int).tolist()
        contrast = cv2.convertScaleAbs(cv2.Laplacian(self.small, cv2.CV_16S))
        # Relative to the light, so that shadow hides no edge and show-through makes none.
        edges = cv2.compare(contrast, cv2.convertScaleAbs(self.small, alpha=0.09, beta=10), cv2.CMP_GT)
        edges = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        self.edges = cv2.warpAffine(edges, to_picture, size, flags=cv2.INTER_NEAREST)
        self._find_rules(glyphs.moved(levelling(skew)))

    def _to_level(self, places: np.ndarray) -> np.ndarray:
        return places / self.scale + np.resize(self.extent[:2], places.shape[1])

    def _to_picture(self, places: np.ndarray) -> np.ndarray:
        return (places - np.resize(self.extent[:2], places.shape[1])) * self.scale

    def _without(self, glyphs: Glyphs, margin: float) -> np.ndarray:
        """The edges outside of the given level glyphs, with `margin` pixels above and below them."""
        edges = self.edges.copy()
        boxes = self._to_picture(glyphs.boxes) + np.array([-2, -margin, 2, margin]) + 0.5
        for left, top, right, bottom in boxes.clip(0).astype(int).tolist():
            edges[top:bottom, left:right] = 0
        return edges

    def _find_rules(self, glyphs: Glyphs) -> None:
        edges = self._without(glyphs[~glyphs.where(RULE_LIKE.__contains__)], 1.3)
        edges[cv2.dilate(cv2.erode(edges, _box(0.7, 0.7)), _box(1, 1)) > 0] = 0  # a photograph is all edges
        # Thickening lets a rule lean or curl, and closing joins its dashes.
        lying = cv2.morphologyEx(cv2.dilate(edges, _box(0, 0.2)), cv2.MORPH_CLOSE, _box(0.2, 0))
        lying = cv2.morphologyEx(lying, cv2.MORPH_OPEN, _box(_MIN_RULE[0], 0))
        upright = cv2.morphologyEx(cv2.dilate(edges, _box(0.2, 0)), cv2.MORPH_OPEN, _box(0, _MIN_RULE[1]))
        touching = np.ascontiguousarray(cv2.dilate(cv2.max(lying, upright), _box(0.5, 0.5))[::2, ::2])
        _, self.nets, stats, _ = cv2.connectedComponentsWithStats(touching)
        # A short one that meets no other is a stroke of large type.
        for left, top, width, height in (2 * stats[stats[:, 2:4].max(1) * 2 < _MIN_NET * EM, :4]).tolist():
            lying[top : top + height, left : left + width] = upright[top : top + height, left : left + width] = 0
        self.lying, self.upright, self.ruled = lying, upright, cv2.dilate(cv2.max(lying, upright), _box(0.2, 0.2))

    def rules(self) -> tuple[RulePoints, RulePoints]:
        """The lying rules and the upright ones."""
        step, found = EM // 2, []
        for mask, order in ((self.lying, (0, 1)), (self.upright.T, (1, 0))):
            # Sampled along their length, the rules are labelled in a sixth of the time.
            labels = cv2.connectedComponents(np.ascontiguousarray(mask[:, ::step]))[1]
            across, along = labels.nonzero()
            keys, positions = np.unique(
                labels[across, along].astype(int) * labels.shape[1] + along, return_inverse=True
            )
            middles = np.bincount(positions, across) / np.bincount(positions)
            points = np.stack([keys % labels.shape[1] * step, middles], 1)[:, order]
            x, y = (points.T // 2).astype(int)
            found.append(RulePoints(self._to_level(points + 0.5), keys // labels.shape[1], self.nets[y, x]))
        return found[0], found[1]

    def is_rule(self, glyphs: Glyphs) -> np.ndarray:
        """Which of the level glyphs are only pieces of a rule."""
        x, y = self._to_picture(glyphs.centres).astype(int).clip(0, np.array(self.edges.shape[::-1]) - 1).T
        tall = glyphs.boxes[:, 3] - glyphs.boxes[:, 1] > glyphs.boxes[:, 2] - glyphs.boxes[:, 0]
        on_rule = np.where(tall, self.upright[y, x], self.lying[y, x] * (glyphs.confidence < 0.8)) > 0
        return on_rule & glyphs.where(RULE_LIKE.__contains__)

    def _unexplained(self, glyphs: Glyphs) -> np.ndarray:
        return cv2.morphologyEx(
            cv2.subtract(self._without(glyphs, 2), self.ruled), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8)
        )

    def _components(self, mask: np.ndarray, reach: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Their labels at half size, their level boxes, and the share of each box that they fill."""
        joined = np.ascontiguousarray(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, reach)[::2, ::2])
        _, labels, stats, _ = cv2.connectedComponentsWithStats(joined)
        boxes = 2.0 * np.hstack([stats[1:, :2], stats[1:, :2] + stats[1:, 2:4]]) - 1
        return labels, self._to_level(boxes), stats[1:, 4] / stats[1:, 2:4].prod(1)

    def patches(self, glyphs: Glyphs) -> np.ndarray:
        """Boxes around what may be text that these glyphs do not explain: dense, and larger than a speck."""
        _, boxes, fill = self._components(self._unexplained(glyphs), _box(1.4, 0.9))
        return boxes[(fill > 0.35) & (boxes[:, 2:] - boxes[:, :2] >= 0.4 * self.em).all(1)]

    def drawings(self, glyphs: Glyphs) -> np.ndarray:
        """Boxes around what is neither these glyphs nor rules alone. A drawing's straight lines are part of it."""
        unexplained = self._unexplained(glyphs)
        labels, boxes, _ = self._components(unexplained | self.ruled, _box(0.7, 0.7))
        own, ruled = (
            np.bincount(labels[mask[::2, ::2] > 0], minlength=len(boxes) + 1)[1:] for mask in (unexplained, self.ruled)
        )
        return boxes[own > 0.15 * ruled + EM]

    def to_page(self, boxes: np.ndarray) -> np.ndarray:
        return boxes_around(boxes, levelling(-self.skew))

    @cached_property
    def ground(self) -> np.ndarray:
        """The brightness of the paper or desk, with two pixels to an em. Not level."""
        return cv2.medianBlur(resized(self.small, 2 / (self.em * self.scale)), 5)
