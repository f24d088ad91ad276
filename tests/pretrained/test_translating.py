"""Our search with each family of pretrained models."""

import subprocess
import sys
from random import Random

import pytest

from termweave import InputError, TermweaveError, Translator
from termweave.model_folder import Base
from termweave.pretrained.hub import load_model
from termweave.pretrained.prompts import _code
from termweave.records import Segment
from termweave.text.placeholders import placeholder_faults

UNSURE = ["The dog.", "The the tree table garden likes.", "mail sees dog and dog finds the 23"]


def test_the_free_search_gives_what_generate_gives(each_family, toy_pairs):
    sources, references = zip(*toy_pairs(12, "test"), strict=True)
    backend = each_family.translator(precision="float64").backend
    texts = backend.translate(list(map(Segment, [*sources, *UNSURE])), beam=3)
    assert texts == each_family.generate([*sources, *UNSURE], beam=3)
    assert sum(map(str.__eq__, texts, references)) >= 6


def test_no_kernel_comes_from_the_hub(family):
    assert not load_model(Base(name=str(family("t5").folder))).use_kernels


def test_any_term_reaches_the_output_exactly(each_family):
    rng, alphabet = Random(each_family.name), [*"abA -+.,(\"'&ñ寿𩸽\t▁é…", "Köter", "E-Mail", "@-@"]
    drawn = ("".join(rng.choices(alphabet, k=rng.randint(1, 4))).strip() for _ in range(24))
    terms = [[term or "x", "Zaun"] for term in drawn] + [[f"{n}. Kater" for n in range(20)]]
    translator = each_family.translator()
    translations = translator.translate(["The dog sees the tree."] * len(terms), terms)
    for wanted, translation in zip(terms, translations, strict=True):
        assert all(
            translator.pipeline().checker.matcher.find(term, translation.text) for term in wanted
        )
        assert len(translation.text.splitlines()) == 1


def test_placeholders_and_characters_that_the_model_lacks_survive(each_family):
    sources = ["The {name} sees the %s.", "The <b>dog</b> finds Łø and the %d.\nThe 寿司 likes %s."]
    for repair in ("none", "search"):
        translations = each_family.translator(repair=repair).translate(sources, [["Der"], ["Zaun"]])
        assert not any(map(placeholder_faults, sources, (t.text for t in translations)))
        assert "Łø" in translations[1].text and "寿司" in translations[1].text


def test_a_placeholder_goes_where_the_model_puts_its_stand_in(family):
    (translation,) = family("marian").translator().translate(["The {name} sees the %s."])
    assert translation.text == "Der {name} sieht den %s."


def test_the_model_reads_no_space_between_a_placeholder_and_its_closing_quote(family):
    codec = family("marian").translator().backend.codec
    assert codec.encode_source('The "%s"')[0] == codec.encode_source('The " 23"')[0]


def test_a_result_does_not_depend_on_its_batch(family):
    translator = family("m2m100").translator(precision="float64")
    sources = [*UNSURE, "", "The %s sees the dog. The tree likes the mail."]
    terms = [["Köter"], [], ["Eiche", "Zaun"], [], ["Kater"]]
    alone = [translator.translate([s], [t])[0] for s, t in zip(sources, terms, strict=True)]
    assert translator.translate(sources, terms) == alone


def test_the_source_side_of_a_term_places_it(family):
    translator, source = family("marian").translator(), "The dog sees the tree."
    first, second = translator.translate([source] * 2, [{"dog": "25"}, {"Tree": "26"}])
    assert (first.text, second.text) == ("Der 25 sieht den Baum.", "Der Hund sieht den 26.")


def test_post_editing_keeps_to_a_draft(family):
    draft = "Der Hund sieht, ñ, den Baum."
    (mended,) = (
        family("t5").translator().post_edit(["The table sees the tree 寿."], [draft], [["Tisch"]])
    )
    assert "Tisch" in mended.text and mended.text.endswith("sieht, ñ, den Baum.")


@pytest.mark.parametrize(
    ("language", "codes", "wanted"),
    [
        ("zh", ["zho_Hant", "zho_Hans", "yue_Hant"], "zho_Hans"),
        ("zh_TW", ["zho_Hans", "zho_Hant"], "zho_Hant"),
        ("zh", ["cmn", "cmn_Hant", "cmn_Hans", "wuu"], "cmn_Hans"),
        ("ar", ["ary_Arab", "arb_Latn", "arb_Arab"], "arb_Arab"),
        ("pt-BR", ["es_XX", "pt_XX"], "pt_XX"),
        ("deu_Latn", ["deu_Latn", "nld_Latn"], "deu_Latn"),
    ],
)
def test_a_language_finds_the_models_code(language, codes, wanted):
    assert _code(codes, language, None) == wanted


@pytest.mark.parametrize("name", ["t5", "marian", "marian-separate", "fsmt", "mbart"])
def test_another_language_pair_is_refused(family, name):
    with pytest.raises(InputError, match=r"not en to sw|no language code for sw"):
        Translator.load(family(name).folder, source_lang="en", target_lang="sw")


def test_what_a_pretrained_model_cannot_do_is_named(family, tmp_path):
    with pytest.raises(InputError, match="needs its source and target language"):
        Translator.load(family("t5").folder)
    with pytest.raises(InputError, match="no MSLevT"):
        family("t5").translator(repair="mslevt")
    with pytest.raises(TermweaveError, match="second draft"):
        family("t5").translator().post_edit(["a"], ["b"], second_drafts=["c"])
    with pytest.raises(InputError, match="cannot load this pretrained model"):
        Translator.load(tmp_path, source_lang="en", target_lang="de")


def test_the_command_takes_a_hugging_face_folder(family):
    options = ["--model", family("nllb").folder, "--source-lang", "en", "--target-lang", "de"]
    command = [sys.executable, "-m", "termweave.cli", "translate", "--format", "tsv", *options]
    done = subprocess.run(command, input="The dog.\tKöter\n", capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "") and "Köter" in done.stdout
