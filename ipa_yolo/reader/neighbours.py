"""Find boxes that meet, in time that grows with their number and not with its square."""

import numpy as np


def _ranges(starts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All the ranges laid end to end, and for each element the range that it is from."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return np.arange(len(owners)) + np.repeat(starts - (np.cumsum(counts) - counts), counts), owners


def points_in_boxes(points: np.ndarray, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a box and a point within it, as two arrays of indices, ordered by box."""
    if not len(points) or not len(boxes):
        return np.zeros(0, int), np.zeros(0, int)
    # Points are sorted along horizontal bands, so that a box covers one run of them in each band.
    origin = np.minimum(points.min(0), boxes[:, :2].min(0)).astype(float)
    points, boxes = points - origin, boxes - np.tile(origin, 2)
    band = max(1.0, float(np.median(boxes[:, 3] - boxes[:, 1])))
    length = max(points[:, 0].max(), boxes[:, 2].max()) + 1
    keys = points[:, 1] // band * length + points[:, 0]
    order = keys.argsort()
    first, last = (boxes[:, 1] // band).astype(int), (boxes[:, 3] // band).astype(int)
    bands, searching = _ranges(first, (last - first + 1).clip(min=0))
    starts = np.searchsorted(keys[order], bands * length + boxes[searching, 0])
    ends = np.searchsorted(keys[order], bands * length + boxes[searching, 2], "right")
    positions, runs = _ranges(starts, (ends - starts).clip(min=0))
    box, point = searching[runs], order[positions]
    within = (points[point, 1] >= boxes[box, 1]) & (points[point, 1] <= boxes[box, 3])
    return box[within], point[within]


def overlap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """IoU of boxes, row by row."""
    sides = (np.minimum(first[:, 2:], second[:, 2:]) - np.maximum(first[:, :2], second[:, :2])).clip(min=0)
    shared = sides[:, 0] * sides[:, 1]
    return shared / (areas(first) + areas(second) - shared + 1e-9)


def areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def cheapest(owners: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """For each distinct owner, the position of its cheapest entry."""
    order = np.lexsort((costs, owners))
    return order[np.diff(owners[order], prepend=-1) != 0]


def joined_boxes(boxes: np.ndarray, reach: tuple[float, float]) -> np.ndarray:
    """Join boxes that come within reach of one another, until none do. For the few large boxes of a page."""
    joined = np.zeros((0, 4))
    for box in boxes:
        while (near := ((joined[:, :2] < box[2:] + reach) & (joined[:, 2:] > box[:2] - reach)).all(1)).any():
            box, joined = around(np.vstack([box, joined[near]])), joined[~near]
        joined = np.vstack([joined, box])
    return joined


def around(boxes: np.ndarray) -> np.ndarray:
    return np.r_[boxes[:, :2].min(0), boxes[:, 2:].max(0)]
