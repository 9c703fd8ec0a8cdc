"""Run the detector's ONNX model over images of any size."""

import json
import math
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import onnxruntime

from ipa_yolo.document import Glyphs
from ipa_yolo.errors import UsageError
from ipa_yolo.reader.merge import merge_candidates
from ipa_yolo.reader.prepare import GRID, padded
from ipa_yolo.reader.threads import usable_cores

MODEL_FORMAT = 1
MIN_PRESENCE = 0.45
TILE = 2048  # pixels a side, which bounds the memory
_CONTEXT = 96  # what the network sees around a glyph
SHIPPED_WEIGHTS = Path(__file__).parents[1] / "weights" / "yolo-ipa.pt"


def onnx_path(weights: Path, int8: bool) -> Path:
    return weights.with_name(weights.stem + ("_int8.onnx" if int8 else ".onnx"))


def find_weights(model: str | Path | None) -> Path:
    """The model file itself, or the best weights of a run folder."""
    path = SHIPPED_WEIGHTS if model is None or (model == "ipa" and not Path(model).exists()) else Path(model)
    inside = [path / folder / name for name in ("best.pt", "last.pt") for folder in ("weights", "")]
    if found := next((file for file in (path, *inside) if file.is_file()), None):
        return found
    raise UsageError(f"{path}: no such model, and no run folder with weights/best.pt")


def find_onnx(model: str | Path | None) -> Path:
    weights = find_weights(model)
    if weights.suffix != ".pt":
        return weights
    for int8 in (True, False):
        if onnx_path(weights, int8).is_file():
            return onnx_path(weights, int8)
    raise UsageError(f"{weights}: there is no ONNX model beside it", f"Run: ipa-yolo export {weights}")


class Detector:
    def __init__(self, model: str | Path | None = None, threads: int | None = None) -> None:
        path = find_onnx(model)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or usable_cores()
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self.session = onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
            metadata = self.session.get_modelmeta().custom_metadata_map
            version, self.names = int(metadata["ipa_yolo_format"]), json.loads(metadata["names"])
        except Exception as error:  # ONNX Runtime's errors have no common base
            raise UsageError(f"{path}: not an ipa-yolo model") from error
        if version > MODEL_FORMAT:
            raise UsageError(f"{path}: written by a newer ipa-yolo", "Upgrade to open it.")

    def detect(self, image: np.ndarray) -> Glyphs:
        """All glyphs of a prepared image."""
        found = []
        for (top, bottom), (left, right) in product(*map(_spans, image.shape)):
            y, x = max(0, top - _CONTEXT), max(0, left - _CONTEXT)
            tile = padded(image[y : bottom + _CONTEXT, x : right + _CONTEXT])
            pixels = np.multiply(tile, 1 / 255, dtype=np.float32)[None, None]
            rows, classes, probabilities = self.session.run(None, {"images": pixels})
            rows = rows[:, 1:] + np.array([x, y, x, y, 0, y, 0, 0], np.float32)
            centres = (rows[:, :2] + rows[:, 2:4]) / 2
            # Both tiles keep a glyph on their border, and merging makes it one again.
            own = ((centres > (left - 4, top - 4)) & (centres < (right + 4, bottom + 4))).all(1)
            found.append((rows[own], classes[own], probabilities[own]))
        rows, classes, probabilities = map(np.concatenate, zip(*found, strict=True))
        glyphs = merge_candidates(rows, classes, probabilities, self.names)
        return glyphs[glyphs.presence >= MIN_PRESENCE]


def _spans(length: int) -> list[tuple[int, int]]:
    step = math.ceil(length / math.ceil(length / TILE) / GRID) * GRID
    return list(pairwise([*range(0, length, step), length]))
