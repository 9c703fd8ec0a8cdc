"""Unlabelled handwriting: pictures of single characters, or scanned sheets of them."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.data.dataset import Entry
from ipa_yolo.data.importers.loose import Glyph, sheets
from ipa_yolo.data.importers.source import Source
from ipa_yolo.errors import indispensable
from ipa_yolo.groups import connected_groups
from ipa_yolo.reader.inputs import files_in
from ipa_yolo.reader.load import IMAGE_SUFFIXES, PageFile
from ipa_yolo.reader.neighbours import around, points_in_boxes
from ipa_yolo.reader.prepare import resized

HELD_OUT = 50
_MAX_PIXELS, _SMALLEST_SHEET = 16_000_000, 400


def _ink(picture: np.ndarray) -> np.ndarray:
    """From 0 for paper to 255, whatever their colours and the light."""
    layers = picture.reshape(*picture.shape[:2], -1)
    small = resized(layers, min(1, 200 / max(layers.shape[:2])))
    ground = np.median(small.reshape(-1, layers.shape[2]), 0)
    if min(layers.shape[:2]) > 600:  # the light may be uneven
        ground = cv2.resize(cv2.medianBlur(np.ascontiguousarray(small), 99), layers.shape[1::-1]).reshape(layers.shape)
    difference = np.abs(layers.astype(np.int16) - ground.astype(np.int16)).mean(2).astype(np.uint8)
    threshold, _ = cv2.threshold(difference, 0, 255, cv2.THRESH_OTSU)
    strong = difference[difference > max(threshold, 20)]
    full = float(np.median(strong)) if strong.size else 255
    return np.interp(np.arange(256), (0.2 * full, 0.95 * full), (0, 255)).astype(np.uint8)[difference]


def _without_rules(ink: np.ndarray, length: int, only_at_rim: bool) -> np.ndarray:
    mask = (ink > 40).view(np.uint8)
    for along in (0, 1):
        shape = (length, 1) if along == 0 else (1, length)
        thick = mask if only_at_rim else cv2.dilate(mask, np.ones((5, 5), np.uint8)[: 1 + 4 * along, : 5 - 4 * along])
        rules = cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones(shape, np.uint8), borderValue=(0,))
        if only_at_rim:
            rim = max(2, round(0.06 * ink.shape[1 - along]))
            (rules[:, rim:-rim] if along == 0 else rules[rim:-rim])[:] = 0
        ink = ink * (1 - cv2.dilate(rules, np.ones((3, 3), np.uint8)))
    return ink


def _blots(ink: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The number of each pixel's blot, and their boxes and areas."""
    _, numbers, stats, _ = cv2.connectedComponentsWithStats((ink > 40).view(np.uint8))
    return numbers - 1, np.hstack([stats[1:, :2], stats[1:, :2] + stats[1:, 2:4]]), stats[1:, 4]


def _glyph(ink: np.ndarray, numbers: np.ndarray, own: list[int], box: np.ndarray) -> np.ndarray:
    part = np.s_[max(0, box[1] - 1) : box[3] + 1, max(0, box[0] - 1) : box[2] + 1]
    near = cv2.dilate(np.isin(numbers[part], own).view(np.uint8), np.ones((3, 3), np.uint8))
    return np.pad(255 - ink[part] * near, 4, constant_values=255)


def _single(ink: np.ndarray) -> Iterator[np.ndarray]:
    """Without its frame, specks, and what reaches in from the neighbours."""
    ink = _without_rules(ink, round(0.45 * min(ink.shape)) | 1, only_at_rim=True)
    numbers, boxes, areas = _blots(ink)
    size = np.array(ink.shape[::-1])
    outside = ((boxes[:, 2:] < 0.1 * size) | (boxes[:, :2] > 0.9 * size)).any(1) & (
        (boxes[:, :2] <= 4) | (boxes[:, 2:] >= size - 4)
    ).any(1)
    if own := np.flatnonzero((areas > 0.004 * areas.sum()) & ~(outside & (areas < 0.05 * areas.sum()))).tolist():
        yield _glyph(ink, numbers, own, around(boxes[own]))


