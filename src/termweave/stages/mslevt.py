"""Training MSLevT."""

from collections.abc import Sequence
from itertools import groupby
from random import Random

import numpy as np
import torch

from termweave.config.networks import ModelConfig, MslevtSettings, Regime
from termweave.data.columns import Column
from termweave.errors import TermweaveError
from termweave.files import StrPath
from termweave.models.edits import (
    FREE,
    OPENS,
    Canvas,
    common_subsequence,
    deletions,
    protected,
    thin_out,
)
from termweave.models.leca import Leca
from termweave.models.mslevt import Mslevt, MslevtExample
from termweave.text.subwords import Vocabulary
from termweave.text.tokens import EOS, SEP, is_slot
from termweave.training.checkpoints import fingerprint
from termweave.training.loop import Curriculum, Trainer
from termweave.training.process_group import init_process_group

FROM_THE_START = 0.6  # share of examples that are decoding's first round; others are later ones


class MslevtDataset:
    """Drafts, each paired with every one of its `targets`: `reference`, `distilled` or both."""

    def __init__(self, folder: StrPath, targets: Sequence[str], edits_draft: bool) -> None:
        names = ("source", "draft", "terms", "start", "locks")
        self._source, self._draft, self._terms, self._start, self._mask = (
            Column(folder, name) for name in names
        )
        self._targets, self._edits_draft = [Column(folder, name) for name in targets], edits_draft
        self._pairs = np.argwhere(np.stack([target.lengths for target in self._targets]))

    def __len__(self) -> int:
        return len(self._pairs)

    def example(self, index: int, rng: Random) -> MslevtExample:
        kind, row = self._pairs[index]
        goal = _protect_terms(self._targets[kind][row], self._terms[row]).framed()
        start, deleted = None, []
        if rng.random() >= FROM_THE_START:
            kept = thin_out(goal, rng)
        elif self._edits_draft:
            start = Canvas(self._start[row], self._mask[row]).framed()
            kept = [index for _, index in common_subsequence(start.tokens, goal.tokens)]
            deleted = deletions(start.tokens, goal.tokens)
        else:
            kept = [index for index, flag in enumerate(goal.mask) if flag != FREE]
        return MslevtExample(self._source[row], self._draft[row], goal, kept, start, deleted)


def _protect_terms(target: list[int], listed: list[int]) -> Canvas:
    mask = [OPENS if is_slot(token) else FREE for token in target]
    for is_mark, group in groupby(listed, lambda token: token in (SEP, EOS)):
        term = list(group)
        starts = (i for i, token in enumerate(target) if token == term[0] and mask[i] == FREE)
        start = next((i for i in starts if target[i : i + len(term)] == term), None)
        if not is_mark and start is not None:
            mask[start : start + len(term)] = protected(term).mask
    return Canvas(target, mask)


def train_mslevt(
    train_dir: StrPath,
    dev_dir: StrPath,
    leca: StrPath,
    subwords: StrPath,
    settings: MslevtSettings,
    regime: Regime,
    output: StrPath,
    workdir: StrPath,
) -> None:
    """Both folders are distilled. Every regime is validated on its last kind of target."""
    stages = {
        "org": [(["reference"], 1.0)],
        "dist+org": [(["reference", "distilled"], 1.0)],
        "dist-then-org": [(["distilled"], settings.distilled_share), (["reference"], 1.0)],
    }[regime]
    edits_draft = settings.start == "draft"
    datasets = [(MslevtDataset(train_dir, targets, edits_draft), end) for targets, end in stages]
    if not all(len(dataset) for dataset, _ in datasets):
        raise TermweaveError(
            "there is no distilled data, as LeCA always missed a term; train it longer"
        )
    curriculum = Curriculum(datasets, MslevtDataset(dev_dir, stages[-1][0], edits_draft))
    torch.manual_seed(settings.training.seed)
    model = _initial_model(settings, leca, subwords)
    chosen = settings.model_copy(update={"regimes": (regime,)})
    run = fingerprint([chosen], [train_dir, dev_dir, leca])
    with init_process_group() as group:
        Trainer(model, curriculum, settings.training, group, workdir, run).train(output)


def _initial_model(settings: MslevtSettings, leca_path: StrPath, subwords: StrPath) -> Mslevt:
    edits_draft, dropout = settings.start == "draft", settings.training.dropout
    if settings.shape:
        size = len(Vocabulary.load(subwords))
        config = ModelConfig(
            shape=settings.shape, vocabulary_size=size, segments=2, edits_draft=edits_draft
        )
        return Mslevt(config, dropout)
    leca = Leca.load(leca_path, torch.device("cpu"))
    config = leca.config.model_copy(update={"edits_draft": edits_draft, "copy_hints": False})
    return Mslevt.from_leca(leca, config, dropout)
