"""The settings that follow from a corpus's size and a budget."""

import pytest

from termweave.budget.choice import PRESET_MINUTES, Choice
from termweave.budget.corpus_size import CorpusSize
from termweave.budget.machine import Machine
from termweave.config.experiment import Experiment
from termweave.jobs.chosen import Chosen, completed

BARE = {"name": "a", "directions": ["en-ja"], "corpus": {"train": "a.tsv"}}
CPU, GPU = Machine(device="cpu"), Machine(device="gpu")


def chosen(pairs, machine, minutes=None, **config):
    corpus = CorpusSize(pairs=pairs, tokens=30 * pairs, characters=2000)
    minutes = minutes or PRESET_MINUTES[machine.device]
    choice = Choice(Experiment(**BARE | config), corpus, machine, minutes)
    fields = {"machine": machine, "minutes": minutes, "corpus": corpus, "leca_minutes": 0}
    missing = Chosen(basis="", settings=choice.settings(), **fields).missing_from(config)
    return Experiment(**completed(BARE | config, missing)), choice.leca_minutes()


@pytest.mark.parametrize("machine", [CPU, Machine(device="cpu", bfloat16=False), GPU])
@pytest.mark.parametrize("pairs", [50, 900, 60_000, 3_000_000])
@pytest.mark.parametrize("minutes", [1, 40, 5000])
def test_every_choice_is_a_valid_config_within_its_budget(pairs, machine, minutes):
    experiment, leca_minutes = chosen(pairs, machine, minutes)
    assert leca_minutes < minutes and experiment.subwords.size > 2000 + 600
    assert experiment.distil.sentences <= pairs
    for training in (experiment.leca.training, experiment.mslevt.training):
        assert training.warmup < training.updates >= training.validate_every


def test_the_model_grows_with_the_budget_but_not_past_its_corpus():
    cases = (80_000, CPU, 5), (80_000, CPU), (150_000, GPU), (900, GPU), (3_000_000, GPU, 600)
    assert [chosen(*case)[0].leca.shape.width for case in cases] == [128, 256, 512, 128, 1024]


def test_what_the_config_sets_is_kept():
    training = {"epochs": 3, "dropout": 0.25}
    experiment, _ = chosen(80_000, GPU, leca={"shape": {"width": 64}, "training": training})
    assert (experiment.leca.shape.width, experiment.leca.shape.encoder_layers) == (64, 3)
    kept = experiment.leca.training
    assert (kept.epochs, kept.updates, kept.dropout) == (3, None, 0.25)


@pytest.mark.parametrize(
    ("corpus", "layers", "tokens"),
    [
        ({"pairs": 98423, "tokens": 3391577, "characters": 1815}, (4, 4), 3500 * 12_000),
        ({"pairs": 434760, "tokens": 20145665, "characters": 5031}, (6, 2), 3500 * 20_000),
    ],
    ids=["docs-enja", "kyoto"],
)
def test_the_gpu_preset_is_no_smaller_than_what_did_well_on_an_h100(corpus, layers, tokens):
    choice = Choice(Experiment(**BARE), CorpusSize(**corpus), GPU, PRESET_MINUTES["gpu"])
    shape, training = choice.settings()["leca"].values()
    assert (shape["width"], training["learning_rate"], training["dropout"]) == (512, 0.002, 0.1)
    assert shape["encoder_layers"] >= layers[0] and shape["decoder_layers"] >= layers[1]
    assert training["updates"] * training["batch_tokens"] >= tokens
