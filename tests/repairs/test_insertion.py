"""One bare term goes into a draft without a search, and nothing far from it changes."""

from types import SimpleNamespace

import numpy as np
import pytest

from termweave import Term, Translator
from termweave.config.text import TextSettings
from termweave.records import Segment
from termweave.repairs.insertion import Insertion
from termweave.repairs.term_search import TermSearch
from termweave.segments import checked
from termweave.terms.violations import Checker
from termweave.text.codec import Codec
from termweave.text.subwords import Vocabulary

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


@pytest.mark.parametrize("draft", ["Open the key.", "Open <b>key</b> now.", "Open (key) now."])
def test_the_term_is_spaced_as_the_word_that_it_replaces(toy_data, draft):
    codec = Codec(Vocabulary.load(toy_data.subwords), "ja", "en", TextSettings())
    slots, checker = codec.encode_source(draft)[1], Checker("ja", "en")
    wanted = draft.replace("key", "file").replace(" ", "")

    def score(tokens):
        text = codec.decode(tokens, slots).replace(" ", "")
        is_right = wanted.startswith(text) and not text.endswith("file")
        return np.full(len(tokens), 0 if is_right else -5)

    backend = SimpleNamespace(
        codec=codec,
        query=lambda *_: SimpleNamespace(slots=slots),
        score_terms=lambda _, outputs, __: [[np.zeros((len(own) + 1, 1))] for own in outputs],
        score_tokens=lambda pairs: [score(tokens) for _, tokens in pairs],
    )
    segment = checked(Segment(draft, (Term("file"),), draft, "draft", True), checker)
    assert Insertion(backend)([segment], checker)[0].text == draft.replace("key", "file")
