"""Beam search and the term automaton, against plain and exhaustive searches."""

from itertools import product
from random import Random

import numpy as np
import pytest
import torch

from termweave.config.text import TextSettings
from termweave.decoding.automaton import Automaton, Speller, TermConstraint
from termweave.decoding.beam import BeamSearch, Lengths
from termweave.decoding.patterns import AVOIDED, Pattern, Position, Requirement, Trie
from termweave.decoding.scoring import Scoring
from termweave.decoding.well_formed import Utf8Tables, WellFormed
from termweave.runtime.eager import topk
from termweave.runtime.runner import NextTokens
from termweave.terms.matching import Matcher
from termweave.terms.term import Term
from termweave.terms.violations import Checker
from termweave.text.codec import Codec
from termweave.text.subwords import BaseVocabulary, Vocabulary
from termweave.text.tokens import BOS, EOS, FIRST_BYTE, FIRST_PIECE, FIXED_SPELLINGS


@pytest.fixture(scope="module")
def vocabulary(toy_data):
    return Vocabulary.load(toy_data.subwords)


def speller_of(vocabulary):
    return Speller(Codec(vocabulary, "en", "ja", TextSettings()))


def search(table, spellings, constraints, lengths, beam, scoring):
    well_formed = WellFormed(Utf8Tables(spellings), [[]])
    return BeamSearch(Bigrams(table), well_formed, constraints, [lengths], beam, scoring).run()[0][
        0
    ]


def tokens_of(vocabulary, *texts):
    return [vocabulary.spellings.index(text.encode(), FIRST_PIECE) for text in texts]


class Bigrams:
    """A model whose next token depends on the last alone."""

    def __init__(self, table):
        self.table = table

    def step(self, tokens, parents, suggested, count):
        probs = self.table[torch.tensor(tokens)]
        found = *probs.topk(count), probs.gather(2, torch.tensor(suggested))
        return NextTokens(*(own.numpy() for own in found))

    def select(self, rows):
        pass


def random_bigrams(vocabulary, tokens, seed):
    table = torch.zeros(len(vocabulary), len(vocabulary), dtype=torch.float64)
    generator = torch.Generator().manual_seed(seed)
    table[:, tokens] = torch.rand(len(vocabulary), len(tokens), generator=generator).double()
    return table / table.sum(dim=1, keepdim=True)


@pytest.mark.parametrize("seed", range(6))
def test_a_wide_beam_finds_what_brute_force_finds(vocabulary, seed):
    alphabet = tokens_of(vocabulary, "リ", "ス", "ト", "リスト")
    table, rng = random_bigrams(vocabulary, [*alphabet, EOS], seed), Random(seed)
    terms = ["".join(rng.choices("リスト", k=2)) for _ in range(2)]
    logs = table.log().numpy()
    best = max(
        sum(logs[a, b] for a, b in zip((BOS, *tokens), (*tokens, EOS), strict=True))
        for length in range(1, 7)
        for tokens in product(alphabet, repeat=length)
        if all(term in vocabulary.decode(tokens) for term in terms)
    )
    automaton = Automaton(speller_of(vocabulary), [Requirement([Pattern(t)]) for t in terms], [])
    constraints = [TermConstraint([automaton])]
    found = search(table, vocabulary.spellings, constraints, Lengths(0, 7), 80, Scoring())
    assert found.score == pytest.approx(best)


@pytest.mark.parametrize(
    ("prunes_after", "probability", "work_left", "tokens", "is_kept"),
    [
        (3, 0.4, 1, [6, 9, 7, 8], True),
        (3, 0.2, 1, [6, 9, 7, 8], False),  # less than half as probable, at a beam of two
        (3, 0.4, 1, [9, 6, 7, 8], False),  # it ends alike
        (3, 0.2, 0, [9, 6, 7, 8], True),  # it is nearer to its terms
        (4, 0.2, 1, [9, 6, 7, 8], True),
    ],
)
def test_when_a_hypothesis_is_pruned(prunes_after, probability, work_left, tokens, is_kept):
    scores, prefixes = np.log([[0.6, probability]]), np.array([[[BOS, 5, 6, 7, 8], [BOS, *tokens]]])
    pruned = Scoring(prunes_after=prunes_after).pruned(scores, np.array([[1, work_left]]), prefixes)
    assert np.isfinite(pruned).tolist() == [[True, is_kept]]


def test_a_pruned_search_still_ends_with_a_term_that_the_model_rules_out(vocabulary):
    table = random_bigrams(vocabulary, tokens_of(vocabulary, "リ", "ス"), 0)
    constraints = [
        TermConstraint([Automaton(speller_of(vocabulary), [Requirement([Pattern("鰯")])], [])])
    ]
    scoring = Scoring(prunes_after=0)
    found = search(table, vocabulary.spellings, constraints, Lengths(0, 6), 3, scoring)
    assert "鰯" in vocabulary.decode(found.tokens)


