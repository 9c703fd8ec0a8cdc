"""Turn a torch model into the ONNX model that the reader runs."""

import json
import logging
import warnings
from collections.abc import Iterable
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import torch
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_dynamic, quantize_static
from torch import Tensor, nn

from ipa_yolo.files import replacing
from ipa_yolo.reader.network import MODEL_FORMAT, as_input
from ipa_yolo.tasks.network import PluginModel


class _Graph(nn.Module):
    def __init__(self, model: PluginModel, method: str) -> None:
        super().__init__()
        self.network, self.method = deepcopy(model).cpu().eval(), method

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        return getattr(self.network, self.method)(images)


class _Calibration(CalibrationDataReader):
    def __init__(self, batches: Iterable[np.ndarray]) -> None:
        self.batches = iter(batches)

    def get_next(self) -> dict[str, np.ndarray] | None:
        batch = next(self.batches, None)
        return None if batch is None else {"images": as_input(batch)}


def _measure_before_dequantizing(model: onnx.ModelProto) -> None:
    """Otherwise a whole feature map is turned back into floats only to be asked for its shape."""
    sources = {node.output[0]: node.input[0] for node in model.graph.node if node.op_type == "DequantizeLinear"}
    for node in model.graph.node:
        if node.op_type == "Shape":
            node.input[0] = sources.get(node.input[0], node.input[0])


def _quantize(path: Path, batches: Iterable[np.ndarray]) -> None:
    # The arithmetic around the layers is cheap, and needs its precision.
    layers = [node.name for node in onnx.load(path).graph.node if node.name.startswith(("/model", "/network/"))]
    logging.disable(logging.WARNING)  # advice on preprocessing that this graph does not need
    try:
        # With full 8-bit weights, processors without VNNI overflow.
        weights = {"per_channel": True, "reduce_range": True}
        # Dense layers keep their outputs in floats: 256 steps are too few for logits.
        quantize_dynamic(path, path, ["MatMul"], nodes_to_exclude=["/geometry/Gemm_MatMul"], **weights)
        kinds = ["Conv", "Relu", "LeakyRelu", "Add", "Resize", "MaxPool", "Concat", "Reshape", "Transpose", "Unsqueeze"]
        options = {"op_types_to_quantize": kinds, "nodes_to_quantize": layers, "activation_type": QuantType.QUInt8}
        quantize_static(path, path, _Calibration(batches), **options, **weights)
    finally:
        logging.disable(logging.NOTSET)
    _measure_before_dequantizing(model := onnx.load(path))
    onnx.save(model, path)


def traced(
    model: PluginModel,
    method: str,
    example: tuple[int, int],
    axes: dict[str, dict[int, str]],
    calibration: Iterable[np.ndarray] | None,
) -> onnx.ModelProto:
    """In int8 if there are images to calibrate on. `axes` names the input and then the outputs."""
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder, "model.onnx")
        torch.onnx.export(
            _Graph(model, method),
            (torch.ones(2, 1, *example),),
            path,
            input_names=["images"],
            output_names=list(axes)[1:],
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
        if calibration is not None:
            _quantize(path, calibration)
        return onnx.load(path)


def save_onnx(graph: onnx.ModelProto, task: str, names: Iterable[str], path: Path, **more: str) -> Path:
    listed = json.dumps(list(names), ensure_ascii=False, separators=(",", ":"))
    onnx.helper.set_model_props(graph, {"ipa_yolo_format": str(MODEL_FORMAT), "task": task, "names": listed} | more)
    with replacing(path) as partial:
        partial.write_bytes(graph.SerializeToString())
    return path
