"""The CUDA paths. On a machine with a GPU, the toy models themselves are trained on it."""

import pytest
import torch

from termweave import Translator
from termweave.config.networks import TrainingSettings
from termweave.hardware import has_fast_bfloat16, mixed_precision
from termweave.models.leca import Leca, LecaExample
from termweave.text.leca_inputs import with_terms
from termweave.training.batches import Batch, IteratorState
from termweave.training.process_group import ProcessGroup
from termweave.training.updates import Updater

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")


@pytest.mark.parametrize("repair", ["none", "search", "mslevt"])
def test_results_agree_with_the_cpus(model_files, toy, repair):
    sources, _, terms = zip(*toy.pairs(30, "gpu"), strict=True)
    results = []
    for device in ("cpu", "cuda"):
        translator = Translator.load(model_files, repair=repair, device=device, precision="float64")
        results.append(translator.translate(sources, [[*own, "量子"] for own in terms]))
    assert results[0] == results[1]


def test_mixed_precision_trains(leca_files, toy):
    device = torch.device("cuda", 0)
    if not has_fast_bfloat16(device):
        pytest.skip("this GPU trains in fp32")
    model = Leca.load(leca_files.weights[0], device)
    with mixed_precision(device):
        assert model.pointer.gate(model.table.new_ones(2 * toy.shape.width)).dtype == torch.bfloat16
        assert model([LecaExample(with_terms([300], [[301]]), [301])], 0.1).dtype == torch.float32
    sources, references, terms = zip(*toy.pairs(50, "gpu"), strict=True)
    translations = Translator.load(leca_files, device="cuda").translate(sources, terms)
    assert sum(t.text == r for t, r in zip(translations, references, strict=True)) >= 40


def test_attention_never_goes_to_cudnn():
    device = torch.device("cuda", 0)
    with mixed_precision(device):
        assert not (has_fast_bfloat16(device) and torch.backends.cuda.cudnn_sdp_enabled())


def test_a_batch_too_large_for_the_memory_is_split(leca_files, caplog):
    device = torch.device("cuda", 0)
    updater = Updater(
        Leca.load(leca_files.weights[0], device), TrainingSettings(), ProcessGroup(device)
    )
    examples = [LecaExample(with_terms([300] * 50, []), [301] * 50)] * 8000
    whole = updater.update([Batch(examples[:1], IteratorState())], rate=0)
    torch.cuda.empty_cache()
    allowed = torch.cuda.memory_reserved() + 500 * 2**20
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])
    try:
        in_parts = updater.update([Batch(examples, IteratorState())], rate=0)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert "out of memory" in caplog.text and in_parts == pytest.approx(whole, rel=0.05)


@pytest.mark.parametrize("repair", ["search", "mslevt"])
def test_the_guarantee_holds(untrained, repair):
    terms = ["𩸽定食", "R&D", "サブサブタスク", "▁"]
    (translation,) = Translator.load(untrained(repair=repair), device="cuda").translate(
        ["Open %s."], [terms]
    )
    assert all(term in translation.text for term in [*terms, "%s"])
