"""The text files that go with an image of a dataset."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from ipa_yolo.errors import UsageError
from ipa_yolo.files import read_text

Fault = Callable[[str], None]


def refuse(fault: str) -> None:
    raise UsageError(fault)


def companion(image: Path, folder: str) -> Path:
    """The text file for an image: its path with the last `images` replaced by `folder`."""
    parts = list(image.with_suffix(".txt").parts)
    if "images" in parts[:-1]:
        parts[len(parts) - 1 - parts[::-1].index("images")] = folder
    elif folder != "labels":
        parts.insert(-1, folder)
    return Path(*parts)


def _numbers(path: Path) -> Iterator[tuple[int, list[float]]]:
    """Those of each line that is not blank; none where it holds anything else."""
    for number, line in enumerate(read_text(path).splitlines() if path.exists() else (), 1):
        try:
            if line.strip():
                yield number, list(map(float, line.split()))
        except ValueError:
            yield number, []


def read_boxes(path: Path, classes: int, fault: Fault = refuse) -> dict[int, list[float]]:
    """Class, left, top, right and bottom as fractions, by line. As in Ultralytics, no file means no boxes."""
    rows = {}
    for number, values in _numbers(path):
        if len(values) == 5:
            _, x, y, width, height = values
            box = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
        elif len(values) > 5 and len(values) % 2:  # a polygon
            box = [min(values[1::2]), min(values[2::2]), max(values[1::2]), max(values[2::2])]
        else:
            fault(f"{path}, line {number}: expected the numbers 'class x y width height'")
            continue
        if not (values[0].is_integer() and 0 <= values[0] < classes):
            fault(f"{path}, line {number}: class {values[0]:g} is not among the {classes} names of data.yaml")
        elif not all(-0.01 <= value <= 1.01 for value in values[1:]) or box[0] >= box[2] or box[1] >= box[3]:
            fault(f"{path}, line {number}: the box is empty or outside the image. Give fractions of the image's size.")
        else:
            rows[number] = [values[0], *box]
    return rows


def read_setting(path: Path, boxes: int, fault: Fault = refuse) -> np.ndarray:
    unknown, rows = np.full((boxes, 3), np.nan), dict(_numbers(path))
    if wrong := [number for number, values in rows.items() if len(values) != 3 or values[1] <= 0]:
        fault(f"{path}, line {wrong[0]}: expected the numbers 'baseline size starts_word'")
    elif rows and len(rows) != boxes:
        fault(f"{path}: {len(rows)} lines for {boxes} boxes. Delete the file.")
    elif rows:
        return np.array(list(rows.values()))
    return unknown
