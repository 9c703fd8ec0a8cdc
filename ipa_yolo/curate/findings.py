"""All that is found in a dataset."""

from collections import Counter, defaultdict
from collections.abc import Iterable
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
from ipa_yolo.sample import Sample, digest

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


class _Seen(NamedTuple):
    """What is kept of one picture."""

    size: tuple[int, int]
    likeness: Likeness
    symbols: list[str]
    boxes: np.ndarray
    evidence: Evidence | None
    glyph_digests: list[str]


def _glyph_digests(sample: Sample) -> list[str]:
    """Empty but for sheets of loose glyphs, which are pure white between them: in running text, glyphs do repeat."""
    grey = sample.image
    is_sheet = np.isnan(sample.setting).all() and grey[0].min() == 255 and np.median(grey) == 255
    inks = (grey[top:bottom, left:right] for left, top, right, bottom in sample.boxes.round().clip(0).astype(int))
    return [digest(ink) if is_sheet and ink.size >= 100 else "" for ink in inks]


def _repeated(digests: Iterable[str]) -> list[list[int]]:
    rows = defaultdict(list)
    for row, key in enumerate(digests):
        rows[key].append(row)
    return [group for key, group in rows.items() if key and len(group) > 1]


def examine(dataset: Dataset, model: Models = None, progress: Progress = unseen) -> Findings:
    recogniser, embedder, files = Reader(model).recogniser, OnnxNetwork("hanzi"), dataset.files()

    def looked_at(file: ImageFile) -> _Seen:
        sample = dataset.entry(file).sample
        size, likeness = (sample.image.shape[1], len(sample.image)), Likeness.of(sample.image)
        evidence = evidence_of(sample, recogniser, embedder) if sample.symbols else None
        return _Seen(size, likeness, sample.symbols, sample.boxes, evidence, _glyph_digests(sample))

    seen = [own for _, own in zip(progress(files, "images"), in_parallel(looked_at, files), strict=True)]
    symbols = [symbol for own in seen for symbol in own.symbols]
    if len(symbols) < 2:
        raise UsageError(f"{dataset.path}: there are no labels to curate")
    evidence = Evidence._make(map(np.concatenate, zip(*(own.evidence for own in seen if own.evidence), strict=True)))
    ends = np.cumsum([0, *(len(own.symbols) for own in seen)]).tolist()
    doubts, suggestions = suspicion(symbols, evidence)
    return Findings(
        dataset,
        [Picture(files[i], own.size, own.likeness.digest, range(ends[i], ends[i + 1])) for i, own in enumerate(seen)],
        owners=np.repeat(range(len(files)), np.diff(ends)),
        symbols=symbols,
        boxes=np.concatenate([own.boxes for own in seen]),
        suspicion=doubts,
        suggestions=suggestions,
        points=_plot(evidence.features),
        duplicates=connected_groups(duplicate_pairs([own.likeness for own in seen])),
        repeated_glyphs=_repeated(key for own in seen for key in own.glyph_digests),
    )
