"""Beam search and the term automaton, against plain and exhaustive searches."""

from itertools import product
from random import Random

import numpy as np
import pytest
import torch

from termweave.config.text import TextSettings
from termweave.decoding.automaton import TermAutomaton
from termweave.decoding.beam import BeamSearch, Lengths
from termweave.decoding.offers import likeliest
from termweave.decoding.patterns import Demand, PatternMaker
from termweave.decoding.rules import Ensemble
from termweave.decoding.scoring import Scoring
from termweave.decoding.well_formed import WellFormed
from termweave.terms.matching import Matcher, Term
from termweave.text.codec import Codec
from termweave.text.subwords import Vocabulary
from termweave.text.tokens import BOS, EOS, FIRST_BYTE, FIRST_PIECE


@pytest.fixture(scope="module")
def vocabulary(toy_data):
    return Vocabulary.load(toy_data.subwords)


def tools(vocabulary, language, match="word"):
    codec, matcher = Codec(vocabulary, "en", language, TextSettings()), Matcher(language, match)
    return codec, matcher, PatternMaker(codec, matcher)


def demand(patterns, terms):
    return Demand([list(patterns.for_term(Term((term,)))) for term in terms])


def tokens_of(vocabulary, *texts):
    return [vocabulary.spellings.index(text.encode(), FIRST_PIECE) for text in texts]


class Bigrams:
    """A model whose next token depends on the last alone."""

    def __init__(self, table):
        self.table = table

    def step(self, tokens, parents):
        return self.table[tokens]

    def select(self, rows):
        pass


def random_bigrams(vocabulary, tokens, seed):
    table = torch.zeros(len(vocabulary), len(vocabulary), dtype=torch.float64)
    generator = torch.Generator().manual_seed(seed)
    table[:, tokens] = torch.rand(len(vocabulary), len(tokens), generator=generator).double()
    return table / table.sum(dim=1, keepdim=True)


@pytest.mark.parametrize("seed", range(6))
def test_a_wide_beam_finds_what_brute_force_finds(vocabulary, seed):
    codec, matcher, patterns = tools(vocabulary, "ja")
    alphabet = tokens_of(vocabulary, "リ", "ス", "ト", "リスト")
    table, rng = random_bigrams(vocabulary, [*alphabet, EOS], seed), Random(seed)
    terms = ["".join(rng.choices("リスト", k=2)) for _ in range(2)]
    logs = table.log().numpy()
    best = max(
        sum(logs[a, b] for a, b in zip((BOS, *tokens), (*tokens, EOS), strict=True))
        for length in range(1, 7)
        for tokens in product(alphabet, repeat=length)
        if all(matcher.find(term, codec.decode(tokens)) for term in terms)
    )
    rules = [TermAutomaton(patterns.alphabet, [demand(patterns, terms)])]
    ((found, *_),) = BeamSearch(
        Bigrams(table), WellFormed(len(vocabulary), [[]]), rules, [Lengths(0, 7)], 80, Scoring()
    ).run()
    assert found.score == pytest.approx(best)


@pytest.mark.parametrize("match", ["word", "substring", "wat"])
def test_the_automaton_agrees_with_a_plain_search_however_text_is_cut(vocabulary, match):
    _, matcher, patterns = tools(vocabulary, "en", match)
    alphabet = tokens_of(vocabulary, "o", "O", "f", " ", " of", "の")
    alphabet += [FIRST_BYTE + ord("o"), FIRST_BYTE + ord("-")]
    rng = Random(match)
    outputs = [
        [
            *tokens_of(vocabulary, " "),
            *rng.choices(alphabet[2:], k=1),
            *rng.choices(alphabet, k=9),
            EOS,
        ]
        for _ in range(400)
    ]
    terms = [
        ["".join(rng.choices("oofの-", k=rng.randint(1, 3))) for _ in range(3)] for _ in outputs
    ]
    automaton = TermAutomaton(patterns.alphabet, [demand(patterns, own) for own in terms])
    first = np.zeros((len(outputs), 1), dtype=int)
    for column in np.array(outputs).T:
        automaton.advance(column[:, None, None], np.zeros((len(outputs), 1, 1)))
        automaton.choose(first, first)
    expected = [
        sum(not matcher.find(term, vocabulary.decode(output)) for term in own)
        for output, own in zip(outputs, terms, strict=True)
    ]
    exact = [" O" not in vocabulary.decode(output)[:12] or match == "wat" for output in outputs]
    missing = automaton.state["missing"][:, 0]
    assert len(set(expected)) > 2
    assert (missing >= expected).all()
    assert (missing == expected)[exact].all()


def test_a_model_that_loves_stray_bytes_still_writes_clean_text(vocabulary):
    nasty = [
        *range(FIRST_BYTE),
        *(FIRST_BYTE + b for b in b"\n\r\0\xe2\x80\xa8\xc2\x85\xed\xa0\xff\xf0"),
    ]
    for seed in range(5):
        table = random_bigrams(vocabulary, [token for token in nasty if token != EOS], seed)
        ((found, *_),) = BeamSearch(
            Bigrams(table), WellFormed(len(vocabulary), [[]]), [], [Lengths(0, 20)], 3, Scoring(1)
        ).run()
        text = b"".join(vocabulary.spellings[token] for token in found.tokens).decode()
        assert min(found.tokens) >= FIRST_BYTE
        assert len(text.splitlines()) == 1 and "\0" not in text


def test_an_ensemble_averages_probabilities():
    members = [Bigrams(torch.tensor([[0.2, 0.8]])), Bigrams(torch.tensor([[0.6, 0.4]]))]
    mean = Ensemble(members).step(torch.tensor([[0]]), torch.tensor([[0]]))
    assert mean.flatten().tolist() == pytest.approx([0.4, 0.6])


def test_top_tokens_by_groups_are_the_top_tokens():
    probabilities = torch.rand(7, 3, 4013, generator=torch.Generator().manual_seed(0))
    probabilities[0, 0, -2:] = torch.tensor([2, 3])
    assert torch.equal(likeliest(probabilities, 6)[1], probabilities.topk(6).indices)


@pytest.mark.parametrize(("reward", "repeat_cost", "length"), [(0, 0, 1), (1, 0, 8), (1, 5, 3)])
def test_a_reward_lengthens_up_to_the_expected_length_but_not_by_loops(
    vocabulary, reward, repeat_cost, length
):
    table = torch.zeros(len(vocabulary), len(vocabulary))
    table[:, [FIRST_PIECE, EOS]] = 0.5
    scoring, well_formed = Scoring(0, reward, repeat_cost), WellFormed(len(vocabulary), [[]])
    ((found, *_),) = BeamSearch(Bigrams(table), well_formed, [], [Lengths(9, 30)], 2, scoring).run()
    assert found.tokens == [FIRST_PIECE] * length
