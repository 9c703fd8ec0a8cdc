"""A labelled image: what the renderer draws, datasets store and training reads."""

from dataclasses import dataclass

import numpy as np

TEXT_SIZE = 32  # the em, in pixels, at which the detector learns and reads


@dataclass(frozen=True)
class Sample:
    """`setting` has a row a box: baseline y, type size, and 1 where a word starts. NaN is unknown."""

    image: np.ndarray  # grey, uint8
    boxes: np.ndarray  # x0, y0, x1, y1 in pixels
    symbols: list[str]
    setting: np.ndarray
