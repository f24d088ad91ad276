"""The two calls in which a network decodes. They take and give only tensors, so they export."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from torch import Tensor

from termweave.models.layouts import Packed
from termweave.models.transformer import Memory


class Step(NamedTuple):
    """Up to Q new tokens for each of B sentences, N in all. A sentence's cache has L entries."""

    tokens: Tensor  # [B, Q]
    positions: Tensor  # [B, Q]
    entries: Tensor  # [B, Q]: where in the cache each token goes; negative where there is none
    history: Tensor  # [B, L]: the token of each entry, the new ones too
    history_positions: Tensor  # [B, L]
    visible: Tensor  # [B, Q, L]: each new token's ancestors, and itself


class Decodes(Protocol):
    def start(self, inputs: Tensor, mask: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """Run the encoder. Return its memory and an empty cache, with a row for each sentence."""

    def step(self, step: Step, layout: Packed, memory: list[Tensor], cache: list[Tensor]) -> Tensor:
        """Return [N, 1, vocabulary] probabilities of the next token, and write to `cache`."""


def flattened(memories: Sequence[Memory]) -> list[Tensor]:
    return [memories[0].bias, *(part for own in memories for part in (own.keys, own.values))]


def unflattened(memory: Sequence[Tensor], layers: int) -> tuple[list[Memory], Sequence[Tensor]]:
    """Undo `flattened`, and return what follows too."""
    memories = [Memory(memory[1 + 2 * i], memory[2 + 2 * i], memory[0]) for i in range(layers)]
    return memories, memory[1 + 2 * layers :]


def empty_cache(memories: Sequence[Memory]) -> list[Tensor]:
    """Each is [B, heads, 0, head size]."""
    return [part[:, :, :0] for own in memories for part in (own.keys, own.values)]
