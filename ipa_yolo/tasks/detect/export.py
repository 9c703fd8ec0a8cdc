"""Write the ONNX model that the reader runs."""

import json
import logging
import warnings
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import torch
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static
from torch import Tensor, nn

from ipa_yolo.files import replacing
from ipa_yolo.reader.detector import MODEL_FORMAT, onnx_path
from ipa_yolo.tasks.detect.network import GlyphDetectionModel
from ipa_yolo.tasks.detect.tiles import Tiles

_CALIBRATION_TILES = 128


class _Graph(nn.Module):
    def __init__(self, model: GlyphDetectionModel) -> None:
        super().__init__()
        self.network = deepcopy(model).cpu().eval().fuse(verbose=False)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.network.head.candidates(*self.network(images))


class _Calibration(CalibrationDataReader):
    def __init__(self, tiles: Tiles) -> None:
        chosen = np.linspace(0, len(tiles) - 1, min(len(tiles), _CALIBRATION_TILES)).astype(int).tolist()
        self.batches = (tiles.collate([tiles[index]])["img"] / 255 for index in chosen)

    def get_next(self) -> dict[str, np.ndarray] | None:
        batch = next(self.batches, None)
        return None if batch is None else {"images": batch.numpy()}


def _quantize(path: Path, tiles: Tiles) -> None:
    nodes = onnx.load(path).graph.node
    dense = [node.name for node in nodes if node.name.startswith(("/network/", "/describe", "/classify"))]
    logging.disable(logging.WARNING)  # advice on preprocessing that this graph does not need
    try:
        quantize_static(
            path,
            path,
            _Calibration(tiles),
            op_types_to_quantize=["Conv", "Relu", "Add", "Resize"],
            nodes_to_quantize=dense,
            activation_type=QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,  # with full 8-bit weights, processors without VNNI overflow
        )
    finally:
        logging.disable(logging.NOTSET)


def export_onnx(model: GlyphDetectionModel, weights: Path, calibration: Tiles | None = None) -> Path:
    """Write the model beside its weights: in int8 if there are tiles to calibrate on, otherwise in fp32."""
    outputs = ["candidates", "classes", "probabilities"]
    axes = {"images": {0: "batch", 2: "height", 3: "width"}} | {name: {0: "candidates"} for name in outputs}
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder, "model.onnx")
        example = (torch.ones(1, 1, 64, 128),)
        torch.onnx.export(
            _Graph(model),
            example,
            path,
            input_names=["images"],
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
        if calibration is not None:
            _quantize(path, calibration)
        graph = onnx.load(path)
    names = json.dumps(list(model.names.values()))
    onnx.helper.set_model_props(graph, {"ipa_yolo_format": str(MODEL_FORMAT), "task": model.task, "names": names})
    target = onnx_path(weights, int8=calibration is not None)
    with replacing(target) as partial:
        partial.write_bytes(graph.SerializeToString())
    return target
