"""The model folder: a manifest and the files that it describes. Loading runs no code from it."""

import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, TypeAdapter

from termweave.config.base import Section
from termweave.config.chat import ChatDecoding
from termweave.config.networks import DecodingSettings, Repair
from termweave.config.pretrained import PretrainedDecoding
from termweave.config.text import TextSettings
from termweave.errors import InputError
from termweave.files import StrPath, atomic_path, read_lines
from termweave.text.languages import base_language

FORMAT_VERSION = 2
MANIFEST, SUBWORDS = "model.json", "subwords.model"
MSLEVT, MSLEVT_BIASES, VECTORS = "mslevt.safetensors", "mslevt.json", "vectors.safetensors"


class LecaManifest(Section):
    format_version: int = FORMAT_VERSION
    kind: Literal["leca"] = "leca"
    source_lang: str
    target_lang: str
    ensemble: PositiveInt = 1
    has_mslevt: bool = False
    repair: Repair = "search"
    text: TextSettings = TextSettings()
    decoding: DecodingSettings = DecodingSettings()

    def weight_files(self) -> list[str]:
        return [f"leca-{member}.safetensors" for member in range(self.ensemble)]

    def other_files(self) -> list[str]:
        return [SUBWORDS, *([VECTORS, MSLEVT, MSLEVT_BIASES] if self.has_mslevt else [])]


class Base(Section):
    name: str  # on the hub, or a folder
    revision: str | None = None


class Seq2SeqManifest(Section):
    """Describes a pretrained model. With an `ensemble` of 0, it is the base model as published."""

    repair: ClassVar[Repair] = "search"

    format_version: int = FORMAT_VERSION
    kind: Literal["seq2seq"] = "seq2seq"
    source_lang: str
    target_lang: str
    base: Base
    # What follows the source: nothing, the terms, a draft, or a draft and a second translation.
    reads: Literal["source", "terms", "draft", "drafts"] = "source"
    inline_terms: bool = False  # whether it learnt to read terms inside the source
    ensemble: NonNegativeInt = 0
    margin: float = 0.0  # nats by which a post-editor's edit must beat the draft
    placeholders: bool = True
    decoding: PretrainedDecoding = PretrainedDecoding()
    any_pair: bool = Field(False, exclude=True)  # given at loading, and never stored

    def weight_files(self) -> list[str]:
        return [f"weights-{member}.safetensors" for member in range(self.ensemble)]

    def other_files(self) -> list[str]:
        return []


class ChatManifest(Section):
    """Describes a chat model. It is never stored, since nothing of it is trained."""

    repair: ClassVar[Repair] = "search"

    source_lang: str
    target_lang: str
    base: Base  # its name may be an endpoint's address
    model_name: str | None = None  # at that endpoint
    prompt: Path | None = None
    placeholders: bool = True
    decoding: ChatDecoding = ChatDecoding()

    @property
    def kind(self) -> str:
        return "endpoint" if is_endpoint(self.base.name) else "chat"


def is_endpoint(model: object) -> bool:
    return str(model).lower().startswith(("http://", "https://"))


_MANIFESTS: TypeAdapter[Any] = TypeAdapter(
    Annotated[LecaManifest | Seq2SeqManifest, Field(discriminator="kind")]
)


@dataclass(frozen=True)
class ModelFiles:
    """A manifest and its files, which lie in a model folder or among an experiment's results."""

    manifest: Any  # of either kind
    weights: list[Path] = field(default_factory=list)  # one for each member of the ensemble
    others: Mapping[str, Path] = field(default_factory=dict)  # by their names in a model folder

    @classmethod
    def open(
        cls,
        model: StrPath,
        source_lang: str | None,
        target_lang: str | None,
        any_pair: bool = False,
    ) -> Self:
        """Open a model folder, or describe a Hugging Face model, which needs both languages."""
        if Path(model, MANIFEST).is_file():
            manifest = _read_manifest(Path(model, MANIFEST))
            _check_languages(manifest, model, source_lang, target_lang)
            weights = [Path(model, name) for name in manifest.weight_files()]
            return cls(manifest, weights, {n: Path(model, n) for n in manifest.other_files()})
        if not (source_lang and target_lang):
            cause = f"not a model folder: there is no {MANIFEST} in it. "
            raise InputError(f"{cause}Any other model needs its source and target language", model)
        base = Base(name=str(model))
        return cls(
            Seq2SeqManifest(
                source_lang=source_lang, target_lang=target_lang, base=base, any_pair=any_pair
            )
        )

    def export(self, folder: StrPath, **changes: object) -> None:
        """Copy the files into a new model folder, with `changes` made to the manifest."""
        counts = {"ensemble": len(self.weights)}
        manifest = self.manifest.model_copy(update=counts | changes)
        with atomic_path(folder) as partial:
            partial.mkdir()
            weights = dict(zip(manifest.weight_files(), self.weights, strict=True))
            for name, path in (weights | dict(self.others)).items():
                shutil.copyfile(path, partial / name)
            (partial / MANIFEST).write_text(manifest.model_dump_json(indent=2), encoding="utf-8")


def _read_manifest(path: Path) -> LecaManifest | Seq2SeqManifest:
    try:
        stored = json.loads("\n".join(read_lines(path)))
        if (version := stored["format_version"]) > FORMAT_VERSION:
            raise InputError(f"format version {version} needs a newer termweave", path)
        return _MANIFESTS.validate_python(_from_version_1(stored) if version == 1 else stored)
    except json.JSONDecodeError as error:
        raise InputError(f"broken JSON: {error.msg}", path, error.lineno) from error
    except (KeyError, TypeError, ValueError) as error:
        raise InputError("not the description of a termweave model", path) from error


def _from_version_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Add the `kind`. Version 1's default `match` was `word`, and becomes today's default."""
    kind, decoding = "seq2seq" if "base" in stored else "leca", dict(stored["decoding"])
    if decoding.get("match") == "word":
        del decoding["match"]
    return stored | {"format_version": FORMAT_VERSION, "kind": kind, "decoding": decoding}


def _check_languages(manifest: Any, model: StrPath, *wanted: str | None) -> None:
    own = manifest.source_lang, manifest.target_lang
    asked = [language or default for language, default in zip(wanted, own, strict=True)]
    if list(map(base_language, asked)) != list(map(base_language, own)):
        cause = f"the model translates {' to '.join(own)}, not {' to '.join(asked)}"
        raise InputError(cause, model)
