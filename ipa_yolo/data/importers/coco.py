"""COCO's JSON, in one file or in one for each split."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, Field, FiniteFloat

from ipa_yolo.config import checked
from ipa_yolo.data.dataset import Entry, load_image
from ipa_yolo.data.importers.source import Source, split_named
from ipa_yolo.errors import UsageError
from ipa_yolo.sample import Label, Sample


class _Image(BaseModel):
    id: int | str
    file_name: str
    width: FiniteFloat | None = None
    height: FiniteFloat | None = None


class _Category(BaseModel):
    id: int | str
    name: str = Field(min_length=1, coerce_numbers_to_str=True)


class _Annotation(BaseModel):
    image_id: int | str
    category_id: int | str
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]


class _Coco(BaseModel):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation]


def _entries(source: Source, file: Path, coco: _Coco) -> Iterator[Entry]:
    names = {category.id: unicodedata.normalize("NFC", category.name) for category in coco.categories}
    images, boxes = {image.id for image in coco.images}, defaultdict(list)
    for number, annotation in enumerate(coco.annotations):
        if annotation.image_id not in images or annotation.category_id not in names:
            raise UsageError(f"{file}: annotations.{number}: its image or its category is not in the file")
        boxes[annotation.image_id].append(annotation)
    words = (*re.findall("[a-z]+", file.stem.lower()), file.parent.name)
    split = next(filter(None, map(split_named, words)), "train")
    for image in coco.images:
        path = source.image(image.file_name, file)
        height, width = (grey := load_image(path)).shape
        across, down = width / (image.width or width), height / (image.height or height)
        if abs(across / down - 1) > 0.02:
            raise UsageError(f"{file}: {path} is shown as {width}×{height}, not as {image.width:g}×{image.height:g}")
        labels = []
        for annotation in boxes[image.id]:
            x, y, w, h = annotation.bbox
            label = Label(names[annotation.category_id], x * across, y * down, (x + w) * across, (y + h) * down)
            if inside := label.within(width, height):
                labels.append(inside)
            else:
                source.left_out.add("boxes that are empty or outside their image", path.name)
        yield Entry(split, Sample.of(grey, labels), path.name, path.read_bytes())


def coco_files(source: Source) -> Iterator[Entry] | None:
    files = {
        file: checked(_Coco, values, file)
        for file, values in source.json_files.items()
        if isinstance(values, dict) and "images" in values
    }
    source.names = [unicodedata.normalize("NFC", c.name) for coco in files.values() for c in coco.categories]
    return (entry for file, coco in files.items() for entry in _entries(source, file, coco)) if files else None
