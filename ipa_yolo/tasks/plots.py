"""Draw boxes and crops with their symbols. Ultralytics' annotator would download a font that has no IPA."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from torch import Tensor
from ultralytics.utils.ops import xywhn2xyxy
from ultralytics.utils.plotting import colors

from ipa_yolo import alphabet
from ipa_yolo.synth.catalogue import catalogue

_FONT = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
_MAX_TILES = 8
_MAX_CROPS, _CROP_SIDE = 64, 64


@cache
def _font(size: int, hanzi: bool) -> ImageFont.FreeTypeFont:
    installed = [path for family in catalogue().values() if hanzi and family.hanzi for path in family.paths()]
    return ImageFont.truetype(installed[0] if installed else _FONT, size)


def write_label(pen: ImageDraw.ImageDraw, start: tuple[float, float], name: str, size: int) -> None:
    pen.text(start, alphabet.shown(name), (200, 0, 0), _font(size, alphabet.is_hanzi(name[0])), "ls")


def annotated(image: Image.Image, boxes: np.ndarray, classes: Iterable[float], names: dict[int, str]) -> Image.Image:
    image = image.convert("RGB")
    pen = ImageDraw.Draw(image)
    height = np.median(boxes[:, 3] - boxes[:, 1]) if len(boxes) else 0
    for box, index in zip(boxes.tolist(), map(int, classes), strict=True):
        pen.rectangle(box, outline=colors(index))
        write_label(pen, (box[0], box[1] - 1), names[index], max(9, round(0.5 * height)))
    return image


def plot_boxes(batch: dict[str, Any], names: dict[int, str], path: Path) -> None:
    images = (batch["img"][:_MAX_TILES, 0] * 255).byte().cpu().numpy()
    height, width = 2 * images.shape[1], 2 * images.shape[2]
    columns = min(2, len(images))
    sheet = Image.new("RGB", (columns * width, -(-len(images) // columns) * height), "white")
    for index, image in enumerate(images):
        own = batch["batch_idx"] == index
        boxes = xywhn2xyxy(batch["bboxes"][own], width, height).cpu().numpy()
        tile = annotated(Image.fromarray(image).resize((width, height)), boxes, batch["cls"][own].flatten(), names)
        sheet.paste(tile, (index % columns * width, index // columns * height))
    sheet.save(path)


def plot_crops(images: Tensor, labels: Tensor, names: dict[int, str], path: Path) -> None:
    crops, columns = (images[:_MAX_CROPS, 0] * 255).byte().cpu().numpy(), 8
    sheet = Image.new("RGB", (columns * 2 * _CROP_SIDE, -(-len(crops) // columns) * _CROP_SIDE), "white")
    for index, (crop, label) in enumerate(zip(crops, labels.tolist(), strict=False)):
        x, y = index % columns * 2 * _CROP_SIDE, index // columns * _CROP_SIDE
        sheet.paste(Image.fromarray(crop).resize((_CROP_SIDE, _CROP_SIDE)), (x, y))
        write_label(ImageDraw.Draw(sheet), (x + _CROP_SIDE + 4, y + 0.7 * _CROP_SIDE), names[label], _CROP_SIDE // 2)
    sheet.save(path)
