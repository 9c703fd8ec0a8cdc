"""Find model files, and run them on ONNX Runtime."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
import onnxruntime

from ipa_yolo.errors import UsageError
from ipa_yolo.reader.threads import usable_cores

MODEL_FORMAT = 1
_WEIGHTS = Path(__file__).parents[1] / "weights"
SHIPPED = {"ipa": _WEIGHTS / "yolo-ipa.pt", "hanzi": _WEIGHTS / "hanzi.pt"}
BOOK_HANZI = "book-hanzi.onnx"  # beside the detector that `adapt` made
Models = str | Path | Sequence[str | Path] | None


class Network(Protocol):
    """A trained model of any task, on ONNX Runtime or on torch."""

    task: str
    names: list[str]
    crop_size: int  # 0 for a detector, which takes any size

    def run(self, images: np.ndarray) -> Sequence[np.ndarray]:
        """`images` is a stack of grey pictures in uint8."""


def onnx_path(weights: Path, int8: bool) -> Path:
    return weights.with_name(weights.stem + ("_int8.onnx" if int8 else ".onnx"))


def find_weights(model: str | Path) -> Path:
    """A shipped model by its name, the model file itself, or the best weights of a run folder."""
    path = Path(model)
    inside = [path / folder / name for name in ("best.pt", "last.pt") for folder in ("weights", "")]
    if found := next((file for file in (path, *inside) if file.is_file()), SHIPPED.get(str(model))):
        return found
    raise UsageError(f"{path}: no such model, and no run folder with weights/best.pt")


def find_onnx(weights: Path) -> Path:
    if weights.suffix != ".pt":
        return weights
    for int8 in (True, False):
        if onnx_path(weights, int8).is_file():
            return onnx_path(weights, int8)
    raise UsageError(f"{weights}: there is no ONNX model beside it", f"Run: ipa-yolo export {weights}")


def as_input(images: np.ndarray) -> np.ndarray:
    return np.multiply(images, 1 / 255, dtype=np.float32)[:, None]


class OnnxNetwork:
    def __init__(self, model: str | Path) -> None:
        self.path = find_onnx(find_weights(model))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = usable_cores()
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            # From bytes, a model cannot name other files to be read as its weights.
            self.session = onnxruntime.InferenceSession(self.path.read_bytes(), options, ["CPUExecutionProvider"])
            self.metadata = metadata = self.session.get_modelmeta().custom_metadata_map
            version, self.task = int(metadata["ipa_yolo_format"]), str(metadata["task"])
            self.names: list[str] = json.loads(metadata["names"])
        except Exception as error:  # ONNX Runtime's errors have no common base
            raise UsageError(f"{self.path}: not an ipa-yolo model") from error
        if version > MODEL_FORMAT:
            raise UsageError(f"{self.path}: written by a newer ipa-yolo", "Upgrade to open it.")
        self.crop_size: int = self.session.get_inputs()[0].shape[-1] if self.task != "detect" else 0

    def run(self, images: np.ndarray) -> Sequence[np.ndarray]:
        return self.session.run(None, {"images": as_input(images)})


def open_networks(models: Models) -> dict[str, OnnxNetwork]:
    """By their tasks."""
    networks: dict[str, OnnxNetwork] = {}
    for network in map(OnnxNetwork, [models] if isinstance(models, str | Path) else models or ()):
        if networks.setdefault(network.task, network) is not network:
            raise UsageError(f"{network.path}: a second model for the task '{network.task}'", "Give one of each.")
    if "detect" in networks and (beside := networks["detect"].path.with_name(BOOK_HANZI)).is_file():
        networks.setdefault("classify", OnnxNetwork(beside))
    return networks
