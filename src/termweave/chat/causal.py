"""A causal language model as a runner: its prompt takes the place of an encoder's memory."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import DynamicCache

from termweave.models.layouts import Packed
from termweave.models.steps import Step
from termweave.models.tensors import to_device
from termweave.models.transformer import at_least_fp32
from termweave.runtime.eager import TorchState, next_tokens
from termweave.runtime.runner import Arrays


def common_prefix(rows: Sequence[Sequence[int]]) -> list[int]:
    return [own[0] for own in takewhile(lambda own: len(set(own)) == 1, zip(*rows, strict=False))]


class _JoiningCache(DynamicCache):
    """Shows each layer the keys and values that are `fixed`, then what `keep` makes of its own."""

    def __init__(self, fixed: Sequence[Tensor], keep: Callable[[int, Tensor], Tensor]) -> None:
        super().__init__()
        self._fixed, self._keep = fixed, keep

    def update(self, keys: Tensor, values: Tensor, layer: int, *_: Any, **__: Any) -> Any:  # type: ignore[override]
        kept = [self._keep(index, new) for index, new in enumerate((keys, values), 2 * layer)]
        if not self._fixed:
            return kept
        pairs = zip(self._fixed[2 * layer :], kept, strict=False)
        return [torch.cat([a.expand(len(b), -1, -1, -1), b], dim=2) for a, b in pairs]


class CausalRunner:
    """`endings` are the tokens that end a reply. The first gets the probability of them all."""

    def __init__(self, model: Any, endings: Sequence[int]) -> None:
        self._model, self._device = model, model.device
        self.size = sum(weight.nbytes for weight in model.parameters())
        self._endings = torch.tensor(endings, device=self._device)
        self._prefix: list[int] = []
        self._prefix_cache: list[Tensor] = []

    def prepare_to_fork(self) -> None:
        """The weights are loaded already."""

    @torch.inference_mode()
    def share_prefix(self, tokens: list[int]) -> None:
        """Compute once the start that all prompts have."""
        if tokens:
            self._prefix, self._prefix_cache = tokens, self._read(np.array([tokens]), [])

    @torch.inference_mode()
    def start(self, inputs: np.ndarray, mask: np.ndarray) -> TorchState:
        shortest = mask.sum(axis=1).min()
        shared = len(common_prefix([self._prefix, *inputs[:, : shortest - 1].tolist()]))
        fixed = [own[:, :, :shared] for own in self._prefix_cache] if shared else []
        rest = self._read(inputs[:, shared:], fixed)
        rows = len(inputs), -1, -1, -1
        whole = [
            torch.cat([a.expand(rows), b], dim=2) for a, b in zip(fixed, rest, strict=False)
        ] or rest
        memory = [to_device(mask, self._device), *whole]
        return TorchState(memory, [own[:, :, :0] for own in whole], self._step)

    def _step(
        self, step: Step, wanted: Tensor, count: Tensor, memory: Arrays, cache: Arrays
    ) -> list[Tensor]:
        in_prompt, layout = memory[0], Packed(step.entries >= 0)
        entries = layout.pack(step.entries)

        def write(index: int, new: Tensor) -> Tensor:
            cache[index][layout.sentences, :, entries] = layout.pack(new.transpose(1, 2))
            return cache[index]

        prompts = in_prompt[:, None].expand(-1, step.tokens.shape[1], -1)
        visible = torch.cat([prompts, step.visible], dim=2)
        positions = step.positions + in_prompt.sum(dim=1, keepdim=True)
        arguments = self._arguments(
            step.tokens, positions, visible, _JoiningCache(memory[1:], write)
        )
        probs = at_least_fp32(layout.pack(self._model(**arguments).logits)).softmax(dim=2)
        ending = probs[..., self._endings].sum(dim=2)
        probs[..., self._endings] = 0
        probs[..., self._endings[0]] = ending
        return next_tokens(probs, layout, wanted, count)

    def _read(self, inputs: np.ndarray, fixed: list[Tensor]) -> list[Tensor]:
        """Return the keys and values of tokens that follow `fixed`. Padding comes last, unseen."""
        tokens, kept = to_device(np.ascontiguousarray(inputs), self._device), dict[int, Tensor]()
        joining = _JoiningCache(fixed, kept.setdefault)
        before = fixed[0].shape[2] if fixed else 0
        places = torch.arange(before + tokens.shape[1], device=self._device)
        visible = (places <= places[before:, None]).expand(len(tokens), -1, -1)
        positions = places[before:].expand_as(tokens)
        self._model.base_model(**self._arguments(tokens, positions, visible, joining))
        return list(kept.values())

    def _arguments(
        self, tokens: Tensor, positions: Tensor, visible: Tensor, cache: _JoiningCache
    ) -> dict[str, Any]:
        bias = torch.where(visible[:, None], 0.0, -torch.inf).to(self._model.dtype)
        return {
            "input_ids": tokens,
            "position_ids": positions,
            "attention_mask": bias,
            "cache": cache,
            "use_cache": True,
        }
