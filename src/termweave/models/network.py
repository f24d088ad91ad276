"""What LeCA and MSLevT share.

The networks and their updates import only torch and numpy, so that they can be timed on a
machine that has nothing else.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from termweave.files import StrPath
from termweave.models.pointer import Pointer
from termweave.models.transformer import Attended, Decoder, Embedding, Encoder

if TYPE_CHECKING:
    from termweave.config.networks import ModelConfig


class Trainable(nn.Module):
    """What the training loop takes. Called with examples and smoothing, it sums their loss."""

    def save(self, path: StrPath) -> None:
        raise NotImplementedError


class Network(Trainable):
    """An encoder and a decoder with one table of embeddings and a pointer network."""

    def __init__(self, config: ModelConfig, dropout: float = 0.0) -> None:
        super().__init__()
        shape = config.shape
        self.config = config
        self.embedding = Embedding(config.vocabulary_size, config.segments, shape.width, dropout)
        self.encoder = Encoder(shape, dropout)
        self.decoder = Decoder(shape, dropout)
        self.pointer = Pointer(shape.width)

    @property
    def table(self) -> Tensor:
        return self.embedding.tokens.weight

    @property
    def device(self) -> torch.device:
        return self.table.device

    def logits(self, states: Tensor) -> Tensor:
        return F.linear(states, self.table)

    def predict(self, states: Tensor, attended: Attended, inputs: Tensor) -> Tensor:
        """[batch, queries, vocabulary] probabilities, from the decoder's output."""
        return self.pointer.probabilities(states, attended, inputs, self.logits(states))

    def save(self, path: StrPath) -> None:
        from termweave.models.weights import write_weights

        write_weights(self, path, blueprint=self.config.model_dump_json())

    @classmethod
    def load(cls, path: StrPath, device: torch.device) -> Self:
        from termweave.config.networks import ModelConfig
        from termweave.models.weights import read_weights

        def build(metadata: dict[str, str]) -> Any:
            return cls(ModelConfig.model_validate_json(metadata["blueprint"]))

        return read_weights(path, build, f"a whole {cls.__name__} model").to(device).eval()
