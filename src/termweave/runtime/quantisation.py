"""Putting the weights into an exported graph, with each large matrix product in 8 bits.

Every row of an input has a scale of its own, so a result does not depend on its batch.
"""

from collections.abc import Iterator, Mapping
from typing import BinaryIO, NamedTuple

import numpy as np
import onnx
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

SMALLEST_MATRIX = 200_000  # weights; with fewer, rounding the input costs more than it saves
LARGEST_INLINE = 4096  # bytes; ONNX Runtime maps the others from their file
ALIGNMENT = 4096
LARGEST_INPUT = 127
BALANCE, UNBALANCED = 0.75, 1.5  # the share, and the spread of columns that calls for it
_MICROSOFT = "com.microsoft"
_SHARED = {
    "step": np.array(1 / LARGEST_INPUT, np.float32),
    "tiny": np.array(1e-20, np.float32),
    "row_axes": np.array([1, 2]),
}


class Rounding(NamedTuple):
    largest_weight: int
    zero: int  # the byte that stands for an input of 0


# AVX2 adds pairs of products in 16 bits, so one factor gets seven: the input, if it has no sign.
SIGNED, UNSIGNED = Rounding(63, 128), Rounding(127, 0)


class WeightFile:
    """Writes each array once, under its name."""

    def __init__(self, stream: BinaryIO, name: str) -> None:
        self._stream, self._name = stream, name
        self._written: dict[str, TensorProto] = {}

    def add(self, name: str, array: np.ndarray) -> TensorProto:
        if array.nbytes <= LARGEST_INLINE:
            return numpy_helper.from_array(array, name)
        if name not in self._written:
            kind = helper.np_dtype_to_tensor_dtype(array.dtype)
            tensor = TensorProto(
                name=name, data_type=kind, dims=array.shape, data_location="EXTERNAL"
            )
            offset = self._stream.seek(-self._stream.tell() % ALIGNMENT, 1)
            for key, value in (
                ("location", self._name),
                ("offset", offset),
                ("length", array.nbytes),
            ):
                tensor.external_data.add(key=key, value=str(value))
            self._stream.write(np.ascontiguousarray(array).data)
            self._written[name] = tensor
        return self._written[name]


def with_weights(
    model: ModelProto, arrays: Mapping[str, np.ndarray], file: WeightFile
) -> ModelProto:
    """Make the graph's inputs that `arrays` names into constants."""
    graph, constants = model.graph, dict(arrays)
    # The exporter defines a weight as a copy of any other that has the same values.
    nodes = list(_rewritten([own for own in graph.node if own.output[0] not in arrays], constants))
    used = {name for node in nodes for name in node.input}
    inputs = [own for own in graph.input if own.name not in arrays]
    tensors = [file.add(name, array) for name, array in constants.items() if name in used]
    rebuilt = helper.make_graph(nodes, graph.name, inputs, graph.output, tensors)
    opsets = [*model.opset_import, helper.make_opsetid(_MICROSOFT, 1)]
    return onnx.helper.make_model(rebuilt, opset_imports=opsets, ir_version=model.ir_version)


def _rewritten(nodes: list[NodeProto], constants: dict[str, np.ndarray]) -> Iterator[NodeProto]:
    """A linear layer is exported as a product with its transposed weights."""
    transposed = {
        node.output[0]: node.input[0]
        for node in nodes
        if node.op_type == "Transpose" and node.input[0] in constants
        if constants[node.input[0]].ndim == 2 and constants[node.input[0]].size >= SMALLEST_MATRIX
    }
    rectified = {node.output[0]: node.input[0] for node in nodes if node.op_type == "Relu"}
    products = [node for node in nodes if node.op_type == "MatMul" and node.input[1] in transposed]
    still_read = {name for node in nodes if node not in products for name in node.input}
    replaced = {*transposed, *(rectified.keys() - still_read)}
    for node in nodes:
        if node in products:
            (rows, weight), result = node.input, node.output[0]
            # Rounding to a byte without a sign does the work of a ReLU.
            kind, rows = UNSIGNED if rows in rectified else SIGNED, rectified.get(rows, rows)
            yield from _int8_product(rows, transposed[weight], result, kind, constants)
        elif node.output[0] not in replaced:
            yield node


def _int8_product(
    rows: str, name: str, result: str, kind: Rounding, constants: dict[str, np.ndarray]
) -> Iterator[NodeProto]:
    """`rows` are packed states, [N, 1, width]."""
    constants |= _rounded_weights(name, constants[name], kind)
    zero = f"zero{kind.zero}"
    constants |= {zero: np.array(kind.zero, np.uint8), **_SHARED}
    size, peak, least, step, count, zeros, rounded, scale = (f"{result}.{n}" for n in range(8))
    make = helper.make_node
    if f"{name}.balance" in constants:
        yield make("Mul", [rows, f"{name}.balance"], [rows := f"{result}.balanced"])
    yield from [make("Abs", [rows], [size])] if kind == SIGNED else []
    yield make("ReduceMax", [size if kind == SIGNED else rows, "row_axes"], [peak], keepdims=0)
    yield make("Max", [peak, "tiny"], [least])
    yield make("Mul", [least, "step"], [step])
    yield make("Shape", [step], [count])
    yield make("Expand", [zero, count], [zeros])
    yield make("QuantizeLinear", [rows, step, zeros], [rounded], axis=0)
    yield make("Unsqueeze", [step, "row_axes"], [scale])
    factors = [rounded, f"{name}.int8", scale, f"{name}.scales", zero]
    yield make("MatMulIntegerToFloat", factors, [result], domain=_MICROSOFT)


def _rounded_weights(name: str, weight: np.ndarray, kind: Rounding) -> dict[str, np.ndarray]:
    arrays = {}
    if name.endswith(("tokens.weight", "output.weight")):
        # Softmax ignores what all logits share, and that can be most of their size.
        weight = weight - weight.mean(axis=0)
    # Inputs that meet small weights are large, and would leave the others too few bits. So a share
    # of each column's size moves to the input (Xiao et al. 2023).
    balance = np.sqrt(np.square(weight).mean(axis=0)).clip(1e-8) ** BALANCE
    if kind == SIGNED and balance.max() > UNBALANCED * np.quantile(balance, 0.02):
        weight, arrays[f"{name}.balance"] = weight / balance, balance
    scales = (np.abs(weight).max(axis=1).clip(1e-20) / kind.largest_weight).astype(np.float32)
    rounded = np.rint(weight / scales[:, None]).astype(np.int8).T
    return arrays | {f"{name}.int8": rounded, f"{name}.scales": scales}
