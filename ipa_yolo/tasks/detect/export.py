"""Export the detector."""

from pathlib import Path

import numpy as np

from ipa_yolo.data.dataset import TILE_WIDTH, Dataset
from ipa_yolo.reader.prepare import padded
from ipa_yolo.tasks.detect.network import GlyphDetectionModel
from ipa_yolo.tasks.detect.tiles import Tiles
from ipa_yolo.tasks.onnx_model import save_onnx, traced

_CALIBRATION_TILES = 128


def export_detector(model: GlyphDetectionModel, path: Path, calibration: Dataset | None) -> Path:
    """In int8 if there is a dataset to calibrate on, otherwise in fp32."""
    images = None
    if calibration:
        tiles = Tiles(calibration.split("train"), calibration.classes, TILE_WIDTH, train=True)
        chosen = np.linspace(0, len(tiles) - 1, min(len(tiles), _CALIBRATION_TILES)).astype(int).tolist()
        images = (padded(tiles[index].image)[None] for index in chosen)
    outputs = {name: {0: "candidates"} for name in ("candidates", "classes", "probabilities")}
    axes = {"images": {0: "batch", 2: "height", 3: "width"}} | outputs
    return save_onnx(traced(model, "answers", (64, 128), axes, images), model.task, model.names.values(), path)
