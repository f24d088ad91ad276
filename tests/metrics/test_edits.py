"""Kinds of edit, and what a system mended and broke."""

from random import Random

import pytest

from termweave import InputError
from termweave.files import write_lines
from termweave.formats.edit_labels import read_labels
from termweave.metrics.edits import EditContext, align, broken, kind_of, mended
from termweave.terms.proposals import Edit, Proposal, apply_edits, edits_between


def edits(draft, edited):
    return align(draft.split(), edited.split())


@pytest.mark.parametrize(
    ("edited", "kind"),
    [
        ("er sah das große Haus heute !", "punctuation"),
        ("Er sah das große Haus heute .", "case"),
        ("er sah das großen Haus heute .", "spelling"),
        ("er sah heute das große Haus .", "word order"),
        ("Smith sah das große Haus heute .", "names and numbers"),
        ("er sah das große Gebäude heute .", "glossary term"),
        ("er sah auch das große Haus heute .", "insertion"),
        ("er sah das Haus heute .", "deletion"),
        ("er fand das große Haus heute .", "other word choice"),
    ],
)
def test_each_kind(edited, kind):
    (edit,) = edits("er sah das große Haus heute .", edited)
    assert kind_of(edit, EditContext(["Smith", "saw"], ["Gebäude"])) == kind


def test_a_system_mends_some_edits_and_breaks_good_words():
    draft = "a b c d e"
    needed, made = edits(draft, "a X c Y e f"), edits(draft, "Z X c W e f g")
    assert sorted(edit.new for edit in mended(needed, made)) == ["X", "f"]
    assert sorted(edit.new for edit in broken(needed, made)) == ["Z", "g"]


def test_all_the_edits_between_two_texts_make_the_second():
    rng = Random(0)
    for _ in range(300):
        draft, rewrite = ("".join(rng.choices("ab 語。\t", k=rng.randint(0, 9))) for _ in "12")
        assert apply_edits(draft, edits_between(draft, rewrite)) == rewrite


@pytest.mark.parametrize(
    ("together", "margin", "text"),
    [(6, 0, "A b C"), (6, 2, "A b c"), (6, 5, "a b c"), (20, 5, "A b C")],
)
def test_an_edit_is_taken_if_it_beats_the_margin_alone_or_all_do_together(together, margin, text):
    proposal = Proposal("a b c", (Edit(0, 1, "A", 5), Edit(4, 5, "C", 1)), together)
    assert proposal.text(margin) == text


@pytest.mark.parametrize(
    ("row", "message"),
    [("3,a,b,x", ":2: the line must be from 1 to 1"), ("1,z,b,x", ":2: this is no edit")],
)
def test_a_wrong_label_is_named(tmp_path, row, message):
    write_lines(tmp_path / "labels.csv", ["line,draft,post-edit,label", row])
    with pytest.raises(InputError, match=message):
        read_labels(tmp_path / "labels.csv", ["a"], ["b"])
