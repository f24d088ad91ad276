"""The Python API, and the model folder behind it."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from termweave import InputError, Term, TermweaveError, Translator
from termweave.backends.base import Backend
from termweave.models.leca import Leca
from termweave.records import Segment
from termweave.text.tokens import BOS


@pytest.fixture(scope="module")
def translator(model_folder):
    return Translator.load(model_folder)


def test_a_translation_tells_where_its_terms_are_and_what_made_it(translator):
    source = "Open the file of the user."
    easy, hard, empty = translator.translate([source, source, ""], [["書類", "利用者"], ["鰯"], []])
    assert (easy.text, easy.stage) == ("利用者の書類を開きます。", "leca")
    assert easy.terms == (("書類", (4, 6)), ("利用者", (0, 3)))
    assert "鰯" in hard.text and (hard.stage == "search") == ("鰯" not in hard.draft)
    assert (empty.text, empty.stage) == ("", "empty")
    assert translator.translate([]) == []


def test_without_repair_a_miss_is_reported_and_not_mended(untrained):
    (translation,) = Translator.load(untrained(repair="none")).translate(["Open."], [["量子力学"]])
    assert translation.terms == (("量子力学", None),)


@pytest.mark.parametrize("terms", [["切符", "保管庫"], {"ticket": "切符", "folder": "保管庫"}])
def test_each_term_of_a_paragraph_goes_with_its_sentence(translator, terms):
    (translation,) = translator.translate(
        ["Open the folder of %s. Send the ticket of {name}."], [terms]
    )
    assert translation.text == "%sの保管庫を開きます。{name}の切符を送ります。"


def test_post_editing_leaves_a_good_draft_alone_and_keeps_to_a_flawed_one(translator):
    source = "Open the file of the user."
    drafts = [" どうぞ、利用者の書類を見てね ", "どうぞ、利用者のファイルを見てね", ""]
    good, flawed, absent = translator.post_edit([source] * 3, drafts, [["書類", "利用者"]] * 3)
    assert (good.text, good.stage) == (drafts[0], "draft")
    assert flawed.stage == "search" and "書類" in flawed.text
    assert flawed.text.startswith("どうぞ、") and flawed.text.endswith("を見てね")
    assert absent.text == "利用者の書類を開きます。"


def test_post_editing_mends_placeholders(translator):
    (mended,) = translator.post_edit(["Open the file of {name}."], ["{nom}の書類を見てね"])
    assert mended.text == "{name}の書類を見てね"


@pytest.mark.parametrize(
    ("source", "draft", "terms", "expected"),
    [
        (
            "Open the file of the user. Send the file of %s.",
            "利用者の書類を開きます。%sのファイルを送ります。",
            [Term("書類", "file", "ファイル")],
            "利用者の書類を開きます。%sの書類を送ります。",
        ),
        (
            "Open the file of Acme Inc. Holdings.",
            "Acme Inc. Holdingsのファイルを開きます。",
            ["Acme Inc. Holdings", "書類"],
            "Acme Inc. Holdingsの書類を開きます。",
        ),
    ],
)
def test_post_editing_mends_any_sentence_and_doubles_nothing(
    translator, source, draft, terms, expected
):
    assert translator.post_edit([source], [draft], [terms])[0].text == expected


def test_an_ensemble_averages_two_different_models(leca_files, toy_data, toy, tmp_path):
    wrong = Leca(Leca.load(leca_files.weights[0], torch.device("cpu")).config)
    wrong.save(tmp_path / "wrong")
    replace(leca_files, weights=[tmp_path / "wrong", *leca_files.weights]).export(tmp_path / "both")
    models = replace(leca_files, weights=[tmp_path / "wrong"]), leca_files, tmp_path / "both"
    probs = []
    for backend in (Translator.load(model).backend for model in models):
        stepper = backend.stepper([backend.query(Segment("Open the file."), inline=False)])
        every = np.arange(len(backend.codec.vocabulary))[None, None]
        probs.append(stepper.step(np.array([[BOS]]), np.array([[0]]), every, 1).wanted_probs)
    np.testing.assert_allclose(probs[2], (probs[0] + probs[1]) / 2, atol=0.01)
    assert np.abs(probs[0] - probs[1]).max() > 0.1
    sources, references, terms = zip(*toy.pairs(20, "ensemble"), strict=True)
    translations = Translator(backend).translate(sources, terms)
    assert sum(t.text == r for t, r in zip(translations, references, strict=True)) >= 12


def test_arguments_pair_by_position_and_may_be_any_iterable(translator):
    sources = ["Send the key of %s.", "Open the file of %s."]
    frame = pd.DataFrame({"en": sources, "terms": [["合鍵"], {"file": ["書類", "ファイル"]}]})
    frame = frame.sort_values("en")
    first, second = translator.translate(frame.en, frame.terms)
    assert (first.text, second.text) == ("%sの書類を開きます。", "%sの合鍵を送ります。")
    assert translator.translate(iter(frame.en), iter(frame.terms)) == [first, second]


def test_a_string_is_one_wording(translator):
    assert "書類箱" in translator.translate(["Open the file of %s."], [[Term("書類箱")]])[0].text


def test_options_hold_for_one_call(untrained):
    translator, inputs = Translator.load(untrained()), (["Open."], [["量子力学"]])
    stages = [translator.translate(*inputs, repair=r)[0].stage for r in ("none", "mslevt", None)]
    assert stages == ["leca", "mslevt", "search"]


@pytest.mark.parametrize(
    "option",
    [{"beam": 0}, {"beam": "wide"}, {"match": "fuzzy"}, {"repair": "x"}, {"device": "gpu"}],
)
def test_a_bad_option_is_named(model_folder, option):
    with pytest.raises(InputError, match=next(iter(option))):
        Translator.load(model_folder, **option)


def test_a_bad_record_need_not_lose_its_neighbours(translator):
    first, bad, last = translator.translate(["", None, "Send it."], return_errors=True)
    assert (first.stage, bad.line, last.stage) == ("empty", 2, "leca")


def test_a_model_that_gives_only_text_is_split_checked_and_joined():
    class Dictionary(Backend):
        def translate(self, segments, beam):
            words = {"Hello.": "Hallo.", "Bye, %s.": "Tschüss, %s."}
            return [words[segment.source] for segment in segments]

    translator = Translator(Dictionary("en", "de"))
    inputs = ["Hello.\nBye, %s.", "Hello."], [["Tschüss"], ["Moin"]]
    good, bad = translator.translate(*inputs, return_errors=True)
    assert good.text == "Hallo.\nTschüss, %s." and "missing term Moin" in str(bad)


def test_a_term_that_opens_a_sentence_gets_its_capital_unless_it_is_bare_or_a_name():
    class Lower(Backend):
        def translate(self, segments, beam):
            return [f"{segment.terms[0].text} nuevo" for segment in segments]

    terms = [{"user": "usuario"}, ["usuario"], {"user": "npm"}]
    results = Translator(Lower("en", "es")).translate(["New user"] * 3, terms)
    assert [own.text for own in results] == ["Usuario nuevo", "usuario nuevo", "npm nuevo"]


@pytest.mark.parametrize(
    ("sources", "terms", "message"),
    [
        ("Open.", None, "`sources` must be a list"),
        (["Open."], ["書類"], "record 1: a sentence's terms must be a list"),
        (["Open."], [[], []], "1 sources, but 2"),
        (["Open.", "Close."], [[], ["a\nb"]], "record 2: .* line break"),
        (["Open."], [list(map(str, range(301)))], "more than 300 terms"),
        (["x" * 1_000_001], None, "longer than"),
        (["\ud800"], None, "not valid Unicode"),
        (["Open.", None], None, "record 2: the source must be a string, not None"),
        ([float("nan")], None, "must be a string, not nan"),
        ([b"Open."], None, "must be a string"),
        (None, None, "`sources` must be a list"),
        (["Open."], [float("nan")], "terms must be a list or a mapping"),
        (["Open."], [{"file": None}], "a term must be a string"),
        (["Open."], [{1: "書類"}], "source side must be a string"),
    ],
)
def test_bad_arguments_are_named(translator, sources, terms, message):
    with pytest.raises(InputError, match=message):
        translator.translate(sources, terms)


def test_a_truncated_file_in_a_model_folder_is_named(model_folder, tmp_path):
    for file in model_folder.iterdir():
        copy = shutil.copytree(model_folder, tmp_path / file.name)
        (copy / file.name).write_bytes(file.read_bytes()[: file.stat().st_size // 2])
        with pytest.raises(InputError) as raised:
            Translator.load(copy, repair="mslevt")
        assert raised.value.path == copy / file.name


def test_a_newer_model_folder_is_refused(model_folder, tmp_path):
    manifest = json.loads((model_folder / "model.json").read_text()) | {"format_version": 99}
    (tmp_path / "model.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match="needs a newer termweave"):
        Translator.load(tmp_path)


def test_a_model_without_mslevt_says_so(leca_files, tmp_path):
    leca_files.export(tmp_path / "model")
    with pytest.raises(TermweaveError, match="has no MSLevT"):
        Translator.load(tmp_path / "model", repair="mslevt")


def test_a_draft_with_other_sentences_than_its_source_is_mended_in_one_of_them(translator):
    draft = "まず{name}を見る。" * 170 + "次に%sのファイルを開きます。"
    source = "Open the file of %s" + " and {name}" * 170 + "."
    (mended,) = translator.post_edit([source], [draft], [["書類"]])
    assert "書類" in mended.text and mended.text.count("まず{name}を見る。") >= 169
    with pytest.raises(InputError, match=r"record 1: .* more than 2,000 characters"):
        translator.post_edit([source], [draft.replace("%s", "")], [["書類"]])
