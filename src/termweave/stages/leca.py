"""Training LeCA."""

from random import Random

import numpy as np
import torch

from termweave.config.networks import LecaSettings, ModelConfig
from termweave.data.encoded import EncodedCorpus
from termweave.files import StrPath
from termweave.models.leca import Leca, LecaExample, with_terms
from termweave.terms.sampling import TermSampler
from termweave.text.subwords import Vocabulary
from termweave.training.checkpoints import fingerprint
from termweave.training.loop import Curriculum, Trainer
from termweave.training.process_group import init_process_group


class LecaDataset:
    """Sentence pairs, with terms drawn afresh whenever a pair is read."""

    def __init__(self, corpus: EncodedCorpus, sampler: TermSampler) -> None:
        self._corpus, self._sampler = corpus, sampler

    def __len__(self) -> int:
        return len(self._corpus)

    def example(self, index: int, rng: Random) -> LecaExample:
        target = self._corpus.target[index]
        terms = self._sampler.draw(target, self._corpus.words[index], rng)
        return LecaExample(with_terms(self._corpus.source[index], terms), target)


def train_leca(
    train_dir: StrPath,
    dev_dir: StrPath,
    subwords: StrPath,
    settings: LecaSettings,
    member: int,
    output: StrPath,
    workdir: StrPath,
) -> None:
    """Train the ensemble member with this number, counted from 0."""
    training = settings.training.model_copy(update={"seed": settings.training.seed + member})
    train, dev = EncodedCorpus(train_dir), EncodedCorpus(dev_dir)
    vocabulary = Vocabulary.load(subwords)
    sampler = TermSampler(settings.terms, vocabulary, train.target_lang, train.target.values)
    curriculum = Curriculum([(LecaDataset(train, sampler), 1.0)], LecaDataset(dev, sampler))
    config = ModelConfig(
        shape=settings.shape,
        vocabulary_size=len(vocabulary),
        segments=1 + settings.terms.max_terms,
        longest_source=int(np.quantile(train.source.lengths, 0.999).clip(48, 512)),
        length_ratio=round(train.target.lengths.sum() / train.source.lengths.sum(), 3),
        copy_hints=settings.copy_hints,
    )
    run = fingerprint([config, settings.terms, training], [train_dir, dev_dir, subwords])
    torch.manual_seed(training.seed)
    with init_process_group() as group:
        model = Leca(config, training.dropout)
        Trainer(model, curriculum, training, group, workdir, run).train(output)
