"""Alternatives, each of which keeps the guarantee."""

import itertools

import pytest

from termweave import InputError, Translator
from termweave.alternatives import combined
from termweave.records import Alternative

SOURCES = [
    "Open the file of %s.",
    "Open the file of the user. Close the list of {name}.",
    "{n, plural, one {Send the file of %s.} other {Find the file of %s.}}",
]


@pytest.fixture(scope="module")
def translator(model_files):
    return Translator.load(model_files)


@pytest.mark.parametrize("repair", ["search", "mslevt"])
@pytest.mark.parametrize("source", SOURCES)
def test_alternatives_differ_and_each_keeps_the_guarantee(translator, source, repair):
    (alone,) = translator.translate([source], [["鰯"]], repair=repair)
    (found,) = translator.translate([source], [["鰯"]], repair=repair, n_best=4)
    texts, scores = zip(*found.alternatives, strict=True)
    assert not alone.alternatives and texts[0] == found.text == alone.text
    assert len(set(texts)) == 4 and list(scores[1:]) == sorted(scores[1:], reverse=True)
    checker = translator.pipeline().checker
    assert not any(checker.violations(source, text, found.required) for text in texts)
    assert all("鰯" in text for text in texts)


def test_the_two_words_for_a_noun_are_the_two_best(translator):
    (found,) = translator.translate(["Open the file of %s."], n_best=3)
    first, second, third = found.alternatives
    assert {first.translation, second.translation} == {
        "%sのファイルを開きます。",
        "%sの書類を開きます。",
    }
    assert min(first.score, second.score) > third.score


def test_a_text_that_needs_no_model_is_its_only_alternative(translator):
    found = translator.translate(["", "%s: %d"], n_best=3)
    assert [own.alternatives for own in found] == [(("", 0),), (("%s: %d", 0),)]


@pytest.mark.parametrize("count", [0, 101, "many"])
def test_the_number_has_a_limit(translator, count):
    with pytest.raises(InputError, match="n_best"):
        translator.translate(["Open the file."], n_best=count)


def test_parts_combine_as_trying_all_would():
    parts = [{"a": -3, "b": -1, "c": -8}, {"d": 0, "e": -0.5}, {"f": -2, "g": -2.25, "h": -6}]
    first, *others = (
        ("".join(texts), sum(map(dict.get, parts, texts))) for texts in itertools.product(*parts)
    )
    choices = [list(itertools.starmap(Alternative, own.items())) for own in parts]
    assert combined(choices, 5, "".join) == (first, *sorted(others, key=lambda own: -own[1])[:4])
