"""Find model files, and run them on ONNX Runtime."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np
import onnxruntime

from ipa_yolo.errors import UsageError, check_version
from ipa_yolo.files import digest_of
from ipa_yolo.reader.threads import usable_cores

MODEL_FORMAT = 1
_WEIGHTS = Path(__file__).parents[1] / "weights"
SHIPPED = {"ipa": _WEIGHTS / "yolo-ipa.pt", "hanzi": _WEIGHTS / "hanzi.pt"}
BOOK_HANZI = "book-hanzi.onnx"  # beside the detector that `adapt` made


class Network(Protocol):
    """A trained model of any task, on ONNX Runtime or on torch."""

    task: str
    names: list[str]
    crop_size: int  # 0 for a detector, which takes any size

    def run(self, images: np.ndarray) -> Sequence[np.ndarray]:
        """`images` is a stack of grey pictures in uint8."""


Models = str | Path | Sequence[str | Path] | None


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
    def __init__(self, model: str | Path, threads: int | None = None) -> None:
        self.path = find_onnx(find_weights(model))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or usable_cores()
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
        check_version(self.path, version, MODEL_FORMAT)
        self.crop_size: int = self.session.get_inputs()[0].shape[-1] if self.task != "detect" else 0

    @property
    def weights(self) -> Path:
        """Where the torch model lies from which this one was exported."""
        return self.path.with_name(self.path.stem.removesuffix("_int8") + ".pt")

    def run(self, images: np.ndarray) -> Sequence[np.ndarray]:
        return self.session.run(None, {"images": as_input(images)})


class Networks:
    """The models that a user named, by their tasks, and the shipped ones for the rest."""

    def __init__(self, models: Models = None, threads: int | None = None) -> None:
        self.own: dict[str, OnnxNetwork] = {}
        self.threads = threads
        for model in [models] if isinstance(models, str | Path) else models or ():
            if self.own.setdefault((network := OnnxNetwork(model, threads)).task, network) is not network:
                raise UsageError(f"{network.path}: a second model for the task '{network.task}'", "Give one of each.")
        if "classify" not in self.own and "detect" in self.own:
            beside = self.own["detect"].path.with_name(BOOK_HANZI)
            self.own |= {"classify": OnnxNetwork(beside, threads)} if beside.is_file() else {}

    @cached_property
    def detector(self) -> OnnxNetwork:
        return self.own.get("detect") or OnnxNetwork("ipa", self.threads)

    @cached_property
    def classifier(self) -> OnnxNetwork:
        return self.own.get("classify") or OnnxNetwork("hanzi", self.threads)

    @cached_property
    def digest(self) -> str:
        """Of the two that read."""
        shipped = {"detect": SHIPPED["ipa"], "classify": SHIPPED["hanzi"]}
        paths = (self.own[task].path if task in self.own else find_onnx(shipped[task]) for task in shipped)
        return "".join(map(digest_of, paths))
