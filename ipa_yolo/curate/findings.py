"""All that is found in a dataset."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from ipa_yolo.curate.duplicates import Likeness, duplicate_pairs
from ipa_yolo.curate.suspects import Evidence, evidence_of, suspicion
from ipa_yolo.data.dataset import Dataset, ImageFile
from ipa_yolo.errors import UsageError
from ipa_yolo.groups import connected_groups
from ipa_yolo.progress import Progress, unseen
from ipa_yolo.reader.network import Models, OnnxNetwork
from ipa_yolo.reader.reader import Reader
from ipa_yolo.reader.threads import in_parallel
from ipa_yolo.sample import digest

RARE = 10  # boxes
SUSPECT_SHARE = 0.04


class Picture(NamedTuple):
    file: ImageFile
    size: tuple[int, int]
    digest: str
    rows: range  # of its labels among all

    @property
    def name(self) -> str:
        return f"{self.file.split}/{self.file.name}"


@dataclass(frozen=True)
class Findings:
    """Arrays have a row for each label of the dataset."""

    dataset: Dataset
    pictures: list[Picture]
    owners: np.ndarray  # the number of its picture
    symbols: list[str]
    boxes: np.ndarray
    suspicion: np.ndarray
    suggestions: list[str]
    points: np.ndarray  # in the embedding plot
    duplicates: list[list[int]]  # of pictures
    repeated_glyphs: list[list[int]]  # of labels, in datasets of loose glyphs

    @property
    def leaks(self) -> list[list[int]]:
        return [group for group in self.duplicates if len({self.pictures[index].file.split for index in group}) > 1]

    @property
    def rare(self) -> dict[str, int]:
        return {name: count for name, count in Counter(self.symbols).most_common()[::-1] if count < RARE}

    @property
    def suspects(self) -> list[int]:
        """The most suspect first."""
        order = np.argsort(-self.suspicion, kind="stable")
        return order[: max(round(SUSPECT_SHARE * len(order)), min(len(order), 20))].tolist()


def _plot(features: np.ndarray) -> np.ndarray:
    """The two directions in which the features differ most."""
    if len(features) < 3:
        return np.zeros((len(features), 2))
    mean, directions = cv2.PCACompute(features[:: len(features) // 20_000 + 1], np.empty(0), maxComponents=2)
    return (features - mean) @ directions.T


def examine(dataset: Dataset, model: Models = None, progress: Progress = unseen) -> Findings:
    recogniser, embedder, files = Reader(model).recogniser, OnnxNetwork("hanzi"), dataset.files()

    def looked_at(file: ImageFile) -> tuple:
        sample = dataset.entry(file).sample
        # Sheets of loose glyphs are pure white between them; in running text, glyphs may well repeat.
        is_sheet = np.isnan(sample.setting).all() and sample.image[0].min() == 255 and np.median(sample.image) == 255
        inks = (
            sample.image[top:bottom, left:right]
            for left, top, right, bottom in sample.boxes.round().clip(0).astype(int)
        )
        glyphs = [digest(ink) if is_sheet and ink.size >= 100 else "" for ink in inks]
        evidence = evidence_of(sample, recogniser, embedder) if sample.symbols else None
        return sample.image.shape[::-1], Likeness.of(sample.image), sample.symbols, sample.boxes, evidence, glyphs

    results = [result for _, result in zip(progress(files, "images"), in_parallel(looked_at, files), strict=True)]
    sizes, likenesses, own_symbols, boxes, evidence, glyphs = zip(*results, strict=True)
    symbols, ends = [symbol for own in own_symbols for symbol in own], np.cumsum([0, *map(len, own_symbols)]).tolist()
    if len(symbols) < 2:
        raise UsageError(f"{dataset.path}: there are no labels to curate")
    whole = Evidence._make(np.concatenate(column) for column in zip(*filter(None, evidence), strict=True))
    pictures = [
        Picture(file, sizes[i], likenesses[i].digest, range(ends[i], ends[i + 1])) for i, file in enumerate(files)
    ]
    owners, first_with = np.repeat(range(len(files)), np.diff(ends)), dict[str, int]()
    same = [
        (first_with.setdefault(key, row), row) for row, key in enumerate(key for own in glyphs for key in own) if key
    ]
    duplicates, repeated = (
        [g for g in connected_groups(pairs) if len(g) > 1] for pairs in (duplicate_pairs(likenesses), same)
    )
    judged = suspicion(symbols, whole)
    return Findings(
        dataset, pictures, owners, symbols, np.concatenate(boxes), *judged, _plot(whole.features), duplicates, repeated
    )
