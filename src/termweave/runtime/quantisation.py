"""Putting the weights into an exported graph, with each large matrix product in 8 bits.

Every row of an input has a scale of its own, so a result does not depend on its batch.
"""

from collections.abc import Iterator, Mapping
from typing import BinaryIO

import numpy as np
import onnx
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

SMALLEST_MATRIX = 200_000  # weights; with fewer, rounding the input costs more than it saves
LARGEST_INLINE = 4096  # bytes; ONNX Runtime maps the others from their file
ALIGNMENT = 4096
LARGEST_INPUT = 127
BALANCE, UNBALANCED = 0.75, 1.5  # the share, and the spread of columns that calls for it
# AVX2 adds pairs of products in 16 bits, so one factor gets seven: the input, if it has no sign.
SIGNED, UNSIGNED = (63, 128), (127, 0)  # the largest weight, and the input's zero
_MICROSOFT = "com.microsoft"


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
    unsigned = {node.output[0] for node in nodes if node.op_type == "Relu"}
    products = [node for node in nodes if node.op_type == "MatMul" and node.input[1] in transposed]
    for node in nodes:
        if node in products:
            name = transposed[node.input[1]]
            yield from _int8_product(node, name, node.input[0] in unsigned, constants)
        elif node.output[0] not in transposed:
            yield node


def _int8_product(
    node: NodeProto, name: str, is_unsigned: bool, constants: dict[str, np.ndarray]
) -> Iterator[NodeProto]:
    weight, (largest, zero) = constants[name], UNSIGNED if is_unsigned else SIGNED
    if name.endswith(("tokens.weight", "output.weight")):
        # Softmax ignores what all logits share, and that can be most of their size.
        weight = weight - weight.mean(axis=0)
    # Inputs that meet small weights are large, and would leave the others too few bits. So a share
    # of each column's size moves to the input (Xiao et al. 2023).
    balance = np.sqrt(np.square(weight).mean(axis=0)).clip(1e-8) ** BALANCE
    is_balanced = not is_unsigned and balance.max() > UNBALANCED * np.quantile(balance, 0.02)
    weight, constants[f"{name}.balance"] = weight / balance if is_balanced else weight, balance
    scales = (np.abs(weight).max(axis=1).clip(1e-20) / largest).astype(np.float32)
    constants[f"{name}.int8"] = np.rint(weight / scales[:, None]).astype(np.int8).T
    constants[f"{name}.scales"], constants[f"zero{zero}"] = (
        scales / LARGEST_INPUT,
        np.array(zero, np.uint8),
    )
    constants["step"] = np.array(1 / LARGEST_INPUT, np.float32)
    constants["tiny"], constants["last_axis"] = np.array(1e-20, np.float32), np.array([-1])
    rows, result = node.input[0], node.output[0]
    size, peak, scale, scaled, rounded = (f"{result}.{step}" for step in range(5))
    make = helper.make_node
    if is_balanced:
        yield make("Mul", [rows, f"{name}.balance"], [rows := f"{result}.balanced"])
    yield from [] if is_unsigned else [make("Abs", [rows], [size])]
    yield make("ReduceMax", [rows if is_unsigned else size, "last_axis"], [peak])
    yield make("Add", [peak, "tiny"], [scale])
    yield make("Div", [rows, scale], [scaled])
    yield make("QuantizeLinear", [scaled, "step", f"zero{zero}"], [rounded])
    factors = [rounded, f"{name}.int8", scale, f"{name}.scales", f"zero{zero}"]
    yield make("MatMulIntegerToFloat", factors, [result], domain=_MICROSOFT)
