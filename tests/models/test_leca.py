import pytest
import torch

from termweave import Translator
from termweave.config.networks import ModelConfig
from termweave.models.leca import Leca, LecaExample, LecaStepper, with_terms
from termweave.text.tokens import BOS, EOS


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


@torch.no_grad()
def test_cached_decoding_equals_uncached_while_hypotheses_are_reordered_and_leave(model):
    inputs = [with_terms([30, 31, 32], [[40, 41], [42]]), with_terms([33], []), [34, 35, EOS]]
    stepper, beam = LecaStepper(model, inputs), 3
    prefixes = [[[] for _ in range(beam)] for _ in inputs]
    tokens, parents = torch.full((3, beam), BOS), torch.zeros(3, beam, dtype=torch.long)
    for step in range(40):  # past the cache's first capacity
        cached = stepper.step(tokens, parents, tokens[..., None]).probs
        examples = [LecaExample(i, p) for i, row in zip(inputs, prefixes, strict=True) for p in row]
        torch.testing.assert_close(cached.flatten(0, 1), model.probabilities(examples)[:, -1])
        if step == 5:
            stepper.select(torch.tensor([0, 2]))
            inputs, prefixes = inputs[::2], prefixes[::2]
        tokens, parents = (
            torch.randint(30, 45, (len(inputs), beam)),
            torch.randint(beam, (len(inputs), beam)),
        )
        prefixes = [
            [[*row[parent], token] for parent, token in zip(own_parents, own_tokens, strict=True)]
            for row, own_parents, own_tokens in zip(
                prefixes, parents.tolist(), tokens.tolist(), strict=True
            )
        ]


def test_the_loss_is_that_of_the_full_mixture(model):
    examples = [
        LecaExample(with_terms([30, 31], [[40, 41]]), [40, 41, 50]),
        LecaExample([32, EOS], [51]),
    ]
    probabilities = model.probabilities(examples)
    torch.testing.assert_close(probabilities.sum(dim=2), torch.ones(2, 4).double())
    expected = -sum(
        probabilities[row, place, token].log()
        for row, example in enumerate(examples)
        for place, token in enumerate([*example.target, EOS])
    )
    torch.testing.assert_close(model(examples, smoothing=0.0), expected)


@pytest.mark.parametrize("repair", ["none", "search", "mslevt"])
def test_a_result_does_not_depend_on_its_batch(repair, toy, model_files):
    translator = Translator.load(model_files, repair=repair, device="cpu")
    translator.backend.models[0].double()
    if repair == "mslevt":
        translator.mslevt().refiner.model.double()
    sources = [source for source, _, _ in toy.pairs(5, "batch")] + [
        "Open.",
        "Find it. Send the key.",
    ]
    terms = [["量子"], [], ["切符", "口座", "PDF"], ["キー"], ["画面"], ["書類"], ["合鍵"]]
    alone = [translator.translate([s], [t])[0] for s, t in zip(sources, terms, strict=True)]
    assert translator.translate(sources, terms) == alone
