"""fairseq and CTranslate2 on subword ids, in the environment of envs/fairseq.yaml."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.serving import serve

Ids = list[int]
SPECIALS = 4  # fairseq's dictionary puts these before ours


def load_fairseq(checkpoint: str, data: str) -> Callable[..., list[Ids]]:
    """What fairseq-generate and fairseq-interactive do for each batch, without their printing."""
    import torch
    from fairseq import checkpoint_utils
    from fairseq.data.data_utils import collate_tokens
    from fairseq.token_generation_constraints import pack_constraints

    logging.disable(logging.INFO)
    models, config, task = checkpoint_utils.load_model_ensemble_and_task(
        [checkpoint], {"data": data}
    )
    models[0].prepare_for_inference_(config)
    end, pad = task.target_dictionary.eos(), task.target_dictionary.pad()

    def search(generator: Any, sources: list[Ids], terms: list[list[Ids]] | None) -> list[Ids]:
        rows = [torch.tensor([*(token + SPECIALS for token in row), end]) for row in sources]
        lengths = torch.tensor(list(map(len, rows)))
        inputs = {"src_tokens": collate_tokens(rows, pad, end, True), "src_lengths": lengths}
        packed = terms and pack_constraints(
            [[torch.tensor(t) + SPECIALS for t in o] for o in terms]
        )
        found = task.inference_step(generator, models, {"net_input": inputs}, constraints=packed)
        best = (own[0]["tokens"].tolist() if own else [] for own in found)
        return [[token - SPECIALS for token in row if token >= SPECIALS] for row in best]

    def translate(
        sources: list[Ids],
        batch: int,
        terms: list[list[Ids]] | None = None,
        penalty: float = 1.0,
    ) -> list[Ids]:
        settings = config.generation
        settings.beam, settings.lenpen = 5, penalty
        settings.constraints = "unordered" if terms else None
        reserve = max(sum(map(len, own)) for own in terms) if terms else 0
        settings.min_len, settings.max_len_a, settings.max_len_b = 1, 2, 20 + reserve
        generator, outputs = task.build_generator(models, settings), {}
        order = sorted(range(len(sources)), key=lambda index: len(sources[index]))
        for part in (order[first : first + batch] for first in range(0, len(order), batch)):
            own = terms and [terms[index] for index in part]
            outputs.update(
                zip(part, search(generator, [sources[i] for i in part], own), strict=True)
            )
        return [outputs[index] for index in range(len(sources))]

    return translate


def convert(checkpoint: str, data: str, folder: str) -> None:
    from ctranslate2.converters import FairseqConverter

    logging.disable(logging.INFO)
    # fairseq pickles its settings. The checkpoint is one that the workflow trained here.
    converter = FairseqConverter(checkpoint, data, "src", "tgt", unsafe_deserialization=True)
    converter.convert(folder, quantization="int8", force=True)


def load_ctranslate2(folder: str) -> Callable[..., list[Ids]]:
    import ctranslate2

    threads = int(os.environ["OMP_NUM_THREADS"])
    by_batch = ctranslate2.Translator(folder, inter_threads=threads, intra_threads=1)

    def translate(sources: list[Ids], batch: int) -> list[Ids]:
        results = by_batch.translate_batch(
            [list(map(str, row)) for row in sources],
            max_batch_size=batch,
            beam_size=5,
            max_decoding_length=20 + 2 * max(map(len, sources)),
        )
        return [[int(word) for word in r.hypotheses[0] if word.isdigit()] for r in results]

    return translate


def load(peer: str, checkpoint: str, data: str) -> Callable[..., list[Ids]]:
    folder = str(Path(checkpoint).with_suffix(".ctranslate2"))
    if peer == "CTranslate2":
        return load_ctranslate2(folder)
    convert(checkpoint, data, folder)
    return load_fairseq(checkpoint, data)


if __name__ == "__main__":
    serve(load)
