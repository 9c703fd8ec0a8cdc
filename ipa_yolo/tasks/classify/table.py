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
_SHELF, _SHELVES_SEARCHED = 256, 6
_PADDING = -1e6
# Sorting all classes would take as long as the network, so only the most promising shelves of them are searched.
_TAIL = """
tail (float[N, {width}] embeddings) => (int64[N, {guesses}] classes, float[N, {guesses}] probabilities)
<float step = {{{step}}}, uint8 zero = {{128}}, float gain = {{{gain:.12f}}}, float unknown = {{{unknown:.1f}}},
 int64[1] guesses = {{{guesses}}}, int64[1] searched = {{{searched}}}, int64[1] second = {{1}}, int64[1] third = {{2}},
 int64[3] by_shelf = {{0, -1, {shelf}}}>
{{
    rounded = QuantizeLinear(embeddings, step, zero)
    dots = MatMulInteger(rounded, table, zero)
    shelves = Reshape(dots, by_shelf)
    peaks = ReduceMax<axes = [2], keepdims = 0>(shelves)
    real_peaks = Cast<to = 1>(peaks)
    peak_logits = Mul(real_peaks, gain)
    peak_priors = ReduceMax<axes = [1], keepdims = 0>(prior)
    promise = Add(peak_logits, peak_priors)
    unused, chosen = TopK(promise, searched)
    places = Unsqueeze(chosen, third)
    near = GatherND<batch_dims = 1>(shelves, places)
    real_near = Cast<to = 1>(near)
    near_logits = Mul(real_near, gain)
    near_priors = Gather(prior, chosen)
    shelved_logits = Add(near_logits, near_priors)
    logits = Flatten(shelved_logits)
    shelved_numbers = Gather(numbers, chosen)
    near_numbers = Flatten(shelved_numbers)
    best, winners = TopK(logits, guesses)
    classes = GatherElements<axis = 1>(near_numbers, winners)
    odds = Exp(best)
    known = ReduceSum(odds, second)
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
    (count, width), padding = table.rows.shape, -len(table.rows) % _SHELF
    prior = np.pad(table.prior.astype(np.float32), (0, padding), constant_values=_PADDING).reshape(-1, _SHELF)
    sizes = {"width": width, "guesses": min(GUESSES, count), "searched": min(_SHELVES_SEARCHED, len(prior))}
    scales = {"step": 1 / STEPS, "gain": SHARPNESS / STEPS**2, "unknown": UNKNOWN_ODDS}
    tail = parser.parse_graph(_TAIL.format(shelf=_SHELF, **sizes, **scales))
    tensors = {
        "numbers": np.arange(prior.size, dtype=np.int64).reshape(prior.shape),
        "table": np.ascontiguousarray(np.pad(table.rows, ((0, padding), (0, 0))).T),
        "prior": prior,
    }
    model.graph.node.extend(tail.node)
    model.graph.initializer.extend([*tail.initializer, *(numpy_helper.from_array(v, k) for k, v in tensors.items())])
    for output in reversed(tail.output):
        model.graph.output.insert(0, output)


def detach_table(model: onnx.ModelProto) -> Table | None:
    """Undo `attach_table`. None for a model without a table."""
    graph, names = model.graph, [tensor.name for tensor in model.graph.initializer]
    if names[-2:] != ["table", "prior"]:
        return None
    rows, prior = map(numpy_helper.to_array, graph.initializer[-2:])
    first_node = [node.output[0] for node in graph.node].index("rounded")
    del graph.initializer[names.index("step") :], graph.node[first_node:], graph.output[:2]
    real = prior.ravel() > _PADDING
    return Table(rows.T[real], prior.ravel()[real])
