"""Find pictures, and the labels that belong to them."""

import re

import numpy as np

from ipa_yolo.reader.layout.lines import Phrases
from ipa_yolo.reader.neighbours import around, joined_boxes

MIN_SIDE = 3  # ems
CAPTION = re.compile(
    r"(图|圖|附图|表|附表|续表|續表|地图|Fig|Tab|Map|Plate|Carte|Abb)[a-z]*\.? ?[0-9IVX一二三四五六七八九十]"
)
_MAX_LABEL = 8  # ems; a longer phrase is running text, even over a picture
_LABEL_REACH = 1.4


def figure_boxes(patches: np.ndarray, text: Phrases, em: float, page: np.ndarray) -> np.ndarray:
    """The large patches, except those of the desk and of ornament: at the edge, far from the text or under it."""
    sides = patches[:, 2:] - patches[:, :2]
    patches = patches[(sides.max(1) > 2 * em) & (sides.min(1) > 0.8 * em)]
    inside = ((patches[:, :2] > page[:2] + em) & (patches[:, 2:] < page[2:] - em)).all(1)
    boxes = joined_boxes(patches[inside], (0.6 * em, 0.6 * em))
    boxes = boxes[(boxes[:, 2:] - boxes[:, :2] >= MIN_SIDE * em).all(1)]
    hull = around(text.boxes) + 4 * em * np.array([-1, -1, 1, 1]) if len(text) > 8 else page
    boxes = boxes[((boxes[:, :2] < hull[2:]) & (boxes[:, 2:] > hull[:2])).all(1)]
    lengths = text.right - text.left
    return boxes[
        np.array([lengths[text.within(box)].sum() * em < 0.15 * (box[2:] - box[:2]).prod() for box in boxes], bool)
    ]


def _goes_on(phrases: Phrases, index: int, long: np.ndarray, em: float) -> bool:
    """Whether a short phrase belongs to a long one beside it or above it."""
    left, right, below = phrases.left[index], phrases.right[index], phrases.y[index] - phrases.y
    apart = np.maximum(phrases.left, left) - np.minimum(phrases.right, right)
    # A short line tells its size poorly, so a shared margin counts as well.
    alike = (np.abs(np.log(phrases.em / phrases.em[index])) < 0.12) | (np.abs(phrases.left - left) < 0.3 * em)
    beside, under = (apart < 1.5 * em) & (np.abs(below) < 0.3 * em), (apart < 0) & (below > 0) & (below < 2 * em)
    return bool((long & alike & (beside | under)).any())


def labels_of(box: np.ndarray, phrases: Phrases, is_caption: np.ndarray, em: float) -> np.ndarray:
    """Which phrases are short and in or near a figure, without being part of a paragraph."""
    long = (phrases.right - phrases.left > _MAX_LABEL * em) | is_caption
    free = np.array([not long[i] and not _goes_on(phrases, i, long, em) for i in range(len(phrases))], bool)
    boxes, chosen = phrases.boxes, phrases.within(box) & free
    for _ in range(2):  # a legend lies beyond the axes' numbers
        grown = around(np.vstack([box, boxes[chosen]])) + _LABEL_REACH * em * np.array([-1, -1, 1, 1])
        chosen |= ((boxes[:, 2:] > grown[:2]) & (boxes[:, :2] < grown[2:])).all(1) & free & (phrases.em < 1.05 * em)
    return chosen
