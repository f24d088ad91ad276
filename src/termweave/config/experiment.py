"""One experiment: all that a config file holds."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from termweave.config.base import Section
from termweave.config.baselines import BaselineSettings
from termweave.config.chat import ChatSettings
from termweave.config.corpus import CorpusSettings, FilterSettings, TermSettings
from termweave.config.networks import (
    DecodingSettings,
    DistilSettings,
    LecaSettings,
    MslevtSettings,
)
from termweave.config.pretrained import PretrainedSettings, check_directions
from termweave.config.systems import CHAT_BASES, PRETRAINED_BASES, System
from termweave.config.text import FastTextSettings, SubwordSettings, TextSettings

LANGUAGE = r"[a-z]{2,3}(?:_[A-Za-z0-9]+)?"
DEFAULT_SYSTEMS = ("leca", "mslevt", "leca+mslevt", "leca+search")
Budget = Literal["cpu", "gpu"] | float
OWN_SYSTEMS = r"(leca|mslevt|pretrained|adapted|chat|fairseq|fairseq-terms)([_+].*)?"
MOST_MINUTES = 100_000


def _check_budget(budget: Any) -> Any:
    budget = budget.lower() if isinstance(budget, str) else budget
    is_minutes = type(budget) in (int, float) and 1 <= budget <= MOST_MINUTES
    if not (is_minutes or budget in ("cpu", "gpu", None)):
        raise ValueError(f"give cpu, gpu, or a number of minutes from 1 to {MOST_MINUTES:,}")
    return budget


def _check_direction(direction: str) -> str:
    found = re.fullmatch(f"({LANGUAGE})-({LANGUAGE})", direction)
    if not found or found[1] == found[2]:
        raise ValueError("a direction is two different language codes, like en-ja or en-pt_BR")
    return direction


def _check_output_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_+-]*", name):
        raise ValueError("a system's name has only letters, digits, _, + and -")
    if re.fullmatch(OWN_SYSTEMS, name):
        raise ValueError(f"{name} is the name of a system that termweave runs; choose another")
    return name


def _languages(directions: tuple[str, ...]) -> list[str]:
    return sorted({language for direction in directions for language in direction.split("-")})


class Named(Section):
    """What every kind of experiment has."""

    name: str = Field(pattern=r"^\w[\w.-]*$", description="Results go to `results/<name>/`")
    directions: tuple[Annotated[str, AfterValidator(_check_direction)], ...] = Field(
        min_length=1, description="Such as `[en-ja, ja-en]`; a corpus has one language pair"
    )

    @property
    def languages(self) -> list[str]:
        """In alphabetical order, as a `Pair` has them."""
        return _languages(self.directions)

    @field_validator("directions", "splits", "systems", mode="before", check_fields=False)
    @classmethod
    def _one_is_a_list(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @field_validator("directions", "splits", "systems", check_fields=False)
    @classmethod
    def _no_repeats(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(names))


class Experiment(Named):
    corpus: CorpusSettings
    budget: Annotated[Budget | None, BeforeValidator(_check_budget)] = Field(
        None, description="A number of minutes, or a preset; by default the one for this machine"
    )
    filter: FilterSettings = FilterSettings()
    terms: TermSettings = TermSettings()
    text: TextSettings = TextSettings()
    subwords: SubwordSettings = SubwordSettings()
    fasttext: FastTextSettings = FastTextSettings()
    leca: LecaSettings = LecaSettings()
    distil: DistilSettings = DistilSettings()
    mslevt: MslevtSettings = MslevtSettings()
    decoding: DecodingSettings = DecodingSettings()
    pretrained: PretrainedSettings = PretrainedSettings()
    chat: ChatSettings = ChatSettings()
    baselines: BaselineSettings = BaselineSettings()
    outputs: dict[Annotated[str, AfterValidator(_check_output_name)], str] = Field(
        {},
        description="Other systems' files to score, by name; a path takes `{direction}`, `{split}`",
    )
    systems: tuple[str, ...] = Field(
        (),
        validate_default=True,
        description="What to score; by default `leca`, `mslevt`, `leca+mslevt`, `leca+search`",
    )
    splits: tuple[Literal["dev", "test"], ...] = Field(
        ("dev", "test"), min_length=1, description="What to score them on"
    )

    @property
    def trains_from_scratch(self) -> bool:
        bases = {System.parse(name).base for name in self.systems}
        return bool(self.baselines.systems or bases - {*PRETRAINED_BASES, *CHAT_BASES})

    def output_file(self, name: str, direction: str, split: str) -> str:
        return self.outputs[name].replace("{direction}", direction).replace("{split}", split)

    @model_validator(mode="after")
    def _outputs_fit(self) -> Self:
        for field, values in (("{direction}", self.directions), ("{split}", self.splits)):
            for name, path in self.outputs.items():
                if len(values) > 1 and field not in path:
                    raise ValueError(f"outputs.{name} needs {field}, for {' and '.join(values)}")
        return self

    @field_validator("directions")
    @classmethod
    def _one_pair(cls, directions: tuple[str, ...]) -> tuple[str, ...]:
        if len(_languages(directions)) > 2:
            raise ValueError("an experiment has one language pair; give another its own config")
        return directions

    @field_validator("corpus")
    @classmethod
    def _has_the_languages(cls, corpus: CorpusSettings, info: ValidationInfo) -> CorpusSettings:
        if "directions" not in info.data:
            return corpus
        languages = _languages(info.data["directions"])
        if corpus.aspec and languages != ["en", "ja"]:
            raise ValueError("ASPEC-JE has only en and ja")
        if corpus.wheels and "en" not in languages:
            raise ValueError("the catalogues in wheels pair a language with en")
        for source in (*corpus.train, *corpus.dev, *corpus.test):
            if isinstance(source, dict) and sorted(source) != languages:
                raise ValueError(f"parallel files need the keys {' and '.join(languages)}")
        return corpus

    @field_validator("terms")
    @classmethod
    def _lists_fit(cls, terms: TermSettings, info: ValidationInfo) -> TermSettings:
        corpus = info.data.get("corpus")
        if terms.lists and corpus and not (corpus.aspec or (corpus.dev and corpus.test)):
            raise ValueError("lists need corpus.dev and corpus.test, the sentences they are for")
        if terms.lists and "{lang}" not in terms.lists and len(info.data.get("directions", ())) > 1:
            raise ValueError("with two directions, lists must contain {lang}, the target language")
        return terms

    @field_validator("pretrained")
    @classmethod
    def _base_fits(cls, pretrained: PretrainedSettings, info: ValidationInfo) -> PretrainedSettings:
        check_directions(pretrained.base, info.data.get("directions", ()))
        if pretrained.base and "text" in info.data and info.data["text"].width == "full":
            raise ValueError("a pretrained model needs text.width to be keep")
        return pretrained

    @field_validator("systems")
    @classmethod
    def _systems_are_trained(cls, names: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        if not {"leca", "mslevt", "pretrained", "chat"} <= info.data.keys():
            return names
        chat = CHAT_BASES if info.data["chat"].model else ()
        if info.data["pretrained"].base and not names:
            return PRETRAINED_BASES + chat
        regimes = info.data["mslevt"].regimes
        for name in names:
            system = System.parse(name)
            if system.base in PRETRAINED_BASES and not info.data["pretrained"].base:
                raise ValueError(f"{name} needs pretrained.base")
            if system.base in CHAT_BASES and not chat:
                raise ValueError(f"{name} needs chat.model")
            if system.uses_mslevt and not regimes:
                raise ValueError(f"{name} needs MSLevT, but mslevt.regimes is empty")
            if system.regime and system.regime not in regimes:
                raise ValueError(f"{name} needs {system.regime} in mslevt.regimes")
            if system.ensemble and info.data["leca"].ensemble == 1:
                raise ValueError(f"{name} needs leca.ensemble to be 2 or more")
        return names or (*(own for own in DEFAULT_SYSTEMS if regimes or "mslevt" not in own), *chat)
