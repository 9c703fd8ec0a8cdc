"""Paint over text that has no labels, which a detector would otherwise learn to overlook."""

import cv2
import numpy as np

from ipa_yolo.reader.prepare import resized


def covered(shape: tuple[int, ...], boxes: np.ndarray, margin: tuple[float, float] = (0, 0)) -> np.ndarray:
    """The pixels in the boxes, which are widened by a margin in x and in y."""
    mask, grown = np.zeros(shape[:2], bool), boxes.reshape(-1, 4) + np.r_[np.negative(margin), margin]
    for left, top, right, bottom in np.hstack([np.floor(grown[:, :2]), np.ceil(grown[:, 2:])]).clip(0).astype(int):
        mask[top:bottom, left:right] = True
    return mask


def blanked(grey: np.ndarray, mask: np.ndarray, em: float) -> np.ndarray:
    """With the paper's own brightness under the mask."""
    if not mask.any():
        return grey
    paper = cv2.morphologyEx(resized(grey, min(1, 8 / em)), cv2.MORPH_CLOSE, np.ones((11, 11), np.uint8))
    return np.where(mask, cv2.resize(cv2.blur(paper, (5, 5)), grey.shape[::-1]), grey)
