"""A labelled image: what the renderer draws, datasets store and training reads."""

from dataclasses import dataclass

import numpy as np

from ipa_yolo import alphabet

TEXT_SIZE = 32  # the em, in pixels, at which the detector learns and reads


@dataclass(frozen=True)
class Sample:
    """`setting` has a row a box: baseline y, type size, and 1 where a word starts. NaN is unknown."""

    image: np.ndarray  # grey, uint8
    boxes: np.ndarray  # x0, y0, x1, y1 in pixels
    symbols: list[str]
    setting: np.ndarray

    @property
    def text_size(self) -> float:
        if np.isfinite(self.setting[:, 1]).any():
            return float(np.nanmedian(self.setting[:, 1]))
        # Letters are 0.6 em high on average, and hanzi 0.9.
        ems = [
            height / (0.9 if alphabet.class_of(symbol) == alphabet.HANZI else 0.6)
            for height, symbol in zip(self.boxes[:, 3] - self.boxes[:, 1], self.symbols, strict=True)
            if not alphabet.is_mark(symbol)
        ]
        return float(np.median(ems)) if ems else TEXT_SIZE
