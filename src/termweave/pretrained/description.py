"""A base model's settings and tokenizer. Once cached, they load without `transformers`."""

import json
import re
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from termweave.errors import TermweaveError
from termweave.model_folder import Base
from termweave.runtime.cache import cached_folder

try:
    from huggingface_hub import try_to_load_from_cache
    from tokenizers import Tokenizer
except ImportError as error:
    raise TermweaveError(
        'pretrained models need the `pretrained` extra: pip install ".[pretrained]"'
    ) from error

_FACTS, _TOKENIZER = "facts.json", "tokenizer.json"
_WEIGHT_SUFFIXES = (".safetensors", ".bin")
_TOKENIZER_FILES = ("tokenizer", "spiece", "sentencepiece", "vocab")
_SHARD = re.compile(r"-of-(\d+)$")
_KEPT = ("all_special_tokens", "unk_token_id", "bos_token_id")


class Description(NamedTuple):
    config: Any
    tokenizer: Any

    @property
    def positions(self) -> int:
        """The longest input or output. T5 has no limit, but learnt from none longer."""
        return getattr(self.config, "max_position_embeddings", 512)

    @property
    def outputs(self) -> int:
        own = (getattr(self.config, name, 0) for name in ("tgt_vocab_size", "decoder_vocab_size"))
        is_shared = getattr(self.config, "share_encoder_decoder_embeddings", False)
        return (not is_shared and next(filter(None, own), 0)) or self.config.vocab_size


class SavedTokenizer:
    """The calls that we make of a `transformers` tokenizer, on the library that it is built on."""

    def __init__(self, path: Path, facts: dict[str, Any]) -> None:
        self._tokenizer = Tokenizer.from_file(str(path))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        vars(self).update(facts)

    def tokenize(self, text: str) -> list[str]:
        return self.convert_ids_to_tokens(self.encode(text))

    def encode(self, text: str, add_special_tokens: bool = False) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=add_special_tokens).ids

    def convert_ids_to_tokens(self, ids: list[int]) -> list[Any]:
        return list(map(self._tokenizer.id_to_token, ids))

    def convert_tokens_to_ids(self, tokens: list[str]) -> list[Any]:
        return list(map(self._tokenizer.token_to_id, tokens))

    def get_vocab(self) -> dict[str, int]:
        return self._tokenizer.get_vocab()

    def get_added_vocab(self) -> dict[str, int]:
        return {own.content: n for n, own in self._tokenizer.get_added_tokens_decoder().items()}


def local_files(base: Base) -> list[Path]:
    """List a base's files on this machine. The hub is asked only if they are not there yet."""
    if not is_at_hand(base):
        from termweave.pretrained.hub import download

        download(base)
    return _files_at_hand(base)


def is_at_hand(base: Base) -> bool:
    """Tell whether all of a base's weights, and a tokenizer, are on this machine."""
    files = _files_at_hand(base)
    shards = [_SHARD.search(path.stem) for path in files if path.suffix in _WEIGHT_SUFFIXES]
    has_tokenizer = any(path.name.startswith(_TOKENIZER_FILES) for path in files)
    return has_tokenizer and any(not own or int(own[1]) <= len(shards) for own in shards)


def _files_at_hand(base: Base) -> list[Path]:
    folder = _local_folder(base)
    return sorted(path for path in folder.iterdir() if path.is_file()) if folder else []


def _local_folder(base: Base) -> Path | None:
    if Path(base.name).is_dir():
        return Path(base.name)
    try:
        config = try_to_load_from_cache(base.name, "config.json", revision=base.revision)
    except ValueError:  # not a name that the hub could have; loading it says so
        return None
    return Path(config).parent if isinstance(config, str) else None


def is_translator(base: Base) -> bool:
    """Tell an encoder and decoder from a language model."""
    return _facts(base)[1]["config"].get("is_encoder_decoder", False)


def _facts(base: Base) -> tuple[Path, dict[str, Any]]:
    folder = cached_folder("description", local_files(base), partial(_save, base))
    return folder, json.loads((folder / _FACTS).read_text())


def describe(base: Base) -> Description:
    folder, facts = _facts(base)
    config = SimpleNamespace(**facts["config"], name_or_path=base.name)
    if (folder / _TOKENIZER).exists():
        return Description(config, SavedTokenizer(folder / _TOKENIZER, facts["tokenizer"]))
    from termweave.pretrained.hub import load_tokenizer

    return Description(config, load_tokenizer(base))


def _save(base: Base, folder: Path) -> None:
    from termweave.pretrained.hub import load_config, load_tokenizer

    config, tokenizer = load_config(base), load_tokenizer(base)
    facts = {name: getattr(tokenizer, name) for name in _KEPT} | {"kind": type(tokenizer).__name__}
    stored = {"config": json.loads(config.to_json_string(use_diff=False)), "tokenizer": facts}
    (folder / _FACTS).write_text(json.dumps(stored))
    # The tokenizers of Marian, FSMT and M2M100 exist only in `transformers`.
    if backend := getattr(tokenizer, "backend_tokenizer", None):
        backend.save(str(folder / _TOKENIZER))
