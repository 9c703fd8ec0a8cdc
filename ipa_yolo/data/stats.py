"""Count the boxes of a dataset, and show what each class looks like."""

from collections import Counter, defaultdict
from html import escape
from random import Random

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.data.dataset import Dataset
from ipa_yolo.data.html import html_page, html_picture
from ipa_yolo.progress import Progress, unseen
from ipa_yolo.reader.crops import cut_crops

_EXAMPLES, _SIDE = 12, 40


class Stats:
    def __init__(self, dataset: Dataset, progress: Progress = unseen) -> None:
        self.images, self.boxes = Counter[str](), {name: Counter[str]() for name in dataset.names}
        self.examples: dict[str, list[np.ndarray]] = defaultdict(list)
        rng = Random(0)
        for split, sample, *_ in progress(dataset.entries(), "images"):
            self.images[split] += 1
            for name, box in zip(sample.symbols, sample.boxes, strict=True):
                self.boxes[name][split] += 1
                seen = self.boxes[name].total()
                # Reservoir sampling: each box is as likely to be shown.
                if (place := seen - 1 if seen <= _EXAMPLES else rng.randrange(seen)) < _EXAMPLES:
                    self.examples[name][place : place + 1] = cut_crops(sample.image, box[None], _SIDE)

    def rows(self) -> list[tuple[str, list[int]]]:
        """Each class with its boxes in each split, the commonest first."""
        ordered = sorted(self.boxes.items(), key=lambda item: -item[1].total())
        return [(name, [counts[split] for split in self.images]) for name, counts in ordered]

    def _picture(self, name: str) -> str:
        if not self.examples[name]:
            return ""
        return html_picture(np.hstack([np.pad(crop, 2, constant_values=255) for crop in self.examples[name]]))

    def html(self) -> str:
        head = "".join(f"<th>{title}" for title in ("class", *self.images))
        rows = (
            f"<tr><td>{escape(alphabet.shown(name))}{''.join(f'<td>{n}' for n in counts)}<td>{self._picture(name)}\n"
            for name, counts in self.rows()
        )
        return html_page("Classes", f"<table><tr>{head}{''.join(rows)}</table>")
