"""Precision follows the hardware. bf16 is forced here, so that its path runs on any CPU."""

import pytest
import torch

from termweave import TermweaveError, Translator, hardware
from termweave.config.networks import LecaSettings, MslevtSettings
from termweave.stages.leca import train_leca
from termweave.stages.mslevt import train_mslevt


@pytest.fixture
def in_bf16(monkeypatch):
    for module in ("termweave.hardware", "termweave.training.optimisers"):
        monkeypatch.setattr(f"{module}.has_fast_bfloat16", lambda device: True)


@pytest.mark.parametrize("repair", ["search", "mslevt"])
def test_bf16_translates_as_fp32_does(model_files, in_bf16, repair):
    sources, terms = ["Open the file of the user."] * 2, [["書類", "利用者"], ["鰯"]]
    easy, repaired = Translator.load(model_files, repair=repair, precision="bfloat16").translate(
        sources, terms
    )
    assert easy.text == "利用者の書類を開きます。" and "鰯" in repaired.text


def test_both_networks_learn_in_bf16(toy, toy_data, distilled, in_bf16, tmp_path):
    training = {"updates": 8, "batch_tokens": 150, "warmup": 1, "validate_every": 4}
    dev, leca = toy_data.encoded("dev"), tmp_path / "leca.safetensors"
    settings = LecaSettings(shape=toy.shape, training=training)
    train_leca(dev, dev, toy_data.subwords, settings, 0, leca, tmp_path / "leca")
    inputs = distilled[1], distilled[1], leca, toy_data.subwords, MslevtSettings(training=training)
    train_mslevt(*inputs, "org", tmp_path / "mslevt.safetensors", tmp_path / "mslevt")
    for network in ("leca", "mslevt"):
        rows = (tmp_path / network / "curve.tsv").read_text().splitlines()[1:]
        earlier, later = (float(row.split("\t")[-1]) for row in rows)
        assert later < earlier


def test_a_job_that_was_given_a_gpu_does_not_fall_back_to_the_cpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert hardware.choose_device().type == "cpu"
    monkeypatch.setenv("TERMWEAVE_REQUIRE_GPU", "1")
    with pytest.raises(TermweaveError, match="given a GPU"):
        hardware.choose_device()
