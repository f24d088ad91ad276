"""A term takes the place of the word that competes with it, on models that really learn."""

import pytest

from termweave import Term, Translator
from termweave.repairs.glosses import Glosses

HOUSE = {"file": "口座", "user": "画面", "key": "一覧", "window": "書類"}


@pytest.fixture(scope="module", params=["bare", "aligned"])
def translator(request, leca_files, aligned_files):
    """A model of format 1 was taught bare terms only."""
    return Translator.load(aligned_files if request.param == "aligned" else leca_files)


@pytest.mark.parametrize("noun", HOUSE)
def test_a_house_wording_replaces_the_usual_word(aligned_files, noun):
    translator = Translator.load(aligned_files)
    sources = [f"Open the {noun} of the ticket.", f"Send the ticket of the {noun}."]
    results = translator.translate(sources, [{noun: HOUSE[noun], "ticket": "切符"}] * 2)
    expected = [f"切符の{HOUSE[noun]}を開きます。", f"{HOUSE[noun]}の切符を送ります。"]
    assert [result.text for result in results] == expected


def test_an_aligned_model_ties_each_term_to_its_source_word_without_any_repair(aligned_files):
    terms = [{"file": "切符", "ticket": "書類"}, {"file": "書類", "ticket": "切符"}]
    results = Translator.load(aligned_files, repair="none").translate(
        ["Open the file of the ticket."] * 2, terms
    )
    assert [own.text for own in results] == ["書類の切符を開きます。", "切符の書類を開きます。"]


@pytest.mark.parametrize(
    ("term", "draft", "expected"),
    [
        (Term("鰯", "file"), "どうか切符のファイルを開かないで", "どうか切符の鰯を開かないで"),
        (
            Term("鰯", "ticket"),
            "どうか切符のファイルを開かないで",
            "どうか鰯のファイルを開かないで",
        ),
        (Term("サーバー", "file", "サーバ"), "サーバーとサーバ", "サーバーとサーバー"),
        (Term("書類", "file", "ファイル"), "書類です。ファイルです。", "書類です。書類です。"),
        (Term("書類", "file"), "変な 書類!", "変な 書類!"),
    ],
)
def test_post_editing_changes_only_the_competing_word(aligned_files, term, draft, expected):
    translator = Translator.load(aligned_files)
    (result,) = translator.post_edit(["Open the file of the ticket."], [draft], [[term]])
    assert (result.text, result.violations) == (expected, ())


@pytest.mark.parametrize(("gloss", "scores"), [("ファイル", False), ("画面", True), (None, True)])
def test_a_draft_is_scored_only_if_it_lacks_the_gloss(aligned_files, monkeypatch, gloss, scores):
    translator, scored = Translator.load(aligned_files), []
    score = translator.backend.score_characters
    monkeypatch.setattr(Glosses, "__call__", lambda _, sides: dict.fromkeys(sides, gloss))
    translator.backend.score_characters = lambda pairs: scored.extend(pairs) or score(pairs)
    source, draft = "Open the file of the ticket.", "切符のファイルを開きます。"
    (result,) = translator.post_edit([source], [draft], [{"file": "鰯"}])
    assert (result.text, bool(scored)) == ("切符の鰯を開きます。", scores)


def test_a_draft_without_the_competing_word_is_left_for_review(translator):
    (result,) = translator.post_edit(["Open the file of %s."], ["%s。"], [{"file": "鰯"}])
    assert (result.text, result.stage) == ("%s。", "review")
    assert [violation.message for violation in result.violations] == ["missing term 鰯 (for file)"]


@pytest.mark.parametrize(("banned", "other"), [("ファイル", "書類"), ("書類", "ファイル")])
def test_an_entry_that_only_forbids_steers_the_translation(translator, banned, other):
    (result,) = translator.translate(["Open the file of %s."], [[Term([], "file", banned)]])
    assert result.text == f"%sの{other}を開きます。"


def test_a_term_whose_source_side_is_wrapped_over_two_lines_is_not_put_in_anywhere(translator):
    source, draft = "Open the user\nlist of %s.", "%sの\n開きます。\nはい。"
    (result,) = translator.post_edit([source], [draft], [{"user list": "鰯"}])
    assert (result.text, result.stage) == (draft, "review")
