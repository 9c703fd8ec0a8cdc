"""Export the generator from font to hand."""

from pathlib import Path

from ipa_yolo.data.dataset import Dataset
from ipa_yolo.errors import UsageError
from ipa_yolo.tasks.generate.network import HandModel
from ipa_yolo.tasks.onnx_model import save_onnx, traced


def export_generator(model: HandModel, path: Path, calibration: Dataset | None) -> Path:
    if calibration:
        raise UsageError("A generator exports only in fp32")
    size = model.yaml["imgsz"]
    graph = traced(model, "answers", (size, size), {name: {0: "N"} for name in ("images", "pictures")}, None)
    return save_onnx(graph, model.task, model.names.values(), path, font=model.yaml["font"])
