"""Decoding in PyTorch: on a GPU, or in full precision."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from termweave.hardware import mixed_precision
from termweave.models.layouts import Packed
from termweave.models.steps import Decodes, Step
from termweave.models.tensors import to_device
from termweave.runtime.placement import Placement
from termweave.runtime.runner import Arrays, DecoderState, NextTokens, StepInputs

Module = TypeVar("Module", bound=nn.Module)

CPU = torch.device("cpu")
GROUP_SIZES = range(128, 15, -1)


def placed(network: Module, placement: Placement) -> Module:
    dtype = torch.float64 if placement.precision == "float64" else None
    return network.to(placement.device, dtype)


class Predictor(nn.Module):
    """Averages an ensemble's probabilities, and gives only those that a search needs."""

    def __init__(self, members: Sequence[Decodes]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)  # type: ignore[arg-type]
        self._members = members

    def start(self, inputs: Tensor, mask: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        memories, caches = zip(*(own.start(inputs, mask) for own in self._members), strict=True)
        return [part for own in memories for part in own], [part for own in caches for part in own]

    def step(
        self, step: Step, wanted: Tensor, count: Tensor, memory: list[Tensor], cache: list[Tensor]
    ) -> list[Tensor]:
        """Return the fields of `NextTokens`, and then the cache."""
        size = len(self._members)
        caches, layout = _shares(cache, size), Packed(step.entries >= 0, step.entries)
        rows = zip(self._members, _shares(memory, size), caches, strict=True)
        first, *others = (member.step(step, layout, *own) for member, *own in rows)
        probs = sum(others, first) / size if others else first
        return [*next_tokens(probs, layout, wanted, count), *(p for own in caches for p in own)]


def next_tokens(probs: Tensor, layout: Packed, wanted: Tensor, count: Tensor) -> list[Tensor]:
    """Return the fields of `NextTokens`, from packed probabilities."""
    return list(map(layout.unpack, (*topk(probs, count), probs.gather(2, layout.pack(wanted)))))


def _shares(tensors: list[Tensor], count: int) -> list[list[Tensor]]:
    size = len(tensors) // count
    return [tensors[size * member : size * (member + 1)] for member in range(count)]


def topk(probs: Tensor, count: Tensor) -> tuple[Tensor, Tensor]:
    """Find the most probable tokens. They all lie in the groups that have the largest maxima."""
    tokens = int(probs.shape[2])
    size = next(
        (own for own in GROUP_SIZES if tokens % own == 0 and 4 * own**2 > tokens > own**2), 0
    )
    size = size or max(1, int(tokens**0.5))
    groups = -(-tokens // size)
    padded = F.pad(probs, (0, groups * size - tokens), value=-1) if tokens % size else probs
    best = padded.view(-1, groups, size).amax(dim=2).topk(count.clamp(max=groups)).indices  # type: ignore[arg-type]
    rows = torch.arange(best.shape[0], device=best.device)[:, None] * groups + best
    values = F.embedding(rows, padded.view(-1, size)).view(probs.shape[0], probs.shape[1], -1)
    top, places = values.topk(count.clamp(max=tokens))  # type: ignore[arg-type]
    chosen = best.view(probs.shape[0], probs.shape[1], -1).gather(2, places // size)
    return top, chosen * size + places % size


class TorchState(DecoderState):
    """`run` takes the arguments of `Predictor.step`, and begins its result as that does."""

    def __init__(self, memory: Arrays, cache: Arrays, run: Callable[..., list[Tensor]]) -> None:
        super().__init__(memory, cache)
        self._run, self._device = run, memory[0].device

    @torch.inference_mode()
    def step(self, inputs: StepInputs, count: int) -> NextTokens:
        *step, wanted = (to_device(np.ascontiguousarray(own), self._device) for own in inputs)
        outputs = self._run(Step(*step), wanted, torch.tensor(count), self.memory, self.cache)
        return NextTokens(*(own.cpu().numpy() for own in outputs[:3]))

    @torch.inference_mode()
    def add_entries(self, count: int) -> None:
        self.cache = [F.pad(own, (0, 0, 0, count)) for own in self.cache]

    @torch.inference_mode()
    def select(self, rows: np.ndarray) -> None:
        super().select(rows)


class EagerRunner:
    def __init__(self, members: Sequence[Decodes], placement: Placement) -> None:
        self.predictor = placed(Predictor(members), placement).eval()
        self.size = sum(weight.nbytes for weight in self.predictor.parameters())
        self._device = device = torch.device(placement.device)
        is_mixed = placement.precision == "bfloat16"
        self._precision = partial(mixed_precision, device) if is_mixed else nullcontext

    def prepare_to_fork(self) -> None:
        """The weights are loaded already."""

    def start(self, inputs: np.ndarray, mask: np.ndarray) -> TorchState:
        with torch.inference_mode(), self._precision():
            state = self.predictor.start(*(to_device(own, self._device) for own in (inputs, mask)))
        return TorchState(*state, self._step)

    def _step(self, *arguments: Any) -> list[Tensor]:
        with self._precision():
            return self.predictor.step(*arguments)
