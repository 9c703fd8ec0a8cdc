"""Choose anchor boxes, and give each true box its slots on the grid."""

from itertools import product

import numpy as np

# A slot's claim on a box fades from 1 to 0 between these values. A sharp edge would be noise to learn from.
FADE_X, FADE_Y = (0.55, 1.05), (0.5, 0.85)  # strides from the centre of the box
FADE_FIT = (0.95, 0.72)  # the anchor's overlap with the box, as a share of the best anchor's


def shape_overlap(sizes: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """IoU of each size with each anchor, both centred."""
    shared = np.minimum(sizes[:, None], anchors).prod(2)
    return shared / (sizes.prod(1)[:, None] + anchors.prod(1) - shared)


def kmeans_anchors(sizes: np.ndarray, count: int) -> list[list[float]]:
    """K-means over box sizes, with 1 - IoU as the distance, as in YOLOv2."""
    sizes = sizes[np.argsort(sizes.prod(1))].clip(min=1)
    anchors = sizes[np.linspace(0.03 * len(sizes), 0.97 * len(sizes), count).astype(int)]
    for _ in range(30):
        nearest = shape_overlap(sizes, anchors).argmax(1)
        for index in np.unique(nearest):
            anchors[index] = sizes[nearest == index].mean(0)
    return anchors.astype(float).round(1).tolist()


def _fading(values: np.ndarray, between: tuple[float, float]) -> np.ndarray:
    return ((between[1] - values) / (between[1] - between[0])).clip(0, 1)


def assign(
    images: np.ndarray, boxes: np.ndarray, anchors: np.ndarray, stride: tuple[int, int], grid: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Slots (image, row, column, anchor) within `grid`, the box that owns each, and how firmly, up to 1.

    A box takes the cells around its centre with its best anchors. Where boxes compete, each is served
    once before any is served twice, and one that loses its best slot takes the next best.
    """
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2 / stride - 0.5
    cells = np.floor(centres)[:, None] + list(product((0, 1), repeat=2))
    cells = cells.clip(0, (grid[2] - 1, grid[1] - 1))
    distance = np.abs(cells - centres[:, None])
    fit = shape_overlap((boxes[:, 2:] - boxes[:, :2]).clip(min=1), anchors)
    fit /= fit.max(1, keepdims=True)
    cost = (distance.sum(2)[:, :, None] + 4 * (1 - fit[:, None])).reshape(len(boxes), 4 * len(anchors))
    nearness = _fading(distance[..., 0], FADE_X) * _fading(distance[..., 1], FADE_Y)
    claim = (nearness[:, :, None] * _fading(fit, FADE_FIT)[:, None]).reshape(cost.shape)
    first_slots = (images[:, None] * grid[1] + cells[..., 1].astype(int)) * grid[2] + cells[..., 0].astype(int)
    options = (first_slots[:, :, None] * len(anchors) + np.arange(len(anchors))).reshape(cost.shape)

    first_choice = np.arange(len(boxes)), cost.argmin(1)
    claim[first_choice], cost[first_choice] = 1, cost[first_choice] - 100
    wanted = claim > 0.05
    order = cost[wanted].argsort(kind="stable")
    slots, winners = np.unique(options[wanted][order], return_index=True)
    owners, claims = wanted.nonzero()[0][order][winners], claim[wanted][order][winners]
    firm = dict(zip(slots[claims == 1].tolist(), owners[claims == 1].tolist(), strict=True))
    for box in sorted(set(range(len(boxes))).difference(firm.values())):
        free = (slot for slot in options[box, cost[box].argsort()].tolist() if slot not in firm)
        if (slot := next(free, None)) is not None:
            firm[slot] = box
    faint = ~np.isin(slots, list(firm))
    slots = np.r_[np.fromiter(firm, int), slots[faint]]
    owners = np.r_[np.fromiter(firm.values(), int), owners[faint]]
    claims = np.r_[np.ones(len(firm)), claims[faint]].astype(np.float32)
    return np.stack(np.unravel_index(slots, grid), 1), owners, claims
