"""The two calls in which a network decodes. They take and give only tensors, so they export."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from torch import Tensor

from termweave.models.transformer import Memory


class Step(NamedTuple):
    """Q new tokens for each of B sentences. With those in the cache, there are L."""

    tokens: Tensor  # [B, Q]
    positions: Tensor  # [B, Q]
    history: Tensor  # [B, L]: the cache's tokens, then the new ones
    history_positions: Tensor  # [B, L]
    visible: Tensor  # [B, Q, L]: each new token's ancestors, and itself


class Decodes(Protocol):
    def start(self, inputs: Tensor, mask: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """Run the encoder. Return its memory and an empty cache, with a row for each sentence."""

    def step(self, step: Step, memory: list[Tensor], cache: list[Tensor]) -> Tensor:
        """Return [B, Q, vocabulary] probabilities of the next token, and extend `cache`."""


def flattened(memories: Sequence[Memory]) -> list[Tensor]:
    return [memories[0].bias, *(part for own in memories for part in (own.keys, own.values))]


def unflattened(memory: Sequence[Tensor], layers: int) -> tuple[list[Memory], Sequence[Tensor]]:
    """Undo `flattened`, and return what follows too."""
    memories = [Memory(memory[1 + 2 * i], memory[2 + 2 * i], memory[0]) for i in range(layers)]
    return memories, memory[1 + 2 * layers :]


def empty_cache(memories: Sequence[Memory]) -> list[Tensor]:
    """Each is [B, heads, 0, head size]."""
    return [part[:, :, :0] for own in memories for part in (own.keys, own.values)]
