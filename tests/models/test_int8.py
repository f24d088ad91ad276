"""Products in 8 bits, against those in floating point."""

import pytest
import torch

from termweave import TermweaveError, Translator
from termweave.cli import main
from termweave.hardware import has_int8
from termweave.models.int8 import Int8Product

pytestmark = pytest.mark.skipif(not has_int8(), reason="needs oneDNN on x86-64")


def test_rows_of_any_size_come_within_two_percent():
    generator = torch.Generator().manual_seed(0)
    weight, states = (torch.randn(rows, 256, generator=generator) for rows in (300, 12))
    states *= torch.logspace(-4, 4, 12)[:, None]
    exact, rounded = states @ weight.T, Int8Product(weight)(states.view(3, 4, -1)).flatten(0, 1)
    assert ((rounded - exact).norm(dim=1) < 0.02 * exact.norm(dim=1)).all()


def test_the_largest_values_do_not_overflow_and_zeros_stay():
    weight = torch.tensor([[1.0], [-1.0], [0.0]]).expand(-1, 512)
    assert torch.allclose(Int8Product(weight)(weight), weight @ weight.T)


@pytest.mark.parametrize("has_bf16", [False, True])
def test_the_command_translates_as_fp32_does_with_every_layer_rounded(
    model_folder, toy, tmp_path, monkeypatch, has_bf16
):
    monkeypatch.setattr("termweave.models.network.SMALLEST_MATRIX", 0)
    pairs, source, output = toy.pairs(60, "int8"), tmp_path / "in.tsv", tmp_path / "out.txt"
    source.write_text("".join("\t".join([text, *terms]) + "\n" for text, _, terms in pairs))

    def translate(option, in_bf16):
        monkeypatch.setattr("termweave.hardware.has_fast_bfloat16", lambda device: in_bf16)
        arguments = ["translate", source, "--model", model_folder, "-o", output, option]
        assert main(list(map(str, arguments))) == 0
        return output.read_text().splitlines()

    in_fp32, rounded = translate("--device=cpu", False), translate("--int8", has_bf16)
    assert sum(map(str.__eq__, rounded, in_fp32)) >= 57
    assert sum(line == pair[1] for line, pair in zip(rounded, pairs, strict=True)) >= 45


def test_int8_rounds_and_only_on_the_cpu(model_folder):
    (model,) = Translator.load(model_folder, int8=True).backend.models
    states = model.table[:5].detach()
    assert 0 < (model.logits(states) - states @ model.table.T).abs().max() < 0.1
    with pytest.raises(TermweaveError, match="on the CPU only"):
        Translator.load(model_folder, int8=True, device="cuda")
