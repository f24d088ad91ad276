import numpy as np
import pytest
import torch

from termweave import Translator
from termweave.config.networks import ModelConfig
from termweave.decoding.constraints import DROPPED
from termweave.decoding.forcing import Forcing
from termweave.decoding.stepper import NetworkStepper
from termweave.models.leca import Leca, LecaExample
from termweave.runtime.eager import EagerRunner
from termweave.runtime.placement import Placement
from termweave.text.leca_inputs import with_terms
from termweave.text.tokens import BOS, EOS

EXACT = Placement("cpu", "float64")


@pytest.fixture
def model(toy):
    torch.manual_seed(0)
    model = Leca(ModelConfig(shape=toy.shape, vocabulary_size=60, segments=3, copy_hints=True))
    torch.nn.init.normal_(model.hints.weights, std=0.2)
    for weight in model.parameters():
        if weight.ndim == 2:
            torch.nn.init.normal_(weight, std=0.15)
    return model.double().eval()


def test_it_learns_to_copy_terms_it_never_saw(toy, leca_files):
    seen = {terms[0] for _, _, terms in toy.pairs(2000, "train")}
    pairs = [p for p in toy.pairs(150, "test") if "someone" in p[0] and p[2][0] not in seen]
    sources, references, terms = zip(*pairs, strict=True)
    translations = Translator.load(leca_files, repair="none").translate(sources, terms)
    right = sum(t.text == reference for t, reference in zip(translations, references, strict=True))
    assert len(pairs) > 40 and right >= 0.9 * len(pairs)


def probabilities(model, inputs, prefix):
    """The next token's, as training computes them."""
    tokens, states, attended = model._teacher_force([LecaExample(inputs, prefix)])
    return model.predict(states, attended, tokens)[0, -1].detach()


def test_stepping_equals_training_while_hypotheses_are_reordered_and_leave(model):
    inputs = [with_terms([30, 31, 32], [[40, 41], [42]]), with_terms([33], []), [34, 35, EOS]]
    stepper, rng = (
        NetworkStepper(EagerRunner([model], EXACT), inputs, [BOS]),
        np.random.default_rng(0),
    )
    prefixes, tokens, parents = [[[]] * 3] * 3, np.full((3, 3), BOS), np.zeros((3, 3), int)
    for step in range(40):  # long enough for the cache to grow, and to reuse its entries
        found = stepper.step(tokens, parents, np.tile(range(60), (len(inputs), 3, 1)), 2)
        expected = np.array(
            [
                [probabilities(model, i, p) for p in row]
                for i, row in zip(inputs, prefixes, strict=True)
            ]
        )
        alive = parents != DROPPED
        np.testing.assert_allclose(found.wanted_probs[alive], expected[alive], atol=1e-9)
        assert (found.top_tokens[alive, 0] == expected[alive].argmax(axis=1)).all()
        if step == 5:
            stepper.select(np.array([2, 1]))
            inputs, prefixes, alive = inputs[:0:-1], prefixes[:0:-1], alive[:0:-1]
        tokens = rng.integers(30, 45, (len(inputs), 3))
        parents = np.array([rng.choice(np.flatnonzero(row), 3) for row in alive])
        parents[step % len(inputs), rng.integers(3)] = DROPPED
        rows = zip(prefixes, parents.tolist(), tokens.tolist(), strict=True)
        prefixes = [[[*row[p], t] for p, t in zip(*own, strict=True)] for row, *own in rows]


def test_outputs_that_share_their_start_are_scored_as_if_alone(model):
    inputs, outputs = (
        [[30, 31, EOS]] * 3 + [[32, EOS]],
        [[40, 41, 42], [40, 41, 43, 44], [45], [40]],
    )
    found = Forcing(EagerRunner([model], EXACT), [BOS], 100).token_probs(inputs, outputs)
    for own, output, probs in zip(inputs, outputs, found, strict=True):
        expected = [probabilities(model, own, output[:n])[token] for n, token in enumerate(output)]
        np.testing.assert_allclose(probs, expected)


def test_the_loss_is_that_of_the_full_mixture(model):
    examples = [
        LecaExample(with_terms([30, 31], [[40, 41]]), [40, 41, 50]),
        LecaExample([32, EOS], [51]),
    ]
    assert probabilities(model, *examples[0]).sum().item() == pytest.approx(1)
    expected = -sum(
        probabilities(model, inputs, target[:place])[token].log()
        for inputs, target in examples
        for place, token in enumerate([*target, EOS])
    )
    torch.testing.assert_close(model(examples, smoothing=0.0), expected)


@pytest.mark.parametrize("repair", ["none", "search", "mslevt"])
def test_a_result_does_not_depend_on_its_batch(repair, toy, model_files):
    translator = Translator.load(model_files, repair=repair, device="cpu", precision="float64")
    sources = [source for source, _, _ in toy.pairs(5, "batch")] + [
        "Open.",
        "Find it. Send the key.",
    ]
    terms = [["量子"], [], ["切符", "口座", "PDF"], ["キー"], ["画面"], ["書類"], ["合鍵"]]
    alone = [translator.translate([s], [t])[0] for s, t in zip(sources, terms, strict=True)]
    assert translator.translate(sources, terms) == alone
