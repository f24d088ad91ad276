import random

import pytest
from scipy.stats import spearmanr

from termweave.errors import InputError
from termweave.metrics.defects import dumps_term, repeats_phrase
from termweave.metrics.details import Detail, read_details
from termweave.metrics.order import mean_rho, sentence_rho
from termweave.metrics.repairs import score_repairs
from termweave.metrics.sacrebleu_scorer import SacrebleuScorer


def test_rho_is_scipys():
    rng, words = random.Random(0), ["one", "two", "three", "four", "five", "six"]
    for size in range(2, 7):
        order = rng.sample(words, size)
        expected = spearmanr(range(size), [words.index(word) for word in order]).statistic
        assert sentence_rho(order, " ".join(words), "en") == pytest.approx(expected)


def test_rho_leaves_out_sentences_with_fewer_than_two_terms_in_the_reference():
    orders = [["b", "a"], ["a"], ["a", "absent"], ["a", "a"], []]
    assert mean_rho(orders, ["a b"] * 5, "en") == -1
    assert mean_rho(orders[1:], ["a b"] * 4, "en") is None


def test_rho_places_a_term_at_its_whole_word():
    assert sentence_rho(["beam", "ion"], "the station has a beam of one ion", "en") == 1


@pytest.mark.parametrize(
    ("translation", "reference", "term", "dumped"),
    [
        ("保存できません。設定", "設定を保存できません。", "設定", True),
        ("It cannot be saved profile.", "The profile cannot be saved.", "profile", True),
        ("Save the profile.", "Keep this Profile!", "profile", False),
        ("設定は保存できません。", "設定を保存できません。", "設定", False),
        ("Call it f()", "f() is called", "f()", True),
        ("Is it so?", "So it is", "?", False),
    ],
)
def test_a_term_dumped_at_the_end(translation, reference, term, dumped):
    assert dumps_term(translation, reference, [term]) is dumped


@pytest.mark.parametrize(
    ("translation", "reference", "repeated"),
    [
        ("Open the file and open the file", "open the file", True),
        ("open the file or open the file", "open the file , then open the file", False),
        ("open the user name user name", "open the user name", True),
        ("the file of the list", "a list 's file", False),
        ("wait . . . or . . .", "wait", False),
    ],
)
def test_a_phrase_said_twice(translation, reference, repeated):
    assert repeats_phrase(translation.split(), reference.split(), [["user", "name"]]) is repeated


REFERENCES = ["the red car is in the garage", "a dog barks at the cat"]
KEPT = Detail(REFERENCES[0], ["garage", "red car"], "leca", order=["red car", "garage"])
EDITED = Detail("a cat barks at the dog", ["dog", "cat"], "mslevt", "a cat barks", ["cat", "dog"])


def test_repaired_sentences_are_scored_apart():
    scorer = SacrebleuScorer("en")
    assert score_repairs([KEPT, EDITED], REFERENCES, "en", scorer) == {
        "repaired": 1,
        "rho": 0,
        "rho_repaired": -1,
        "bleu_repaired": scorer.bleu([EDITED.translation], REFERENCES[1:]),
        "bleu_terms_alone": scorer.bleu(["cat dog"], REFERENCES[1:]),
        "dumped": 1,
        "repeated": 0,
    }


def test_rho_over_all_sentences_needs_an_order_for_each():
    unordered = Detail(KEPT.translation, KEPT.terms, "leca")
    scores = score_repairs([unordered, EDITED], REFERENCES, "en", SacrebleuScorer("en"))
    assert "rho" not in scores
    assert scores["rho_repaired"] == -1


def test_a_broken_details_line_is_named(tmp_path):
    path = tmp_path / "details.jsonl"
    path.write_text('{"translation": "", "terms": [], "stage": "empty"}\n{"terms": []}\n')
    with pytest.raises(InputError, match=r"details\.jsonl:2: .*translation"):
        read_details(path)
