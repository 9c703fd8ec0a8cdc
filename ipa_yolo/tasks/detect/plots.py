"""Draw boxes with their symbols. Ultralytics' annotator would download a font that has no IPA."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from ultralytics.utils.ops import xywhn2xyxy
from ultralytics.utils.plotting import colors

from ipa_yolo import alphabet

_FONT = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
_MAX_TILES = 8


def annotated(image: Image.Image, boxes: np.ndarray, classes: Iterable[float], names: dict[int, str]) -> Image.Image:
    image = image.convert("RGB")
    pen = ImageDraw.Draw(image)
    height = np.median(boxes[:, 3] - boxes[:, 1]) if len(boxes) else 0
    font = ImageFont.truetype(_FONT, max(9, round(0.5 * height)))
    for box, index in zip(boxes.tolist(), map(int, classes), strict=True):
        pen.rectangle(box, outline=colors(index))
        label = "◌" + names[index] if alphabet.is_mark(names[index]) else names[index]
        pen.text((box[0], box[1] - 1), label, (200, 0, 0), font, "ls")
    return image


def plot_batch(batch: dict[str, Any], names: dict[int, str], path: Path) -> None:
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
