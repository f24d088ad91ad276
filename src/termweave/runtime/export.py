"""Exporting a network's two calls as ONNX graphs, which share one file of weights."""

import io
import logging
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from termweave.models.steps import Decodes, Step
from termweave.runtime.compiled import START, STEP, WEIGHTS
from termweave.runtime.eager import Predictor
from termweave.runtime.quantisation import WeightFile, with_weights
from termweave.runtime.runner import NextTokens, StepInputs

logger = logging.getLogger(__name__)
OPSET = 20
ANNOUNCED_WEIGHTS = 20_000_000  # with fewer, the export is over before anyone wonders
# All different, so that the tracer takes none for another.
SENTENCES, INPUTS, NEW, CACHED, WANTED = 2, 7, 3, 5, 4


class _Call(nn.Module):
    def __init__(self, predictor: Predictor, call: Callable[..., list[Tensor]]) -> None:
        super().__init__()
        self.predictor, self.forward = predictor, call


@torch.no_grad()
def export_graphs(members: Sequence[Decodes], folder: Path) -> None:
    predictor = Predictor(members).eval().requires_grad_(False)
    if sum(weight.numel() for weight in predictor.parameters()) > ANNOUNCED_WEIGHTS:
        logger.info("converting the model for this processor; later runs will start at once")
    inputs = torch.full((SENTENCES, INPUTS), 9)
    given = {"inputs": inputs, "mask": inputs > 0}
    memory, cache = predictor.start(*given.values())
    state = {f"memory{n}": own for n, own in enumerate(memory)}
    state |= {
        f"cache{n}": own.new_zeros(*own.shape[:2], CACHED, own.shape[3])
        for n, own in enumerate(cache)
    }

    def start(*tensors: Tensor) -> list[Tensor]:
        return [part for own in predictor.start(*tensors) for part in own]

    def step(*tensors: Tensor) -> list[Tensor]:
        *own, wanted, count = tensors[: -len(state)]
        held = list(tensors[-len(state) :])
        return predictor.step(Step(*own), wanted, count, held[: len(memory)], held[len(memory) :])

    found = [*NextTokens._fields, *(f"written{n}" for n in range(len(cache)))]
    with (folder / WEIGHTS).open("wb") as stream:
        weights = WeightFile(stream, WEIGHTS)
        _export(
            _Call(predictor, start), given, [f"first_{n}" for n in state], weights, folder / START
        )
        _export(_Call(predictor, step), _step_inputs() | state, found, weights, folder / STEP)


def _step_inputs() -> dict[str, Tensor]:
    new, history = (torch.ones(SENTENCES, size, dtype=torch.long) for size in (NEW, CACHED))
    visible = torch.ones(SENTENCES, NEW, CACHED, dtype=torch.bool)
    wanted = torch.ones(SENTENCES, NEW, WANTED, dtype=torch.long)
    tokens, positions, entries = (new.clone() for _ in range(3))
    tensors = tokens, positions, entries, history, history.clone(), visible, wanted, torch.tensor(2)
    return dict(zip((*StepInputs._fields, "count"), tensors, strict=True))


def _export(
    call: _Call, inputs: dict[str, Tensor], outputs: list[str], weights: WeightFile, path: Path
) -> None:
    traced = io.BytesIO()
    axes = {name: _varying_axes(name, tensor) for name, tensor in inputs.items()}
    # The tracing exporter takes a second where the newer one takes half a minute.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            call,
            tuple(inputs.values()),
            traced,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=OPSET,
            dynamo=False,
            export_params=False,
            do_constant_folding=False,
        )
    arrays = {name: own.numpy() for name, own in call.state_dict().items()}
    onnx.save(with_weights(onnx.load_from_string(traced.getvalue()), arrays, weights), path)


def _varying_axes(name: str, tensor: Tensor) -> dict[int, str]:
    """Name the axes that differ from call to call."""
    if name.startswith("cache"):
        return {0: "sentences", 2: "cached"}
    if name.startswith("memory"):
        lengths = [axis for axis in range(1, tensor.ndim) if tensor.shape[axis] == INPUTS]
        return {0: "sentences"} | {axis: f"{name}_{axis}" for axis in lengths}
    names = {
        SENTENCES: "sentences",
        INPUTS: "inputs",
        NEW: "new",
        CACHED: "cached",
        WANTED: "wanted",
    }
    return {axis: names[size] for axis, size in enumerate(tensor.shape)}
