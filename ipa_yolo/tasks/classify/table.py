"""The classes of a cosine head, as a table in int8 at the end of its ONNX model."""

import math
from typing import NamedTuple

import numpy as np
import onnx
from onnx import numpy_helper, parser

GUESSES = 5
SHARPNESS = 30.0  # logits for a cosine of 1
STEPS = 254  # of int8 for a length of 1; no component of a wide unit vector comes near a half
UNKNOWN_ODDS = math.exp(0.5 * SHARPNESS)  # of a character that is in no class
_TAIL = """
tail (float[N, {width}] embeddings) => (int64[N, {guesses}] classes, float[N, {guesses}] probabilities)
<float step = {{{step}}}, uint8 zero = {{128}}, float gain = {{{gain}}}, int64[1] guesses = {{{guesses}}},
 int64[1] across = {{1}}, float unknown = {{{unknown}}}>
{{
    rounded = QuantizeLinear(embeddings, step, zero)
    logits = com.microsoft.MatMulIntegerToFloat(rounded, table, step, gain, zero, , prior)
    best, classes = TopK(logits, guesses)
    odds = Exp(best)
    known = ReduceSum(odds, across)
    all = Add(known, unknown)
    probabilities = Div(odds, all)
}}
"""


class Table(NamedTuple):
    rows: np.ndarray  # int8, one for each class
    prior: np.ndarray  # logits


def table_rows(sums: np.ndarray) -> np.ndarray:
    """From the summed embeddings of each class."""
    units = sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(min=1e-9)
    return (units * STEPS).round().clip(-127, 127).astype(np.int8)


def attach_table(model: onnx.ModelProto, table: Table) -> None:
    """Make a model whose only output is `embeddings` give classes and their probabilities first."""
    guesses, width = min(GUESSES, len(table.rows)), table.rows.shape[1]
    numbers = {"step": 1 / STEPS, "gain": SHARPNESS / STEPS, "unknown": f"{UNKNOWN_ODDS:.1f}"}
    tail = parser.parse_graph(_TAIL.format(width=width, guesses=guesses, **numbers))
    tensors = {"table": np.ascontiguousarray(table.rows.T), "prior": table.prior.astype(np.float32)}
    model.graph.node.extend(tail.node)
    model.graph.initializer.extend([*tail.initializer, *(numpy_helper.from_array(v, k) for k, v in tensors.items())])
    for output in reversed(tail.output):
        model.graph.output.insert(0, output)
    if all(opset.domain != "com.microsoft" for opset in model.opset_import):
        model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))


def detach_table(model: onnx.ModelProto) -> Table | None:
    """Undo `attach_table`. None for a model without a table."""
    graph, names = model.graph, [tensor.name for tensor in model.graph.initializer]
    if names[-2:] != ["table", "prior"]:
        return None
    rows, prior = map(numpy_helper.to_array, graph.initializer[-2:])
    del graph.initializer[names.index("step") :], graph.node[-7:], graph.output[:2]
    return Table(rows.T, prior)
