"""The fairseq systems that termweave is compared with."""

from typing import Literal

from pydantic import Field, PositiveFloat

from termweave.config.base import Section
from termweave.config.networks import DecodingSettings, LecaSettings, TransformerConfig

BaselineSystem = Literal[
    "fairseq", "fairseq+constraints", "fairseq-terms", "fairseq-terms+constraints"
]


def fairseq_model(system: str) -> Literal["plain", "terms"]:
    """Whether a system's model reads the source alone, or with its terms appended."""
    return "terms" if system.startswith("fairseq-terms") else "plain"


class FairseqRecipe(Section):
    """All that a fairseq training depends on, so that no other setting of LeCA's reruns it."""

    shape: TransformerConfig
    minutes: float
    warmup: int
    batch_tokens: int
    batches_per_update: int
    dropout: float
    label_smoothing: float
    weight_decay: float
    seed: int


class BaselineSettings(Section):
    systems: tuple[BaselineSystem, ...] = Field(
        (), description="The fairseq rows to add to the scores; none by default"
    )
    minutes: float = Field(10, gt=0, description="Training time of each fairseq model")
    learning_rates: tuple[PositiveFloat, ...] = Field(
        (0.001, 0.002, 0.004),
        min_length=1,
        description="Each is tried on the plain model, and dev BLEU picks; one means no trial",
    )
    warmup: int = Field(200, gt=0, description="Updates until the peak learning rate")
    dropout: float | None = Field(None, ge=0, lt=1, description="LeCA's by default")
    batch_tokens: int | None = Field(None, gt=0, description="LeCA's by default")
    constrained_length_penalty: float = Field(
        0.6, ge=0, description="fairseq's `--lenpen` under `--constraints`, where 1 rewards loops"
    )
    term_samples: int = Field(
        20, gt=0, description="Copies of the corpus with different terms; an epoch reads one"
    )

    def decoding(self, ours: DecodingSettings, system: str) -> dict[str, object]:
        """The settings of our decoding that fairseq has too."""
        constrained = system.endswith("+constraints")
        penalty = self.constrained_length_penalty if constrained else ours.length_penalty
        return {"beam": ours.beam, "match": ours.match, "length_penalty": penalty}

    def recipe(self, leca: LecaSettings) -> FairseqRecipe:
        ours = leca.training
        batch_tokens = self.batch_tokens or ours.batch_tokens
        return FairseqRecipe(
            shape=leca.shape,
            minutes=self.minutes,
            warmup=self.warmup,
            batch_tokens=batch_tokens,
            batches_per_update=max(1, (ours.update_tokens or 0) // batch_tokens),
            dropout=ours.dropout if self.dropout is None else self.dropout,
            label_smoothing=ours.label_smoothing,
            weight_decay=ours.weight_decay,
            seed=ours.seed,
        )
