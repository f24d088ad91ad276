"""One bare term goes into a draft without a search, and nothing far from it changes."""

import pytest

from termweave import Translator
from termweave.repairs.term_search import TermSearch

SOURCE = "Open the file of %s."


@pytest.fixture
def translator(leca_files, monkeypatch):
    monkeypatch.setattr(TermSearch, "candidates", lambda *_: pytest.fail("it searched"))
    return Translator.load(leca_files)


@pytest.mark.parametrize("draft", ["%sの画面を開きます。", "%sのを開きます。"])
def test_the_term_takes_the_place_of_a_wrong_word_or_fills_a_gap(translator, draft):
    (result,) = translator.post_edit([SOURCE], [draft], [["書類"]])
    assert (result.text, result.stage) == ("%sの書類を開きます。", "search")


def test_punctuation_and_distant_words_stay(translator):
    (result,) = translator.post_edit([SOURCE], ["鰯、鰯、%sの「画面」を開きます。"], [["書類"]])
    assert result.text.startswith("鰯、鰯、%sの") and "書類" in result.text
    assert [own for own in result.text if own in "「」。"] == [*"「」。"]


def test_two_missing_terms_are_left_to_the_search(leca_files):
    (result,) = Translator.load(leca_files).post_edit([SOURCE], ["%sを"], [["書類", "鰯"]])
    assert "書類" in result.text and "鰯" in result.text and not result.violations
