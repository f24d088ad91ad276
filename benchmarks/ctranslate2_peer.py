"""CTranslate2 in int8, with the weights of a Hugging Face model or of a LeCA."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
import transformers
from ctranslate2.specs import TransformerSpec
from safetensors.numpy import load_file

from benchmarks.timing import CORES
from termweave import Translator
from termweave.text.tokens import BOS, EOS, UNK

Peer = Callable[[list[str], int], list[str]]  # takes sources and a batch size
T5_PREFIX = "translate English to German: "
POSITIONS = 512


def t5_peer(name: str, beam: int, folder: Path) -> Peer:
    ctranslate2.converters.TransformersConverter(name).convert(str(folder), force=True)
    tokenizer, search = transformers.AutoTokenizer.from_pretrained(name), _search(folder, beam)

    def translate(sources: list[str], batch: int) -> list[str]:
        ids = tokenizer([T5_PREFIX + source for source in sources]).input_ids
        found = search(list(map(tokenizer.convert_ids_to_tokens, ids)), batch)
        return tokenizer.batch_decode(list(map(tokenizer.convert_tokens_to_ids, found)))

    return translate


def leca_peer(model: Path, folder: Path) -> Peer:
    """It has no pointer and no copy hints, so it does less work and translates worse."""
    translator = Translator.load(model)
    codec = translator.backend.codec
    _leca_spec(model, translator.backend._config.shape).save(str(folder))
    search = _search(folder, translator.options.beam)

    def translate(sources: list[str], batch: int) -> list[str]:
        encoded = list(map(codec.encode_source, sources))
        found = search([list(map(str, [*tokens, EOS])) for tokens, _ in encoded], batch)
        return [
            codec.decode(list(map(int, own)), s) for own, (_, s) in zip(found, encoded, strict=True)
        ]

    return translate


def _search(folder: Path, beam: int) -> Callable[[list[list[str]], int], list[list[str]]]:
    """A batch size of 0 stands for one sentence at a time on all cores, and 1 for one on each."""
    by_batch, by_product = (
        ctranslate2.Translator(str(folder), compute_type="int8", inter_threads=a, intra_threads=b)
        for a, b in ((CORES, 1), (1, CORES))
    )

    def search(sources: list[list[str]], batch: int) -> list[list[str]]:
        limit = 10 + 2 * max(map(len, sources))
        options = {"beam_size": beam, "max_batch_size": batch, "max_decoding_length": limit}
        results = (by_batch if batch else by_product).translate_batch(sources, **options)
        return [result.hypotheses[0] for result in results]

    return search


def _leca_spec(model: Path, shape: Any) -> TransformerSpec:
    weights = {k: v.astype(np.float32) for k, v in load_file(model / "leca-0.safetensors").items()}
    spec = TransformerSpec.from_config((shape.encoder_layers, shape.decoder_layers), shape.heads)
    table, width = weights["embedding.tokens.weight"], shape.width
    angles = np.arange(POSITIONS)[:, None] * 10_000.0 ** (-np.arange(0, width, 2) / width)
    waves = np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = table
    spec.decoder.projection.weight, spec.decoder.position_encodings.encodings = table, waves
    spec.encoder.position_encodings.encodings = (
        waves + weights["embedding.segments.weight"][0] * width**0.5
    )
    for side in ("encoder", "decoder"):
        _fill_stack(getattr(spec, side), side, weights)
    for register in (spec.register_source_vocabulary, spec.register_target_vocabulary):
        register(list(map(str, range(len(table)))))
    own = spec.config
    own.bos_token = own.decoder_start_token = str(BOS)
    own.eos_token, own.unk_token = str(EOS), str(UNK)
    spec.validate()
    spec.optimize()
    return spec


def _fill_stack(stack: Any, side: str, weights: dict[str, np.ndarray]) -> None:
    def fill(norm: Any, name: str, layers: dict[str, Any]) -> None:
        norm.gamma, norm.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]
        for part, linear in layers.items():
            linear.weight = weights[f"{name.rpartition('.')[0]}.{part}.weight"]

    fill(stack.layer_norm, f"{side}.norm", {})
    for number, layer in enumerate(stack.layer):
        block, own = f"{side}.blocks.{number}", layer.self_attention
        fill(
            own.layer_norm,
            f"{block}.attention.norm",
            dict(zip(("project", "out"), own.linear, strict=True)),
        )
        fill(
            layer.ffn.layer_norm,
            f"{block}.feed_forward.0",
            {"1": layer.ffn.linear_0, "3": layer.ffn.linear_1},
        )
        if cross := getattr(layer, "attention", None):
            parts = dict(zip(("query", "project", "out"), cross.linear, strict=True))
            fill(cross.layer_norm, f"{block}.cross.norm", parts)
