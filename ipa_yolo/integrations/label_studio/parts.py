"""A task shows a part of a page, since thousands of boxes at once would stall a browser and tire a person."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field

from ipa_yolo.data.lines import Line, Reading, Word, flat
from ipa_yolo.integrations.label_studio.views import View, regions_in
from ipa_yolo.reader.neighbours import around
from ipa_yolo.sample import Label, boxes_of

_MOST_BOXES: dict[View, int] = {"words": 30, "glyphs": 60}
_MOST_GLYPHS = 250
# JSON has no NaN.
_StoredLabel = Annotated[Label, BeforeValidator(lambda row: [np.nan if value is None else value for value in row])]


class Part(BaseModel):
    """What pull needs to know of a task, kept in its `meta`. Places are in the pixels of the page."""

    format: Literal[1] = 1
    page: str  # the address of the whole image
    name: str
    split: Literal["train", "val", "test"] = "train"
    names: list[str] = []  # of the dataset that it came from
    parts: int = 1
    window: tuple[int, int, int, int]
    veiled: list[tuple[float, float, float, float]] = []  # the words of other parts
    labelled: dict[str, list[_StoredLabel]] | None = None  # by region, where a dataset was pushed
    read: dict[str, Annotated[list[_StoredLabel], Field(min_length=1)]] = {}


def numbered(prefix: str, regions: Iterable[Word]) -> dict[str, Word]:
    return {f"{prefix}{number}": region for number, region in enumerate(regions)}


def whole_image(reading: Reading, view: View, prefix: str, name: str = "") -> Part:
    """For a task that someone added in Label Studio itself."""
    height, width = reading.grey.shape
    read = numbered(prefix, regions_in(reading.lines, view))
    return Part(page="", name=name, window=(0, 0, width, height)).model_copy(update={"read": read})


def _fits(lines: list[Line], view: View, room: float = 1) -> bool:
    return len(regions_in(lines, view)) <= room * _MOST_BOXES[view] and len(flat(lines)) <= room * _MOST_GLYPHS


def grouped(lines: list[Line], view: View, em: float) -> Iterator[list[Line]]:
    """Runs of lines that stand under one another. An image with little text stays whole."""
    if _fits(lines, view, 2):
        yield lines
        return
    group: list[Line] = []
    previous = np.zeros(4)
    for line in lines:
        box = around(boxes_of(flat([line])))
        follows = box[0] < previous[2] and box[2] > previous[0] and -em < box[1] - previous[1] < 5 * em
        if group and not (follows and _fits([*group, line], view)):
            yield group
            group = []
        previous = np.r_[min(box[0], previous[0]), box[1], max(box[2], previous[2]), box[3]] if group else box
        group.append(line)
    yield group


def window_of(lines: list[Line], em: float, width: int, height: int) -> tuple[int, int, int, int]:
    """With room to see a glyph that was missed at the end of a line."""
    box = around(boxes_of(flat(lines))) + em * np.array([-1.5, -0.4, 1.5, 0.4]) + (0, 0, 1, 1)
    left, top, right, bottom = box.clip(0, (width, height, width, height)).astype(int).tolist()
    return left, top, right, bottom
