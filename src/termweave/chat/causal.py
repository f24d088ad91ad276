"""A causal language model as a runner: its prompt takes the place of an encoder's memory."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import DynamicCache

from termweave.models.tensors import to_device
from termweave.models.transformer import at_least_fp32
from termweave.runtime.eager import topk
from termweave.runtime.runner import Arrays, NextTokens, StepInputs


def common_prefix(rows: Sequence[Sequence[int]]) -> list[int]:
    return [own[0] for own in takewhile(lambda own: len(set(own)) == 1, zip(*rows, strict=False))]


class _JoiningCache(DynamicCache):
    """Shows each layer the keys and values that are `fixed`, then those that grow."""

    def __init__(self, fixed: Sequence[Tensor], growing: Sequence[Tensor]) -> None:
        super().__init__()
        self.fixed, self.growing = fixed, list(growing)

    def update(self, keys: Tensor, values: Tensor, layer: int, *_: Any, **__: Any) -> Any:  # type: ignore[override]
        for index, new in enumerate((keys, values), 2 * layer):
            if index == len(self.growing):
                self.growing.append(new)
            else:
                self.growing[index] = torch.cat([self.growing[index], new], dim=2)
        if not self.fixed:
            return self.growing[2 * layer : 2 * layer + 2]
        rows = len(keys), -1, -1, -1
        pairs = ((self.fixed[i].expand(rows), self.growing[i]) for i in (2 * layer, 2 * layer + 1))
        return [torch.cat(pair, dim=2) for pair in pairs]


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
    def start(self, inputs: np.ndarray, mask: np.ndarray) -> tuple[Arrays, Arrays]:
        shortest = mask.sum(axis=1).min()
        shared = len(common_prefix([self._prefix, *inputs[:, : shortest - 1].tolist()]))
        fixed = [own[:, :, :shared] for own in self._prefix_cache] if shared else []
        rest = self._read(inputs[:, shared:], fixed)
        rows = len(inputs), -1, -1, -1
        whole = [
            torch.cat([a.expand(rows), b], dim=2) for a, b in zip(fixed, rest, strict=False)
        ] or rest
        return [to_device(mask, self._device), *whole], [own[:, :, :0] for own in whole]

    @torch.inference_mode()
    def step(
        self, inputs: StepInputs, count: int, memory: Arrays, cache: Arrays
    ) -> tuple[NextTokens, Arrays]:
        tokens, positions, _, _, visible, wanted = (
            to_device(np.ascontiguousarray(own), self._device) for own in inputs
        )
        in_prompt, joining = memory[0], _JoiningCache(memory[1:], cache)
        visible = torch.cat([in_prompt[:, None].expand(-1, tokens.shape[1], -1), visible], dim=2)
        positions = positions + in_prompt.sum(dim=1, keepdim=True)
        logits = self._model(**self._arguments(tokens, positions, visible, joining)).logits
        probs = at_least_fp32(logits).softmax(dim=2)
        ending = probs[..., self._endings].sum(dim=2)
        probs[..., self._endings] = 0
        probs[..., self._endings[0]] = ending
        found = *topk(probs, torch.tensor(count)), probs.gather(2, wanted)
        return NextTokens(*(own.cpu().numpy() for own in found)), joining.growing

    def _read(self, inputs: np.ndarray, fixed: list[Tensor]) -> list[Tensor]:
        """Return the keys and values of tokens that follow `fixed`. Padding comes last, unseen."""
        tokens, joining = (
            to_device(np.ascontiguousarray(inputs), self._device),
            _JoiningCache(fixed, []),
        )
        before = fixed[0].shape[2] if fixed else 0
        places = torch.arange(before + tokens.shape[1], device=self._device)
        visible = (places <= places[before:, None]).expand(len(tokens), -1, -1)
        positions = places[before:].expand_as(tokens)
        self._model.base_model(**self._arguments(tokens, positions, visible, joining))
        return joining.growing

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
