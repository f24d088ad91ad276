"""A pretrained model as `transformers` has it, with the part that fine-tuning changes."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from termweave.files import StrPath
from termweave.model_folder import Base
from termweave.models.network import Trainable
from termweave.models.tensors import pad
from termweave.models.transformer import at_least_fp32
from termweave.models.weights import read_weights, write_weights
from termweave.pretrained.adapters import add_adapters
from termweave.pretrained.hub import load_model
from termweave.pretrained.inputs import TARGET_SIDE, Seq2SeqExample

NO_TOKEN = -100


class JoinedEmbedding(nn.Module):
    """The source through the encoder's table, and translations through the decoder's.

    Where a model has one vocabulary, the two are the same table.
    """

    def __init__(self, source: nn.Module, target: nn.Module) -> None:
        super().__init__()
        self.source, self.target = source, target

    def forward(self, tokens: Tensor) -> Tensor:
        is_target = tokens >= TARGET_SIDE
        source = self.source(tokens.masked_fill(is_target, 0))
        target = self.target((tokens - TARGET_SIDE).clamp(min=0))
        return torch.where(is_target[..., None], target, source)


class PretrainedNetwork(Trainable):
    def __init__(self, base: Base, bottleneck: int | None = None, dropout: float = 0.0) -> None:
        """Adapters learn; with a `bottleneck` of 0, all but the embeddings; with None, nothing."""
        super().__init__()
        self.model, self.bottleneck = load_model(base, dropout), bottleneck
        self.config = self.model.config
        body = getattr(self.model, "model", self.model)
        encoder, decoder = self.stacks = body.encoder, body.decoder
        encoder.embed_tokens = JoinedEmbedding(encoder.embed_tokens, decoder.embed_tokens)
        for name, weight in self.model.named_parameters():
            is_table = any(part in name for part in ("shared", "embed_", "lm_head", "projection"))
            weight.requires_grad_(bottleneck == 0 and not is_table)
        self.adapted = add_adapters(self.model, bottleneck) if bottleneck else {}
        self.adapters = nn.ModuleList(self.adapted.values())

    @property
    def device(self) -> torch.device:
        return self.model.device

    def forward(self, examples: Sequence[Seq2SeqExample], smoothing: float) -> Tensor:
        """Return the loss, summed over the target tokens."""
        ended = [[*example.target, self.config.eos_token_id] for example in examples]
        logits, labels = self._logits(examples), pad(ended, self.device, NO_TOKEN)
        return F.cross_entropy(
            logits.flatten(0, 1), labels.flatten(), reduction="sum", label_smoothing=smoothing
        )

    def _logits(self, examples: Sequence[Seq2SeqExample]) -> Tensor:
        """[examples, target length + 1, outputs]"""
        padding = self.config.pad_token_id
        tokens = pad([example.inputs for example in examples], self.device, NO_TOKEN)
        mask = (tokens != NO_TOKEN).long()
        encoded = self.stacks[0](input_ids=tokens.where(mask > 0, padding), attention_mask=mask)
        prefixes = [[*example.start, *example.target] for example in examples]
        outputs = self.model(
            # FSMT masks the future only if it is given input ids, whose values it never reads.
            input_ids=mask if self.config.model_type == "fsmt" else None,
            attention_mask=mask,
            encoder_outputs=(encoded[0],),
            decoder_input_ids=pad(prefixes, self.device, padding),
            use_cache=False,
        )
        return at_least_fp32(outputs.logits)[:, len(examples[0].start) - 1 :]

    def state_dict(self) -> dict[str, Tensor]:  # type: ignore[override]
        """What training changes. The rest is the base model's, and is never stored."""
        return {name: w.detach() for name, w in self.named_parameters() if w.requires_grad}

    def load_state_dict(self, weights: Mapping[str, Tensor]) -> None:  # type: ignore[override]
        for name, weight in self.state_dict().items():
            weight.copy_(weights[name].view_as(weight))

    def save(self, path: StrPath) -> None:
        write_weights(self, path, bottleneck=str(self.bottleneck))

    @classmethod
    def load(cls, base: Base, path: StrPath | None) -> Self:
        def build(metadata: dict[str, str]) -> Any:
            return cls(base, int(metadata["bottleneck"]))

        network = read_weights(path, build, f"whole weights for {base.name}") if path else cls(base)
        return network.eval()
