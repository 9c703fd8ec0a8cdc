"""Export a classifier."""

from pathlib import Path

import numpy as np

from ipa_yolo.data.dataset import Dataset
from ipa_yolo.errors import UsageError
from ipa_yolo.tasks.classify.crops import open_crops
from ipa_yolo.tasks.classify.network import CropClassificationModel
from ipa_yolo.tasks.classify.table import Table, attach_table
from ipa_yolo.tasks.onnx_model import save_onnx, traced

_CALIBRATION_CROPS = 512


def export_classifier(model: CropClassificationModel, path: Path, calibration: Dataset | None) -> Path:
    """In int8 if there is a dataset to calibrate on, otherwise in fp32."""
    if model.is_cosine and not model.head.is_complete:
        raise UsageError("This classifier gets its classes when its training ends", "Resume its run.")
    size, images = model.yaml["imgsz"], None
    if calibration:
        crops = open_crops(calibration.split("train"), calibration.names, size, train=True)
        chosen = np.linspace(0, len(crops) - 1, _CALIBRATION_CROPS).astype(int).reshape(-1, 32).tolist()
        images = (crops.__getitems__(indices)["img"][:, 0].numpy() for indices in chosen)
    method, outputs = ("predict", ["embeddings"]) if model.is_cosine else ("answers", ["classes", "probabilities"])
    graph = traced(model, method, (size, size), {name: {0: "N"} for name in ("images", *outputs)}, images)
    if model.is_cosine:
        attach_table(graph, Table(model.head.table.cpu().numpy(), model.head.prior.cpu().numpy()))
    return save_onnx(graph, model.task, model.names.values(), path)
