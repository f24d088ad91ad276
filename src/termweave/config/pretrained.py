"""Fine-tuning a pretrained translator, and decoding with one."""

from collections.abc import Iterable, Mapping
from typing import ClassVar, Literal, TypeVar

from pydantic import Field

from termweave.config.base import Section
from termweave.config.networks import ALIGNED_TERMS, Schedule, SearchSettings, TrainingSettings

Value = TypeVar("Value")


class PretrainedDecoding(SearchSettings):
    """The defaults give what `transformers`' `generate` gives."""

    beam: int = Field(4, gt=0, description="Hypotheses a sentence")
    length_reward: float = Field(0, ge=0, description="Nats a token, up to the expected length")
    repeat_cost: float = Field(0, ge=0, description="Nats for repeating three tokens")


class FineTuning(TrainingSettings):
    """The post-editing paper's, with 2,000 tokens for its 32 sentences a batch."""

    default_epochs: ClassVar[float] = 8

    epochs: float | None = Field(
        None, gt=0, description="Passes over the corpus. With neither key, it makes 8"
    )
    batch_tokens: int = Field(2000, gt=0, description="Padded tokens in one batch on one device")
    optimiser: Literal["adam"] = Field("adam", description="Fine-tuning has no other")
    learning_rate: float = Field(0.0001, gt=0, description="The peak of the schedule")
    schedule: Schedule = Field("constant", description="After warm-up")
    warmup: int = Field(1, gt=0, description="Updates until the peak")
    weight_decay: float = Field(0, ge=0, description="Decoupled weight decay of the matrices")
    dropout: float = Field(0.1, ge=0, lt=1, description="In place of the base model's")
    validate_every: int = Field(200, gt=0, description="Updates between validations on dev")
    dev_sentences: int = Field(500, gt=0, description="The most that a validation reads")


class AdapterTuning(FineTuning):
    bottleneck: int | None = Field(
        None, gt=0, description="An adapter's hidden size; by default twice the model's width"
    )


class PretrainedSettings(Section):
    base: str | dict[str, str] | None = Field(
        None, description="A Hugging Face name or folder, or one for each direction; replaces LeCA"
    )
    aligned_terms: bool | None = Field(None, description=ALIGNED_TERMS)
    adapters: AdapterTuning = AdapterTuning()
    decoding: PretrainedDecoding = PretrainedDecoding()


def for_direction(setting: Value | Mapping[str, Value], direction: str) -> Value | None:
    return setting.get(direction) if isinstance(setting, Mapping) else setting


def check_directions(setting: object, directions: Iterable[str]) -> None:
    if isinstance(setting, dict) and (missing := [d for d in directions if d not in setting]):
        raise ValueError(f"there is no value for {missing[0]}")
