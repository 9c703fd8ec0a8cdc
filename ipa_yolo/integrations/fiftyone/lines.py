"""The samples for a reader's errors: one for each line of text."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ipa_yolo import alphabet
from ipa_yolo.data.lines import true_page
from ipa_yolo.evaluate.lines import LineErrors, line_errors, located
from ipa_yolo.evaluate.spots import Spots, page_spots, text_spots
from ipa_yolo.integrations.fiftyone.samples import Document, detection, labels, picture
from ipa_yolo.integrations.fiftyone.scores import scores
from ipa_yolo.integrations.fiftyone.sources import Model, Unit, fingerprint
from ipa_yolo.reader.ink import boxes_around
from ipa_yolo.reader.load import PageImage, load_pages

_HEIGHT = 48  # pixels of a line in its picture
_MARGIN, _CAPTION = 10, 110  # the App writes the texts over the foot of a picture
_WIDTH = 760  # at least, so that short lines have room for their texts


def _reading(unit: Unit, pages: Iterable[tuple[int, np.ndarray]], model: Model, folder: Path) -> Spots:
    if not (path := folder / "readings" / f"{fingerprint(unit.picture_version, model.version)}.npz").exists():
        path.parent.mkdir(exist_ok=True)
        page_spots([model.reader.read_page(PageImage(*page)) for page in pages]).save(path)
    return Spots.load(path)


def _cut_out(grey: np.ndarray, line: LineErrors) -> tuple[np.ndarray, np.ndarray]:
    """The picture of a line, upright, and the 2×3 map to it from the page."""
    box = line.box if np.ptp(line.box[::2]) else np.array([0, 0, *grey.shape[::-1]])  # nothing was read
    cos, sin = np.cos(np.radians(line.turn)).round(), np.sin(np.radians(line.turn)).round()
    turning = np.array([[cos, sin, 0], [-sin, cos, 0]])
    level = boxes_around(box[None], turning)[0]
    width, height = (level[2:] - level[:2]).clip(1)
    scale = min(max(_HEIGHT / min(width, height), 0.7), 2, 2000 / max(width, height))
    to_picture = np.column_stack([turning[:, :2] * scale, _MARGIN - level[:2] * scale])
    size = round(width * scale) + 2 * _MARGIN, round(height * scale) + 2 * _MARGIN
    image = cv2.warpAffine(grey, to_picture, size, flags=cv2.INTER_CUBIC, borderValue=(255,))
    return np.pad(image, ((0, _CAPTION), (0, max(0, _WIDTH - size[0]))), constant_values=255), to_picture


def _sample(
    line: LineErrors, truth: Spots, readings: dict[str, Spots], to_picture: np.ndarray, size: tuple[int, int]
) -> Document:
    window = (0, 0, *size)

    def glyphs(spots: Spots, rows: list[int]) -> Document:
        columns = (
            spots.symbols[rows].tolist(),
            boxes_around(spots.boxes[rows], to_picture).tolist(),
            spots.confidence[rows].tolist(),
        )
        return labels(
            detection(symbol, box, window, confidence=sure) for symbol, box, sure in zip(*columns, strict=True)
        )

    to_page = cv2.invertAffineTransform(to_picture) * (*size, 1)
    sample = {
        "truth_text": truth.spelled(line.true_rows),
        "truth": glyphs(truth, line.true_rows),
        "_to_page": to_page.ravel().tolist(),
    }
    mistakes = {
        model: [m._replace(box=boxes_around(np.array([m.box]), to_picture)[0].tolist()) for m in line.mistakes[model]]
        for model in readings
    }
    for model, spots in readings.items():
        sample |= {model: glyphs(spots, line.read_rows[model]), f"{model}_text": spots.spelled(line.read_rows[model])}
    return sample | scores(mistakes, len(line.true_rows), window)


def line_samples(unit: Unit, models: Sequence[Model], folder: Path, pictures: Path) -> Iterator[Document]:
    known = unit.truth()

    def pages() -> Iterable[tuple[int, np.ndarray]]:
        return load_pages(unit.file) if unit.file else [(1, known.image)]  # type: ignore[union-attr]

    readings = {model.name: _reading(unit, pages(), model, folder) for model in models}
    if isinstance(known, str):
        truth = located(text_spots(known), readings[models[0].name])
    else:
        truth = page_spots([true_page(known)])
        if alphabet.HANZI in known.symbols:  # the labels do not say which they are
            truth, readings = truth.masked(), {model: spots.masked() for model, spots in readings.items()}
    lines = line_errors(truth, readings)
    for page, grey in pages():
        for number, line in enumerate((line for line in lines if line.page == page), 1):
            image, to_picture = _cut_out(grey, line)
            Image.fromarray(image).save(path := pictures / f"{page}-{number}.jpg", quality=90)
            place = {"page": unit.name + f" page {page}" * (lines[-1].page > 1), "line": number}
            size = image.shape[1], len(image)
            yield picture(path, *size) | place | _sample(line, truth, readings, to_picture, size)
