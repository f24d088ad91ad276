"""Training is repeatable, and survives interruption, bad numbers and a lack of memory."""

import math
import os
import signal
import subprocess
import sys
from itertools import islice

import pytest
import torch
from safetensors.torch import load_file

from termweave.config.networks import LecaSettings, TrainingSettings, TransformerConfig
from termweave.errors import TermweaveError
from termweave.models.leca import Leca, LecaExample
from termweave.stages.leca import train_leca
from termweave.training import batches, loop
from termweave.training.optimisers import _orthogonalise, learning_rate
from termweave.training.updates import JOINED_TOKENS, Updater

SHAPE = TransformerConfig(width=16, heads=2, feed_forward=16, encoder_layers=1, decoder_layers=1)
TRAINING = {"updates": 12, "batch_tokens": 150, "warmup": 3, "dropout": 0.1, "validate_every": 5}


def settings_with(**changes):
    return LecaSettings(shape=SHAPE, training=TrainingSettings(**TRAINING | changes))


@pytest.fixture
def train(toy_data, tmp_path, monkeypatch):
    """Trains on the 40 dev pairs, so that a run passes through several epochs."""
    monkeypatch.setattr(
        "termweave.training.process_group.choose_device", lambda: torch.device("cpu")
    )

    def run(name, corpus="dev", member=0, **changes):
        data = toy_data.encoded(corpus), toy_data.encoded("dev"), toy_data.subwords
        train_leca(
            *data, settings_with(**changes), member, tmp_path / f"{name}.out", tmp_path / name
        )
        return load_file(tmp_path / f"{name}.out")

    return run


@pytest.fixture
def before_update(monkeypatch):
    """Has a function called with the number of each update that this process makes."""
    update = Updater.update

    def install(action):
        calls = []

        def hooked(self, *arguments):
            calls.append(None)
            action(len(calls))
            return update(self, *arguments)

        monkeypatch.setattr(Updater, "update", hooked)
        return calls

    return install


def crash_at(number):
    def action(update):
        if update == number:
            raise KeyboardInterrupt

    return action


def same(first, second):
    return all(torch.equal(first[name], second[name]) for name in first)


def test_the_seed_decides_the_weights(train):
    assert same(train("first"), train("second"))
    assert not same(train("first"), train("other", member=1))


def test_workers_that_draw_the_batches_do_not_change_the_weights(train, monkeypatch):
    with_workers = train("with")
    monkeypatch.setitem(loop.MOST_WORKERS, "cpu", 0)
    assert same(train("without"), with_workers)


def test_at_its_deadline_training_saves_a_checkpoint(train, before_update, monkeypatch):
    alone = train("alone")
    monkeypatch.setenv("TERMWEAVE_DEADLINE", "1")
    with pytest.raises(SystemExit):
        train("late")
    monkeypatch.delenv("TERMWEAVE_DEADLINE")
    resumed = before_update(crash_at(None))
    assert same(train("late"), alone) and len(resumed) == 11


@pytest.mark.parametrize("moment", [2, 6, 12])
@pytest.mark.parametrize("length", [{}, {"updates": None, "epochs": 3.5}])
def test_a_run_that_dies_ends_as_one_left_alone(train, before_update, moment, length):
    updates = before_update(crash_at(None))
    alone = train("alone", **length)
    before_update(crash_at(moment))
    with pytest.raises(KeyboardInterrupt):
        train("killed", checkpoint_seconds=0, **length)
    resumed = before_update(crash_at(None))
    assert same(train("killed", **length), alone)
    assert len(resumed) == len(updates) - moment + 1


def test_sigterm_saves_a_checkpoint_and_no_model(train, before_update, tmp_path):
    alone = train("alone")
    before_update(lambda update: update == 7 and os.kill(os.getpid(), signal.SIGTERM))
    with pytest.raises(SystemExit) as stopped:
        train("stopped")
    assert stopped.value.code == 143 and not (tmp_path / "stopped.out").exists()
    resumed = before_update(crash_at(None))
    assert same(train("stopped"), alone) and len(resumed) == 5


@pytest.mark.parametrize("change", [{"learning_rate": 0.001}, {"corpus": "train"}])
def test_a_checkpoint_of_other_settings_or_data_is_not_resumed(train, before_update, change):
    before_update(crash_at(6))
    with pytest.raises(KeyboardInterrupt):
        train("reused", checkpoint_seconds=0)
    updates = before_update(crash_at(None))
    train("reused", **change)
    assert len(updates) == 12


def spoil_loss(monkeypatch, calls):
    """Makes the loss NaN in these training passes, counted from 1."""
    forward, count = Leca.forward, iter(range(1, 10_000))

    def spoilt(self, *arguments):
        factor = math.nan if self.training and next(count) in calls else 1
        return forward(self, *arguments) * factor

    monkeypatch.setattr(Leca, "forward", spoilt)


def test_an_update_with_a_bad_loss_is_skipped(train, monkeypatch, caplog):
    spoil_loss(monkeypatch, {4})
    assert all(weight.isfinite().all() for weight in train("skips").values())
    assert "update 4 skipped" in caplog.text


