"""Draw sheets of single characters, each in a face of its own, for the classifiers."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from random import Random

import cv2
import numpy as np

from ipa_yolo.errors import UsageError
from ipa_yolo.sample import Sample
from ipa_yolo.synth import clutter
from ipa_yolo.synth.characters import character_set
from ipa_yolo.synth.fonts import EM, Face, Sort, draw
from ipa_yolo.synth.spec import RenderSpec
from ipa_yolo.synth.typecase import TypeCase
from ipa_yolo.synth.wear import print_and_scan

COLUMNS, ROWS = 8, 2
PER_SHEET = COLUMNS * ROWS


def _faces(spec: RenderSpec, split: str) -> dict[Face, float]:
    case = TypeCase(getattr(spec, split).fonts)
    return case.hanzi | case.latin


def character_shares(spec: RenderSpec) -> dict[str, float]:
    """How often training draws each character that its fonts have."""
    drawable = frozenset[str]().union(*(face.characters for face in _faces(spec, "train")))
    shares: dict[str, float] = Counter()  # type: ignore[assignment]
    for name, share in spec.characters.items():
        if not (characters := [character for character in character_set(name) if character in drawable]):
            raise UsageError(f"render.characters: no training font has any of '{name}'")
        for character in characters:
            shares[character] += share / len(characters)
    return dict(shares)


def clean_glyph(face: Face, character: str) -> np.ndarray | None:
    """Dark on white, and not kept in the cache: each is needed once."""
    sort = draw.__wrapped__(face, character)
    return None if sort is None else 255 - sort.ink


class SheetRenderer:
    def __init__(self, spec: RenderSpec, split: str) -> None:
        self.seed, self.split, self.faces, self.wear = spec.seed, split, _faces(spec, split), spec.wear_of(split)
        self.shares = character_shares(spec)
        self.characters, self.cumulative = list(self.shares), np.cumsum(list(self.shares.values())).tolist()

    def faces_with(self, character: str) -> list[Face]:
        return [face for face in self.faces if character in face.characters]

    @cached_property
    def _each_once(self) -> list[tuple[str, Face]]:
        """Every character in every face, the frequent ones tending to come first."""
        pairs = [(character, face) for character in self.characters for face in self.faces_with(character)]
        if not pairs:
            raise UsageError(f"render.{self.split}.fonts has none of the characters")
        waits = np.random.default_rng(self.seed).exponential([1 / self.shares[character] for character, _ in pairs])
        return [pairs[index] for index in waits.argsort()]

    def render(self, index: int, *_tile_size: int) -> Sample:
        rng = Random(f"{self.seed} {self.split} {index}")
        if self.split == "train":
            return self.sheet(rng, rng.choices(self.characters, cum_weights=self.cumulative, k=PER_SHEET))
        pairs = self._each_once
        return self._printed(rng, (pairs[i % len(pairs)] for i in range(index * PER_SHEET, (index + 1) * PER_SHEET)))

    def sheet(self, rng: Random, characters: Sequence[str]) -> Sample:
        choices = ((character, self.faces_with(character)) for character in characters)
        pairs = [(character, rng.choices(faces, [self.faces[f] for f in faces])[0]) for character, faces in choices]
        return self._printed(rng, pairs)

    def _printed(self, rng: Random, pairs: Iterable[tuple[str, Face]]) -> Sample:
        sorts = [(character, sort) for character, face in pairs if (sort := draw(face, character))]
        # Neighbours reach into a crop on most pages, but not in a table or a list.
        pitch, leading = rng.choice((1.0, 1.0, 1.05, 1.15, 1.3)) * EM, rng.uniform(1.1, 1.35) * EM
        forme = np.zeros((round(ROWS * leading + 0.5 * EM), round(COLUMNS * pitch + 0.6 * EM)), np.uint8)
        boxes = []
        for place, (_, sort) in enumerate(sorts):
            centre = 0.3 * EM + (place % COLUMNS + 0.5) * pitch, 0.25 * EM + (place // COLUMNS + 0.5) * leading
            boxes.append(self._set(rng, forme, sort, centre))
        if rng.random() < 0.2 * self.wear:
            clutter.add_specks(rng, forme)
        if rng.random() < 0.1 * self.wear:
            clutter.add_pen_stroke(rng, forme)
        scale = math.exp(rng.uniform(math.log(26), math.log(56))) / EM
        size = round(forme.shape[1] * scale), round(len(forme) * scale)
        image = print_and_scan(rng, forme, size, self.wear)
        scaled = np.array(boxes, np.float32).reshape(-1, 4) * np.tile(np.divide(size, forme.shape[::-1]), 2)
        setting = np.full((len(boxes), 3), np.nan, np.float32)
        return Sample(image, scaled.astype(np.float32), [character for character, _ in sorts], setting)

    def _set(self, rng: Random, forme: np.ndarray, sort: Sort, centre: tuple[float, float]) -> tuple[int, ...]:
        if (longer := max(sort.ink.shape)) > 1.2 * EM:
            sort = sort.scaled(1.2 * EM / longer, 1.2 * EM / longer)
        left, top = round(centre[0] - sort.width / 2), round(centre[1] - sort.height / 2)
        right, bottom = left + sort.width, top + sort.height
        np.maximum(forme[top:bottom, left:right], sort.ink, out=forme[top:bottom, left:right])
        if rng.random() < 0.04 * self.wear:  # an underline
            y = round(centre[1] + EM * rng.uniform(0.5, 0.6))
            cv2.line(forme, (left - 3, y), (right + 3, y), 255, rng.randint(1, 3))
        return left, top, right, bottom
