"""Fine-tuning a pretrained translator: to take terms, or to post-edit."""

from collections.abc import Sequence
from random import Random

import torch

from termweave.config.networks import TermSampling
from termweave.config.pretrained import AdapterTuning, FineTuning
from termweave.data.alignment import Alignment
from termweave.data.triplets import read_columns
from termweave.files import StrPath
from termweave.metrics.halves import tuning_part
from termweave.model_folder import Seq2SeqManifest
from termweave.pretrained.hub import load_config
from termweave.pretrained.inputs import InputBuilder, Seq2SeqExample
from termweave.pretrained.network import PretrainedNetwork
from termweave.terms.aligned_sampling import (
    POOL_SENTENCES,
    WITH_SOURCE_SIDES,
    AlignedPair,
    AlignedSampler,
    with_swaps,
)
from termweave.terms.inline import with_terms_inline
from termweave.terms.sampling import MAX_PHRASE_WORDS, draw_phrases
from termweave.terms.term import Term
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


class AlignedTextDataset(TextDataset):
    """In some examples the terms also stand in the source, in place of their source sides."""

    def __init__(self, paths: Sequence[StrPath], aligned: StrPath, builder: InputBuilder) -> None:
        rows = list(zip(*read_columns(paths), strict=True))
        super().__init__(rows, builder)
        self._links = Alignment(aligned).links
        self._languages = builder.codec.source.language, builder.codec.target.language
        pairs = map(self._pair, range(0, len(rows), 1 + len(rows) // POOL_SENTENCES))
        self._sampler = AlignedSampler(pairs, *self._languages)

    def example(self, index: int, rng: Random) -> Seq2SeqExample:
        if rng.random() >= WITH_SOURCE_SIDES * (1 - TERMS.without_terms):
            return super().example(index, rng)
        pair, builder = self._pair(index), self._builder
        drawn = self._sampler.draw_for_training(pair, TERMS.max_terms, rng)
        terms = [Term(term.target, term.source) for term in drawn]
        source = with_terms_inline(self._rows[index][0], terms, *self._languages)
        texts = [term.text for term in terms]
        query = builder.query(*builder.codec.encode_source(source, texts), texts)
        return builder.example(query, with_swaps(pair, drawn))

    def _pair(self, index: int) -> AlignedPair:
        codec, (source, target) = self._builder.codec, self._rows[index]
        words = codec.source.tag_sentence(source).words, codec.target.tag_sentence(target)
        links = self._links[index]
        # Another MeCab dictionary in the data rules cuts other words, whose links are of no use.
        fits = len(links) == 2 * len(words[1].words) and max(links, default=0) <= len(words[0])
        return AlignedPair(*words, links if fits else [0, 0] * len(words[1].words))


def fine_tune(
    manifest: Seq2SeqManifest,
    train: Sequence[StrPath],
    dev: Sequence[StrPath],
    settings: FineTuning,
    member: int,
    output: StrPath,
    workdir: StrPath,
    aligned: StrPath | None = None,
) -> None:
    """Train one member. `train` and `dev` are parallel files: sources, targets and any drafts.

    With `aligned`, the alignment of `train`, it also learns to read terms inside the source.
    """
    settings = settings.model_copy(update={"seed": settings.seed + member})
    torch.manual_seed(settings.seed)
    network = PretrainedNetwork(manifest.base, _bottleneck(manifest, settings), settings.dropout)
    builder = InputBuilder(manifest)
    dev_rows = _rows(dev)
    dev_rows = dev_rows[tuning_part(len(dev_rows))][: settings.dev_sentences]
    curriculum = Curriculum(
        [
            (
                AlignedTextDataset(train, aligned, builder)
                if aligned
                else TextDataset(_rows(train), builder),
                1.0,
            )
        ],
        TextDataset(dev_rows, builder),
    )
    run = fingerprint([manifest, settings], [*train, *dev, *filter(None, [aligned])])
    with init_process_group() as group:
        Trainer(network, curriculum, settings, group, workdir, run).train(output)


def _bottleneck(manifest: Seq2SeqManifest, settings: FineTuning) -> int:
    if not isinstance(settings, AdapterTuning):
        return 0
    return settings.bottleneck or 2 * load_config(manifest.base).d_model


def _rows(paths: Sequence[StrPath]) -> list[Row]:
    return [row for row in zip(*read_columns(paths), strict=True) if row[0] and row[1]]
