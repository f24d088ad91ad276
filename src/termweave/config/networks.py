"""The networks' sizes, and how they are trained and decoded."""

from typing import ClassVar, Literal, Self

from pydantic import Field, ValidationError, model_validator

from termweave.config.base import Section
from termweave.errors import InputError
from termweave.limits import MAX_BEAM, MAX_N_BEST

Regime = Literal["org", "dist-then-org", "dist+org"]
Schedule = Literal["linear", "inverse-sqrt", "constant"]
Repair = Literal["none", "mslevt", "search"]
Match = Literal["inflected", "word", "substring", "wat"]

ALIGNED_TERMS = (
    "Teach it to put a term in the place of its source word; not in the paper. "
    "Unset means yes, except for an experiment that termweave 0.1 began"
)


class TransformerConfig(Section):
    width: int = Field(128, gt=0, description="Size of a token's state")
    heads: int = Field(4, gt=0, description="Attention heads")
    feed_forward: int = Field(512, gt=0, description="Hidden size of the feed-forward layers")
    encoder_layers: int = Field(3, gt=0, description="Blocks in an encoder")
    decoder_layers: int = Field(2, gt=0, description="Blocks in the decoder")

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % (2 * self.heads):
            raise ValueError("width must be a multiple of twice the number of heads")
        return self

    def parameters(self, vocabulary: int, encoders: int = 1) -> int:
        """Count the weights in the matrices of a network of this shape."""
        attention, feed_forward = 4 * self.width**2, 2 * self.width * self.feed_forward
        encoder = self.encoder_layers * (attention + feed_forward)
        decoder = self.decoder_layers * (2 * attention + feed_forward)
        return encoders * encoder + decoder + vocabulary * self.width


class ModelConfig(Section):
    """A trained network's description of itself."""

    shape: TransformerConfig
    vocabulary_size: int
    segments: int
    longest_source: int = 256  # in tokens; what lies far beyond training is not translated whole
    length_ratio: float = 1.0  # target tokens to one source token, in training
    copy_hints: bool = False  # LeCA only
    inline_terms: bool = False  # LeCA only: whether it learnt to read terms inside the source
    edits_draft: bool = False  # MSLevT only: whether it learnt to start from the draft


class TrainingSettings(Section):
    default_epochs: ClassVar[float] = 10

    updates: int | None = Field(
        None, gt=0, description="Number of updates to train for. Give this or `epochs`"
    )
    epochs: float | None = Field(
        None,
        gt=0,
        description="Passes over the corpus. With neither key, LeCA makes 10 and MSLevT 1",
    )
    batch_tokens: int = Field(1500, gt=0, description="Padded tokens in one batch on one device")
    update_tokens: int | None = Field(
        None, gt=0, description="Tokens in one update, over all devices; one batch by default"
    )
    optimiser: Literal["muon", "adam"] = Field("muon", description="The papers use `adam`")
    learning_rate: float = Field(0.006, gt=0, description="The peak of the schedule")
    schedule: Schedule = Field(
        "linear", description="After warm-up: hold and then fall to zero, or one of the papers'"
    )
    warmup: int = Field(100, gt=0, description="Updates until the peak")
    weight_decay: float = Field(0.05, ge=0, description="Decoupled weight decay of the matrices")
    dropout: float = Field(0.0, ge=0, lt=1, description="On embeddings and residual branches")
    label_smoothing: float = Field(0.1, ge=0, lt=1, description="For predicting tokens")
    validate_every: int = Field(500, gt=0, description="Updates between validations on dev")
    patience: int | None = Field(
        None, gt=0, description="Stop after this many validations without a new best"
    )
    checkpoint_seconds: float = Field(300, ge=0, description="Time between checkpoints")
    seed: int = Field(1, ge=0, description="Ensemble members count up from it")

    @model_validator(mode="after")
    def _one_length(self) -> Self:
        if self.updates and self.epochs:
            raise ValueError("give either updates or epochs, not both")
        return self


class MslevtTraining(TrainingSettings):
    """It starts from LeCA's weights, and a sentence costs it four times as much."""

    default_epochs: ClassVar[float] = 1

    batch_tokens: int = Field(800, gt=0, description="Padded tokens in one batch on one device")
    learning_rate: float = Field(0.004, gt=0, description="The peak of the schedule")


class TermSampling(Section):
    method: Literal["phrases", "words"] = Field(
        "phrases", description="Runs of nouns or content words, or the paper's random words"
    )
    max_terms: int = Field(4, gt=0, description="The most that one sentence is given")
    without_terms: float = Field(0.2, ge=0, le=1, description="Share of sentences given none")


class LecaSettings(Section):
    shape: TransformerConfig = TransformerConfig()
    copy_hints: bool = Field(
        True, description="Tell the attention which input tokens are written; not in the paper"
    )
    terms: TermSampling = TermSampling()
    aligned_terms: bool | None = Field(None, description=ALIGNED_TERMS)
    training: TrainingSettings = TrainingSettings()
    ensemble: int = Field(1, gt=0, description="Models to train, each from its own seed")


class DistilSettings(Section):
    beam: int = Field(1, gt=0, description="Beam for translating the training set")
    sentences: int | None = Field(
        None, gt=0, description="Train MSLevT on this many pairs, evenly spread; all by default"
    )
    shards: int = Field(1, gt=0, description="Jobs that share the work")


class MslevtSettings(Section):
    regimes: tuple[Regime, ...] = Field(
        ("dist+org",), description="One model each; the first is exported; none turns MSLevT off"
    )
    shape: TransformerConfig | None = Field(
        None, description="Train a model of this size from scratch; by default, start from LeCA"
    )
    start: Literal["draft", "terms"] = Field(
        "draft", description="Edit the draft with its missing terms put in, or the paper's terms"
    )
    distilled_share: float = Field(
        0.5, gt=0, lt=1, description="Share of `dist-then-org` spent on distilled data"
    )
    training: MslevtTraining = MslevtTraining()


class SearchSettings(Section):
    beam: int = Field(5, gt=0, le=MAX_BEAM, description="Hypotheses a sentence")
    length_reward: float = Field(
        1.75, ge=0, description="Nats a token, up to the expected length; 0 is the paper's"
    )
    length_penalty: float = Field(
        1.0, ge=0, description="Without a reward, scores are divided by the length to this power"
    )
    repeat_cost: float = Field(
        2.0, ge=0, description="Nats for repeating three tokens; 0 is the paper's"
    )
    match: Match = Field("inflected", description="When a term counts as present")


class DecodingSettings(SearchSettings):
    ordering: Literal["pinned", "greedy"] = Field(
        "pinned", description="How MSLevT's terms are ordered; `greedy` is the paper's"
    )
    rounds: int = Field(10, gt=0, description="MSLevT's rounds of editing, at most")


class Options(Section):
    """What one call to a `Translator` may change."""

    repair: Repair
    match: Match
    beam: int = Field(gt=0, le=MAX_BEAM)
    n_best: int | None = Field(None, gt=0, le=MAX_N_BEST)

    def changed(self, **changes: object) -> Self:
        """Return these options with the changes that are not None, or raise `InputError`."""
        given = {name: value for name, value in changes.items() if value is not None}
        try:
            return self.model_validate(dict(self) | given) if given else self
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(
                f"{problem['loc'][0]}={problem['input']!r}: {problem['msg']}"
            ) from None
