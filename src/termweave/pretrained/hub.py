"""Loading a base model and its tokenizer. No code from the hub is ever run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import constants, hf_hub_download
from safetensors import SafetensorError

from termweave.errors import InputError
from termweave.model_folder import Base
from termweave.pretrained.description import is_at_hand

FAMILIES = {
    "t5": "T5",
    "marian": "Marian",
    "fsmt": "FSMT",
    "m2m_100": "M2M100/NLLB",
    "mbart": "mBART",
}

transformers.logging.disable_progress_bar()


def load_config(base: Base) -> Any:
    config = _from_pretrained(transformers.AutoConfig, base)
    if config.model_type not in FAMILIES and not _is_causal(config):
        supported = f"chat models, {', '.join(FAMILIES.values())}"
        raise InputError(f"a {config.model_type} model; termweave takes {supported}", base.name)
    return config


def load_tokenizer(base: Base) -> Any:
    return _from_pretrained(transformers.AutoTokenizer, base)


def load_model(base: Base, dropout: float = 0.0) -> Any:
    config = load_config(base)
    setattr(config, "dropout_rate" if config.model_type == "t5" else "dropout", dropout)
    # By default, transformers would download compiled kernels for some layers.
    options = {"config": config, "dtype": torch.float32, "use_kernels": False}
    return _from_pretrained(transformers.AutoModelForSeq2SeqLM, base, **options)


def load_chat_model(base: Base) -> Any:
    config = load_config(base)
    layers = getattr(config.get_text_config(), "layer_types", None) or ()
    if others := set(layers) - {"full_attention", "sliding_attention"}:
        cause = f"term search cannot follow its {min(others)} layers; serve it behind an endpoint"
        raise InputError(cause, base.name)
    kind = transformers.AutoModelForCausalLM
    return _from_pretrained(kind, base, dtype="auto", use_kernels=False).eval()


def _is_causal(config: Any) -> bool:
    return (
        not config.is_encoder_decoder and type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
    )


def fetch(name: str) -> Base:
    """Download a model, and pin its revision: then later loads need no network."""
    if Path(name).is_dir():
        base = Base(name=str(Path(name).resolve()))
    else:
        with _naming(Base(name=name)):
            base = Base(name=name, revision=Path(hf_hub_download(name, "config.json")).parent.name)
    download(base)
    return base


def download(base: Base) -> None:
    load_tokenizer(base)  # first, since the weights mark a model as fetched
    (load_chat_model if _is_causal(load_config(base)) else load_model)(base)


def _from_pretrained(kind: Any, base: Base, **options: Any) -> Any:
    """Once a model is fetched, the hub is left alone: a compute node may have no network."""
    offline, before = is_at_hand(base), constants.HF_HUB_OFFLINE
    options |= {"revision": base.revision, "trust_remote_code": False, "local_files_only": offline}
    # With `local_files_only` alone, the hub's client still makes a request for its user agent.
    constants.HF_HUB_OFFLINE = before or offline
    try:
        with _naming(base):
            return kind.from_pretrained(base.name, **options)
    finally:
        constants.HF_HUB_OFFLINE = before


@contextmanager
def _naming(base: Base) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot load this pretrained model: {cause}", base.name) from error
