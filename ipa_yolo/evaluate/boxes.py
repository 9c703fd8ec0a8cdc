"""Precision, recall, mAP and accuracy of glyph boxes. Classes are matched by name."""

from typing import Any

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.document import Glyphs
from ipa_yolo.evaluate.text import rate
from ipa_yolo.reader.neighbours import areas, overlap, points_in_boxes
from ipa_yolo.sample import Sample

THRESHOLDS = np.linspace(0.5, 0.95, 10)


def _average_precision(hits: np.ndarray, truths: int) -> np.ndarray:
    """For each IoU threshold, the area under the precision envelope; `hits` has the surest glyph first."""
    precision = hits.cumsum(0) / np.arange(1, len(hits) + 1)[:, None]
    return (np.maximum.accumulate(precision[::-1])[::-1] * hits).sum(0) / truths


class BoxErrors:
    def __init__(self) -> None:
        self.truths: list[tuple[np.ndarray, ...]] = []  # class, area, whether it was found
        self.guesses: list[tuple[np.ndarray, ...]] = []  # class, confidence, a hit at each threshold

    def add(self, sample: Sample, glyphs: Glyphs) -> None:
        glyphs = glyphs[np.argsort(-glyphs.confidence, kind="stable")]
        wanted, found = (np.array([*map(alphabet.class_of, side.symbols)], str) for side in (sample, glyphs))
        # At an IoU of 0.5 or more, each box holds the centre of the other.
        truth, guess = points_in_boxes(glyphs.centres, sample.boxes)
        shared = overlap(sample.boxes[truth], glyphs.boxes[guess]) * (wanted[truth] == found[guess])
        hits, taken = (np.zeros((len(side), len(THRESHOLDS)), bool) for side in (found, wanted))
        order = np.lexsort((-shared, guess))
        for pair in order[shared[order] >= THRESHOLDS[0]]:
            match = (shared[pair] >= THRESHOLDS) & ~hits[guess[pair]] & ~taken[truth[pair]]
            hits[guess[pair]] |= match
            taken[truth[pair]] |= match
        self.truths.append((wanted, areas(sample.boxes), taken[:, 0]))
        self.guesses.append((found, glyphs.confidence, hits))

    def report(self) -> dict[str, Any]:
        wanted, sizes, right = map(np.concatenate, zip(*self.truths, strict=True))
        found, confidence, hits = map(np.concatenate, zip(*self.guesses, strict=True))
        order = np.argsort(-confidence, kind="stable")
        found, hits, classes = found[order], hits[order], {}
        for name in np.unique(wanted).tolist():
            own, own_hits = right[wanted == name], hits[found == name]
            average = _average_precision(own_hits, len(own))
            classes[name] = {
                "boxes": len(own),
                "accuracy": float(own.mean()),
                "precision": rate(int(own_hits[:, 0].sum()), len(own_hits)),
                "ap50": float(average[0]),
                "ap50_95": float(average.mean()),
            }
        large = sizes > (np.median(sizes) if len(sizes) else 0)
        return {
            "boxes": len(wanted),
            "precision": rate(int(right.sum()), len(found)),
            "recall": rate(int(right.sum()), len(wanted)),
            "map50": rate(sum(row["ap50"] or 0 for row in classes.values()), len(classes)),
            "map50_95": rate(sum(row["ap50_95"] or 0 for row in classes.values()), len(classes)),
            "accuracy_large": rate(int(right[large].sum()), int(large.sum())),
            "accuracy_small": rate(int(right[~large].sum()), int((~large).sum())),
            "classes": classes,
        }