@pytest.mark.parametrize("updates", [3, 30])
def test_a_run_that_diverges_stops_and_saves_no_model(train, monkeypatch, tmp_path, updates):
    spoil_loss(monkeypatch, range(1, 100))
    with pytest.raises(TermweaveError, match="diverged"):
        train("diverges", updates=updates)
    assert not (tmp_path / "diverges.out").exists()


def assert_close(first, second):
    torch.testing.assert_close(first, second, atol=2e-4, rtol=0)


@pytest.fixture
def in_fp32(monkeypatch):
    monkeypatch.setattr("termweave.hardware.has_fast_bfloat16", lambda device: False)


def test_running_out_of_memory_splits_the_batch(train, monkeypatch, in_fp32):
    plain = {"dropout": 0, "updates": 3, "optimiser": "adam"}
    roomy, forward = train("roomy", **plain), Leca.forward

    def cramped(self, examples, smoothing):
        if self.training and len(examples) > 3:
            raise torch.OutOfMemoryError
        return forward(self, examples, smoothing)

    monkeypatch.setattr(Leca, "forward", cramped)
    assert_close(train("cramped", **plain), roomy)


def test_joined_batches_make_the_same_update_in_fewer_passes(train, monkeypatch, in_fp32):
    changes = {"dropout": 0, "updates": 3, "update_tokens": 600, "optimiser": "adam"}
    apart, forward, passes = train("apart", **changes), Leca.forward, []

    def counted(self, *arguments):
        passes.append(self.training)
        return forward(self, *arguments)

    monkeypatch.setattr(Leca, "forward", counted)
    monkeypatch.setitem(JOINED_TOKENS, "cpu", 1000)
    assert_close(train("joined", **changes), apart)
    assert sum(passes) == 3


def test_two_processes_make_the_same_update_as_one(train, toy_data, tmp_path, in_fp32):
    changes = {"updates": 3, "update_tokens": 450, "optimiser": "adam"}  # 3 batches for 2 processes
    data = [toy_data.encoded("dev"), toy_data.encoded("dev"), toy_data.subwords]
    script = tmp_path / "train.py"
    script.write_text(
        "import sys, termweave.hardware\n"
        "from termweave.stages.leca import LecaSettings, train_leca\n"
        "termweave.hardware.has_fast_bfloat16 = lambda device: False\n"
        "settings = LecaSettings.model_validate_json(sys.argv[1])\n"
        "train_leca(*sys.argv[2:5], settings, 0, *sys.argv[5:])\n"
    )
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    rendezvous = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    arguments = [settings_with(**changes).model_dump_json(), *data, tmp_path / "two.out", tmp_path]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    subprocess.run([*torchrun, *rendezvous, script, *arguments], check=True, env=environment)
    assert_close(load_file(tmp_path / "two.out"), train("one", **changes))


def test_the_best_weights_are_kept_and_patience_ends_the_run(train, before_update, monkeypatch):
    constant = {"schedule": "inverse-sqrt", "validate_every": 2}
    after_four = train("short", updates=4, **constant)
    losses = iter([3.0, 2.0, 2.5, 2.1])
    monkeypatch.setattr(loop.Trainer, "_dev_loss", lambda self: next(losses))
    updates = before_update(crash_at(None))
    assert same(train("long", patience=2, **constant), after_four) and len(updates) == 8


def test_an_epoch_holds_each_sentence_once_with_fresh_draws(monkeypatch):
    class Numbers:
        def __len__(self):
            return 50

        def example(self, index, rng):
            return LecaExample([index] * (1 + index % 7), [rng.random()])

    monkeypatch.setattr(batches, "POOL_SENTENCES", 16)
    stream = list(islice(batches.stream_batches(Numbers(), 20, 1, batches.IteratorState()), 60))
    epochs = [[e for b in stream if b.following.epoch == n for e in b.examples] for n in (0, 1)]
    assert all(sorted(e.inputs[0] for e in epoch) == list(range(50)) for epoch in epochs)
    assert len({e.target[0] for epoch in epochs for e in epoch}) == 100
    assert all(len(b.examples) * max(len(e.inputs) for e in b.examples) <= 20 for b in stream)


def test_schedules():
    paper = TrainingSettings(schedule="inverse-sqrt", learning_rate=0.001, warmup=4000)
    rates = [learning_rate(paper, update, 0) for update in (2000, 4000, 16_000)]
    assert rates == pytest.approx([0.0005, 0.001, 0.0005])
    ours = TrainingSettings(learning_rate=1, warmup=10)
    assert [learning_rate(ours, 100, share) for share in (0.4, 0.7, 1)] == pytest.approx(
        [1, 0.5, 0]
    )


@pytest.mark.parametrize("size", [(16, 64), (64, 16)])
def test_muon_evens_out_the_singular_values(size):
    matrices = torch.randn(3, *size, generator=torch.Generator().manual_seed(0))
    values = torch.linalg.svdvals(_orthogonalise(matrices * 50).float())
    assert values.min() > 0.6 and values.max() < 1.25
