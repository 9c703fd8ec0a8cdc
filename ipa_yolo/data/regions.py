"""Tasks, annotations and regions, as Label Studio's API and its exports give them."""

import math
import unicodedata
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from pydantic import AliasChoices, BaseModel, Field, FiniteFloat

from ipa_yolo.config import checked

# Where a region's name may stand, the likeliest first.
_NAMING_KEYS = ("rectanglelabels", "labels", "choices", "taxonomy", "text")


class Result(BaseModel):
    id: str | int | None = None
    type: str = ""
    from_name: str = ""
    to_name: str = ""
    item_index: int | None = None  # of an image among several
    value: dict[str, Any] = {}


class Annotation(BaseModel):
    id: int | None = None
    result: list[Result] | None = None
    was_cancelled: bool | None = False
    ground_truth: bool | None = False
    updated_at: str | None = None


class Task(BaseModel):
    id: int | str | None = None
    data: dict[str, Any]
    meta: dict[str, Any] | None = None
    annotations: list[Annotation] = Field([], validation_alias=AliasChoices("annotations", "completions"))
    predictions: list[Any] = []
    drafts: list[Any] = []


class _Rectangle(BaseModel):
    """In percent of the image, and turned clockwise about its top left corner."""

    x: FiniteFloat
    y: FiniteFloat
    width: FiniteFloat
    height: FiniteFloat
    rotation: FiniteFloat | None = 0


class Region(NamedTuple):
    id: str
    first: Result
    rectangle: _Rectangle | None  # None for a polygon, a point or a brush stroke
    names: list[str]

    def box(self, width: int, height: int) -> tuple[float, float, float, float]:
        """The upright box around it, in the pixels of an image of this size."""
        assert self.rectangle
        x, y, across, down, degrees = (value or 0 for value in self.rectangle.model_dump().values())
        cos, sin, scale = math.cos(math.radians(degrees)), math.sin(math.radians(degrees)), (width / 100, height / 100)
        corners = np.array([(0, 0), (across, 0), (0, down), (across, down)]) * scale
        corners = corners @ np.array([[cos, sin], [-sin, cos]]) + np.multiply((x, y), scale)
        return *corners.min(0).tolist(), *corners.max(0).tolist()


def _names(results: list[Result]) -> list[str]:
    for key in _NAMING_KEYS:
        listed = (value if isinstance(value := result.value.get(key) or [], list) else [value] for result in results)
        # A taxonomy gives the whole path to each name.
        names = [name[-1] if isinstance(name, list) and name else name for own in listed for name in own]
        if names := [unicodedata.normalize("NFC", str(name)) for name in names if name != ""]:
            return list(dict.fromkeys(names))
    return []


def regions_of(annotation: Annotation, place: str) -> list[Region]:
    """Results that share an id describe one region. What has no place in the image is left out."""
    groups: dict[object, list[Result]] = defaultdict(list)
    for number, result in enumerate(annotation.result or ()):
        if result.value.keys() & {"x", "points", "rle", "vertices"}:
            groups[number if result.id is None else result.id, *map(str, map(result.value.get, "xy"))].append(result)
    regions = []
    for first, *others in groups.values():
        is_box = "height" in first.value or first.type.startswith("rectangle")
        rectangle = checked(_Rectangle, first.value, f"{place}: a box") if is_box else None
        regions.append(Region(str(first.id), first, rectangle, _names([first, *others])))
    return regions
