from dataclasses import replace

import pytest

from termweave import InputError, Translator
from termweave.config.networks import MslevtSettings, MslevtTraining, TermSampling
from termweave.config.text import TextSettings
from termweave.model_folder import MSLEVT
from termweave.models.edits import common_subsequence, deletions
from termweave.records import Segment
from termweave.stages.distil import distil
from termweave.stages.mslevt import MslevtDataset, train_mslevt
from termweave.terms.term import Term


def share_repaired(toy, model_files):
    """Of drafts that have the other word for a noun, those that come out as the reference."""
    translator = Translator.load(model_files)
    sentences, references = [], []
    for source, reference, (owner, thing) in toy.pairs(120, "repair"):
        if " of the " in source:
            (other,) = (
                w for words in toy.nouns.values() if thing in words for w in words if w != thing
            )
            draft = reference.replace(thing, other)
            sentences.append(Segment(source, (Term(thing), Term(owner)), draft))
            references.append(reference)
    sentences = translator.mslevt()(sentences, translator.pipeline().checker)
    return sum(s.text == r for s, r in zip(sentences, references, strict=True)) / len(references)


def test_it_learns_to_repair_a_draft(toy, model_files):
    assert share_repaired(toy, model_files) >= 0.8


def test_the_published_model_learns_from_scratch_to_write_around_the_terms(
    toy, toy_data, model_files, distilled, tmp_path
):
    training = MslevtTraining(updates=150, batch_tokens=400, warmup=20, learning_rate=0.01)
    settings = MslevtSettings(shape=toy.shape, start="terms", training=training)
    inputs = *distilled, model_files.weights[0], toy_data.subwords
    train_mslevt(*inputs, settings, "dist-then-org", tmp_path / "model", tmp_path)
    others = model_files.others | {MSLEVT: tmp_path / "model"}
    assert share_repaired(toy, replace(model_files, others=others)) >= 0.7


def test_mixing_keeps_both_kinds_of_target(distilled):
    kinds = ["reference"], ["distilled"], ["reference", "distilled"]
    original, made, mixed = (len(MslevtDataset(distilled[0], kind, True)) for kind in kinds)
    assert original == 2000 and 1500 < made <= 2000 and mixed == original + made


@pytest.mark.parametrize(("first", "second", "length"), [("ABCBDAB", "BDCABA", 4), ("AB", "CD", 0)])
def test_the_oracle_is_a_longest_common_subsequence(first, second, length):
    pairs = common_subsequence(list(first.encode()), list(second.encode()))
    assert len(pairs) == length
    assert all(first[a] == second[b] for a, b in pairs)
    left_out = deletions(list(first.encode()), list(second.encode()))
    assert sorted([*left_out, *(a for a, _ in pairs)]) == list(range(len(first)))


def test_distilling_reads_the_users_mecab_dictionary(toy_data, leca_files, tmp_path):
    inputs = toy_data.encoded("dev"), *leca_files.weights, toy_data.subwords, toy_data.vectors("ja")
    text = TextSettings(mecab_dictionary=str(tmp_path))
    with pytest.raises(InputError, match="MeCab cannot load"):
        distil(*inputs, TermSampling(), 1, 0, 1, tmp_path / "out", text=text)