def matches(trie, text, rng):
    """The groups that the trie finds in the text, which is cut at random bytes."""
    rest, position, found = f"{text}\n".encode(), Position(), []
    while rest:
        size = rng.randint(1, 7)
        position, matched = trie.read(position, rest[:size])
        rest, found = rest[size:], found + matched
    return found


@pytest.mark.parametrize("match", ["word", "substring", "wat"])
def test_the_automaton_agrees_with_the_matcher_wherever_text_is_cut(match):
    rng, matcher, counts = Random(match), Matcher("en", match), set()
    for _ in range(500):
        terms = ["".join(rng.choices("oofの-é𩸽", k=rng.randint(1, 5))) for _ in range(3)]
        text = "-" + "".join(rng.choices([*"ooOfの- é𩸽", terms[0], terms[1][:-1]], k=14))
        wanted = [Requirement([Pattern(term, matcher.needs_boundaries)]) for term in terms]
        found = set(matches(Trie(wanted, [], matcher.ignores_case), text, rng))
        assert found == {number for number, term in enumerate(terms) if matcher.find(term, text)}
        counts.add(len(found))
    assert len(counts) > 2


def test_the_automaton_excuses_a_forbidden_wording_only_where_the_checker_does():
    rng, checker, excused = Random(0), Checker("en", "ja", "substring"), 0
    for _ in range(2000):
        target, banned, text = (
            "".join(rng.choices("サー", k=k)) for k in (3, rng.randint(1, 2), 5)
        )
        trie = Trie([Requirement([Pattern(target)])], [Pattern(banned)], False)
        violations = checker.violations("", text, [Term(target, None, banned, optional=True)])
        assert (AVOIDED in matches(trie, text, rng)) == bool(violations), (target, banned, text)
        excused += banned in text and not violations
    assert excused > 100


def test_pieces_that_hold_half_a_character_spell_a_term():
    vocabulary, halves = (
        BaseVocabulary(),
        ["鰯鯖".encode()[a:b] for a, b in ((0, 2), (2, 4), (4, 6))],
    )
    vocabulary.spellings = [*FIXED_SPELLINGS, *halves]
    vocabulary.encode_word = lambda word: [FIRST_BYTE + byte for byte in word.encode()]
    table = random_bigrams(vocabulary, [EOS, *range(FIRST_PIECE, len(vocabulary))], 0)
    automaton = Automaton(speller_of(vocabulary), [Requirement([Pattern("鰯鯖")])], [])
    constraints = [TermConstraint([automaton])]
    found = search(table, vocabulary.spellings, constraints, Lengths(0, 9), 5, Scoring())
    assert [vocabulary.spellings[token] for token in found.tokens] == halves


def test_a_model_that_loves_stray_bytes_still_writes_clean_text(vocabulary):
    nasty = [
        *range(FIRST_BYTE),
        *(FIRST_BYTE + b for b in b"\n\r\0\xe2\x80\xa8\xc2\x85\xed\xa0\xff\xf0"),
    ]
    for seed in range(5):
        table = random_bigrams(vocabulary, [token for token in nasty if token != EOS], seed)
        found = search(table, vocabulary.spellings, [], Lengths(0, 20), 40, Scoring(1))
        text = b"".join(vocabulary.spellings[token] for token in found.tokens).decode()
        assert min(found.tokens) >= FIRST_BYTE
        assert len(text.splitlines()) == 1 and "\0" not in text


@pytest.mark.parametrize(("size", "count"), [(4013, 6), (4000, 6), (4000, 300), (5, 5)])
def test_top_tokens_by_groups_are_the_top_tokens(size, count):
    probabilities = torch.rand(7, 3, size, generator=torch.Generator().manual_seed(0))
    probabilities[0, 0, -2:] = torch.tensor([2, 3])
    values, tokens = topk(probabilities, torch.tensor(count))
    assert torch.equal(values, probabilities.topk(count).values)
    assert torch.equal(values, probabilities.gather(2, tokens))


@pytest.mark.parametrize(("reward", "repeat_cost", "length"), [(0, 0, 1), (1, 0, 8), (1, 5, 3)])
def test_a_reward_lengthens_up_to_the_expected_length_but_not_by_loops(
    vocabulary, reward, repeat_cost, length
):
    table = torch.zeros(len(vocabulary), len(vocabulary))
    table[:, [FIRST_PIECE, EOS]] = 0.5
    scoring = Scoring(0, reward, repeat_cost)
    found = search(table, vocabulary.spellings, [], Lengths(9, 30), 2, scoring)
    assert found.tokens == [FIRST_PIECE] * length