def _character_size(ink: np.ndarray) -> float | None:
    """That of the larger blots on a sheet; None for the picture of one character."""
    _, boxes, areas = _blots(_without_rules(ink, round(0.5 * min(ink.shape)) | 1, only_at_rim=False))
    if len(areas) < 12 or max(ink.shape) < _SMALLEST_SHEET:
        return None
    sides = (boxes[:, 2:] - boxes[:, :2]).max(1)
    order = sides.argsort()
    size = float(sides[order][np.searchsorted(areas[order].cumsum(), 0.8 * areas.sum())])
    # Taking the rules away also cuts the long strokes of one character into pieces, but those are thick.
    is_thin = cv2.distanceTransform((ink > 40).view(np.uint8), cv2.DIST_L2, 3).max() < 0.015 * max(ink.shape)
    return size if is_thin and 16 < size < 0.15 * max(ink.shape) else None


def _cut_up(ink: np.ndarray, size: float) -> Iterator[np.ndarray]:
    """Blots are joined, the most compact pairs first, as long as they fit the square of one character."""
    ink = _without_rules(ink, round(2.5 * size) | 1, only_at_rim=False)
    numbers, boxes, areas = _blots(ink)
    groups = [[blot] for blot in np.flatnonzero(areas > 0.003 * size**2).tolist()]
    for limit in np.arange(0.5, 1.33, 0.03) * size:
        while groups:
            own = np.array([around(boxes[group]) for group in groups], float)
            centres = (own[:, :2] + own[:, 2:]) / 2
            first, second = points_in_boxes(centres, np.hstack([centres - limit, centres + limit]))
            sides = (np.maximum(own[first, 2:], own[second, 2:]) - np.minimum(own[first, :2], own[second, :2])).max(1)
            taken, links = set[int](), []
            for pair in sorted(np.flatnonzero((first < second) & (sides <= limit)), key=sides.__getitem__):
                if not taken & (members := {int(first[pair]), int(second[pair])}):
                    taken |= members
                    links.append((int(first[pair]), int(second[pair])))
            if not links:
                break
            joined = connected_groups([*((index, index) for index in range(len(groups))), *links])
            groups = [[blot for index in indices for blot in groups[index]] for indices in joined]
    for group in groups:
        if 0.5 * size < np.ptp((box := around(boxes[group])).reshape(2, 2), axis=0).max() < 1.8 * size:
            yield _glyph(ink, numbers, group, box)


def _characters(file: Path) -> Iterator[np.ndarray]:
    with indispensable(), PageFile(file) as pages:
        for number in pages.numbers():
            picture = pages.picture(number, colour=True)
            layers = np.asarray(picture)
            if min(layers.shape[:2]) < 8:
                continue
            ink = _ink(resized(layers, min(1, (_MAX_PIXELS / picture.width / picture.height) ** 0.5)))
            size = _character_size(ink)
            yield from _cut_up(ink, size) if size else _single(ink)


def _glyphs(source: Source, files: list[Path]) -> Iterator[Glyph]:
    found = []
    for file in files:
        own = list(_characters(file))
        source.left_out.add("pictures with no writing", file.name, not own)
        found += own
    held_out = set(np.linspace(0, len(found) - 1, min(HELD_OUT, len(found) // 4)).astype(int).tolist())
    return (Glyph(grey, alphabet.HANZI, "val" if index in held_out else "train") for index, grey in enumerate(found))


def hand_files(source: Source) -> Iterator[Entry] | None:
    """For pictures that lie directly in the source; those in folders have their classes."""
    path = source.path
    files = files_in(path, IMAGE_SUFFIXES) if path.is_dir() else [path] * (path.suffix.lower() in IMAGE_SUFFIXES)
    return sheets(_glyphs(source, files)) if files and all(path in (file, file.parent) for file in files) else None
