"""Training LeCA."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from random import Random

import numpy as np
import torch

from termweave.config.networks import LecaSettings, ModelConfig, TermSampling
from termweave.data.alignment import Alignment
from termweave.data.encoded import EncodedCorpus
from termweave.files import StrPath
from termweave.models.leca import Leca, LecaExample
from termweave.terms.aligned_sampling import (
    POOL_SENTENCES,
    WITH_SOURCE_SIDES,
    AlignedPair,
    AlignedSampler,
)
from termweave.terms.inline import inflection_of
from termweave.terms.sampling import TermSampler
from termweave.text.languages import uses_spaces
from termweave.text.leca_inputs import inline_term, with_terms
from termweave.text.subwords import Vocabulary
from termweave.text.words import CONTENT, OTHER, Words, WordSplitter
from termweave.training.checkpoints import fingerprint
from termweave.training.loop import Curriculum, Trainer
from termweave.training.process_group import init_process_group


class LecaDataset:
    """Sentence pairs, with bare terms drawn afresh whenever a pair is read."""

    def __init__(self, corpus: EncodedCorpus, sampler: TermSampler) -> None:
        self._corpus, self._sampler = corpus, sampler

    def __len__(self) -> int:
        return len(self._corpus)

    def example(self, index: int, rng: Random) -> LecaExample:
        target = self._corpus.target[index]
        terms = self._sampler.draw(target, self._corpus.words[index], rng)
        return LecaExample(with_terms(self._corpus.source[index], terms), target)


class AlignedLecaDataset(LecaDataset):
    """In some examples the terms also stand in the source, in place of their source sides."""

    def __init__(
        self,
        corpus: EncodedCorpus,
        sampler: TermSampler,
        alignment: Alignment,
        vocabulary: Vocabulary,
        settings: TermSampling,
    ) -> None:
        super().__init__(corpus, sampler)
        self._alignment, self._vocabulary, self._settings = alignment, vocabulary, settings
        self._spellings = [text or b"\0" for text in vocabulary.spellings]  # a slot is one byte
        self._tag = lru_cache(POOL_SENTENCES)(WordSplitter(corpus.target_lang).tag)
        self._space = " " * uses_spaces(corpus.target_lang)
        pairs = map(self._pair, range(0, len(corpus), 1 + len(corpus) // POOL_SENTENCES))
        self._aligned = AlignedSampler(
            (p for p, _, _ in pairs), corpus.source_lang, corpus.target_lang
        )

    def example(self, index: int, rng: Random) -> LecaExample:
        if rng.random() >= WITH_SOURCE_SIDES * (1 - self._settings.without_terms):
            return super().example(index, rng)
        (pair, source, target), listed = self._pair(index), []
        for term in self._aligned.draw_for_training(pair, self._settings.max_terms, rng):
            listed.append(self._encode(self._space + term.target))
            for (start, end), (first, last), form in term.occurrences:
                ending = inflection_of(pair.source[end - 1], self._corpus.source_lang)
                inline = inline_term(listed[-1], self._vocabulary.encode_word(ending))
                source[start:end] = [inline, *[[]] * (end - start - 1)]
                if form != "".join(pair.target.words[first:last]):
                    target[first:last] = [self._encode(form), *[[]] * (last - first - 1)]
        return LecaExample(with_terms([*chain(*source)], listed), [*chain(*target)])

    def _pair(self, index: int) -> tuple[AlignedPair, list[list[int]], list[list[int]]]:
        """Return a pair's words, and the tokens of each source word and each target word."""
        tokens, lengths = self._corpus.source[index], self._corpus.words[index]
        starts = [0, *accumulate(len(self._spellings[token]) for token in tokens)]
        ends = accumulate(self._alignment.source_bytes[index], initial=0)
        source = _cut(tokens, [bisect_left(starts, end) for end in ends])
        target = _cut(self._corpus.target[index], [0, *accumulate(map(abs, lengths))])
        kinds = "".join(CONTENT if length > 0 else OTHER for length in lengths)
        words = Words(list(map(self._text, target)), kinds)
        return (
            AlignedPair(list(map(self._text, source)), words, self._alignment.links[index]),
            source,
            target,
        )

    def _text(self, tokens: list[int]) -> str:
        return b"".join(map(self._spellings.__getitem__, tokens)).decode(errors="replace")

    def _encode(self, text: str) -> list[int]:
        """Encode word by word, as a user's term is."""
        return self._vocabulary.encode(self._tag(text))


def _cut(tokens: list[int], edges: list[int]) -> list[list[int]]:
    return [tokens[start:end] for start, end in pairwise(edges)]


def train_leca(
    train_dir: StrPath,
    dev_dir: StrPath,
    subwords: StrPath,
    settings: LecaSettings,
    member: int,
    output: StrPath,
    workdir: StrPath,
    alignments: Sequence[StrPath] = (),
) -> None:
    """Train the ensemble member with this number, counted from 0.

    With the `alignments` of train and dev, it also learns to read terms inside the source.
    """
    training = settings.training.model_copy(update={"seed": settings.training.seed + member})
    train, dev = EncodedCorpus(train_dir), EncodedCorpus(dev_dir)
    vocabulary = Vocabulary.load(subwords)
    sampler = TermSampler(settings.terms, vocabulary, train.target_lang, train.target.values)
    datasets: Sequence[LecaDataset] = [
        AlignedLecaDataset(corpus, sampler, Alignment(folder), vocabulary, settings.terms)
        for corpus, folder in zip((train, dev), alignments, strict=False)
    ] or [LecaDataset(train, sampler), LecaDataset(dev, sampler)]
    config = ModelConfig(
        shape=settings.shape,
        vocabulary_size=len(vocabulary),
        segments=1 + settings.terms.max_terms,
        longest_source=int(np.quantile(train.source.lengths, 0.999).clip(48, 512)),
        length_ratio=round(train.target.lengths.sum() / train.source.lengths.sum(), 3),
        copy_hints=settings.copy_hints,
        inline_terms=bool(alignments),
    )
    inputs = [train_dir, dev_dir, subwords, *alignments]
    run = fingerprint([config, settings.terms, training], inputs)
    torch.manual_seed(training.seed)
    with init_process_group() as group:
        model, curriculum = (
            Leca(config, training.dropout),
            Curriculum([(datasets[0], 1.0)], datasets[1]),
        )
        Trainer(model, curriculum, training, group, workdir, run).train(output)
