"""Undo the curl and perspective of a photographed page, in the places of its glyphs rather than its pixels."""

from dataclasses import replace

import numpy as np

from ipa_yolo.document import Glyphs
from ipa_yolo.reader.ink import RulePoints
from ipa_yolo.reader.layout.lines import Phrases
from ipa_yolo.reader.neighbours import around

_KNOTS = 8  # across the page, between which the curl is straight
_MIN_LENGTH = 5  # ems; a shorter phrase says little about its slope


class Flattening:
    """Fitted so that baselines and lying rules become level, and margins and upright rules plumb."""

    def __init__(
        self, glyphs: Glyphs, phrases: Phrases, lying: RulePoints, upright: RulePoints, em: float, vertical: bool
    ) -> None:
        hull = around(phrases.boxes)
        self.centre, self.half = (hull[:2] + hull[2:]) / 2, (hull[2:] - hull[:2]).clip(min=em) / 2
        long = phrases[(phrases.right - phrases.left > _MIN_LENGTH * em) & (not vertical)]
        feet = np.stack([glyphs.centres[:, 0], glyphs.baselines], 1)[long.rows]
        groups = np.repeat(-1 - np.arange(len(long)), long.counts)
        near = self._is_near(lying.points, em)
        self.curl = self._fit_curl(np.vstack([feet, lying.points[near]]), np.r_[groups, lying.rule[near]])
        starts = np.stack([phrases.left, phrases.left_y], 1)
        self.lean = self._fit_lean(np.vstack([starts, upright.points[self._is_near(upright.points, em)][::3]]), em)

    def _is_near(self, points: np.ndarray, em: float) -> np.ndarray:
        """The edges of the book do not curl as its page does."""
        return (np.abs(points - self.centre) < self.half + 1.5 * em).all(1)

    def _shapes(self, points: np.ndarray) -> np.ndarray:
        x, y = ((points - self.centre) / self.half).clip(-1, 1).T
        hats = (1 - np.abs((x[:, None] + 1) * (_KNOTS - 1) / 2 - np.arange(_KNOTS))).clip(0)
        return np.hstack([hats, hats * y[:, None], hats * y[:, None] ** 2])

    def _fit_curl(self, points: np.ndarray, groups: np.ndarray) -> np.ndarray:
        every = 1 + len(points) // 1000
        points, groups = points[::every], np.unique(groups[::every], return_inverse=True)[1]
        table = np.column_stack([self._shapes(points), points[:, 1]])
        sums = np.zeros((groups.max(initial=0) + 1, table.shape[1]))
        np.add.at(sums, groups, table)
        table -= (sums / np.bincount(groups, minlength=1).clip(min=1)[:, None])[groups]
        bends = np.kron(np.eye(3), np.diff(np.eye(_KNOTS), 2, axis=0))
        products = table.T @ table
        return np.linalg.solve(
            products[:-1, :-1] + 0.3 * bends.T @ bends + 0.02 * np.eye(3 * _KNOTS), products[:-1, -1]
        )

    def _fit_lean(self, points: np.ndarray, em: float) -> np.ndarray:
        """The slant of the middle of the page, and how it changes towards the sides."""
        x, y = (points - self.centre).T
        best = np.zeros(2)
        for axis in (0, 1, 0):
            trials = np.tile(best, (41, 1))
            trials[:, axis] = np.linspace(-0.08, 0.08, 41)
            places = (x - (trials[:, :1] + trials[:, 1:] * x / self.half[0]) * y) / (em / 4)
            bins = (places - places.min()).astype(int)
            width = bins.max() + 3
            counts = np.convolve(
                np.bincount((bins + width * np.arange(41)[:, None]).ravel(), None, 41 * width), (1, 2, 1), "same"
            )
            # Without a clear gain the page is taken to be flat.
            best = trials[((counts.reshape(41, -1) ** 2).sum(1) * (1 - 3 * np.abs(trials[:, axis]))).argmax()]
        return best

    def shift(self, points: np.ndarray) -> np.ndarray:
        x, y = (points - self.centre).T
        return -np.stack([(self.lean[0] + self.lean[1] * x / self.half[0]) * y, self._shapes(points) @ self.curl], 1)

    def boxes(self, boxes: np.ndarray) -> np.ndarray:
        return boxes + np.tile(self.shift((boxes[:, :2] + boxes[:, 2:]) / 2), 2)

    def glyphs(self, glyphs: Glyphs) -> Glyphs:
        shift = self.shift(glyphs.centres)
        return replace(glyphs, boxes=glyphs.boxes + np.tile(shift, 2), baselines=glyphs.baselines + shift[:, 1])

    def rules(self, rules: RulePoints) -> RulePoints:
        return rules._replace(points=rules.points + self.shift(rules.points))
