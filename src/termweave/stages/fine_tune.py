"""Fine-tuning a pretrained translator: to take terms, or to post-edit."""

from collections.abc import Sequence
from random import Random

import torch

from termweave.config.networks import TermSampling
from termweave.config.pretrained import AdapterTuning, FineTuning
from termweave.data.triplets import read_columns
from termweave.files import StrPath
from termweave.metrics.halves import tuning_part
from termweave.model_folder import Seq2SeqManifest
from termweave.pretrained.hub import load_config
from termweave.pretrained.inputs import InputBuilder
from termweave.pretrained.network import PretrainedNetwork, Seq2SeqExample
from termweave.terms.sampling import MAX_PHRASE_WORDS, draw_phrases
from termweave.training.checkpoints import fingerprint
from termweave.training.loop import Curriculum, Trainer
from termweave.training.process_group import init_process_group

Row = tuple[str, ...]  # a source, its target, and any drafts
TERMS = TermSampling()


class TextDataset:
    """Rows with drafts teach post-editing. The others teach terms, which are drawn afresh."""

    def __init__(self, rows: list[Row], builder: InputBuilder) -> None:
        self._rows, self._builder = rows, builder

    def __len__(self) -> int:
        return len(self._rows)

    def example(self, index: int, rng: Random) -> Seq2SeqExample:
        (source, target, *drafts), builder = self._rows[index], self._builder
        if drafts:
            return builder.example(builder.editing_query(source, drafts), target)
        terms = []
        if rng.random() >= TERMS.without_terms:
            counts, words = range(1, TERMS.max_terms + 1), rng.randint(1, MAX_PHRASE_WORDS)
            terms = draw_phrases(target, builder.codec.target, counts, words, rng)
        query = builder.query(*builder.codec.encode_source(source, terms), terms)
        return builder.example(query, target)


def fine_tune(
    manifest: Seq2SeqManifest,
    train: Sequence[StrPath],
    dev: Sequence[StrPath],
    settings: FineTuning,
    member: int,
    output: StrPath,
    workdir: StrPath,
) -> None:
    """`train` and `dev` are parallel files: the sources, the targets, and any drafts."""
    settings = settings.model_copy(update={"seed": settings.seed + member})
    torch.manual_seed(settings.seed)
    network = PretrainedNetwork(manifest.base, _bottleneck(manifest, settings), settings.dropout)
    builder = InputBuilder(manifest, network)
    dev_rows = _rows(dev)
    dev_rows = dev_rows[tuning_part(len(dev_rows))][: settings.dev_sentences]
    curriculum = Curriculum(
        [(TextDataset(_rows(train), builder), 1.0)],
        TextDataset(dev_rows, builder),
    )
    run = fingerprint([manifest, settings], [*train, *dev])
    with init_process_group() as group:
        Trainer(network, curriculum, settings, group, workdir, run).train(output)


def _bottleneck(manifest: Seq2SeqManifest, settings: FineTuning) -> int:
    if not isinstance(settings, AdapterTuning):
        return 0
    return settings.bottleneck or 2 * load_config(manifest.base).d_model


def _rows(paths: Sequence[StrPath]) -> list[Row]:
    return [row for row in zip(*read_columns(paths), strict=True) if row[0] and row[1]]
