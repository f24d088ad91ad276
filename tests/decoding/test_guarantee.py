"""Every term is in the final string: for any term, any model and either repair."""

import json
from pathlib import Path
from random import Random

import pytest

from termweave import InputError, Translator
from termweave.errors import NoValidTranslation
from termweave.records import Segment
from termweave.terms.matching import Matcher
from termweave.terms.term import Term
from termweave.text.placeholders import find_placeholders, placeholder_faults

HARD_CASES = [
    json.loads(line)
    for line in Path(__file__).with_name("hard-cases.jsonl").read_bytes().splitlines()
]
REPAIRS = ["search", "mslevt"]
# Few letters, so that terms often overlap, nest and repeat their own start.
ALPHABETS = [
    "ab",
    "ab ",
    "aA.",
    "サブ",
    "ファイル",
    "a▁é\u0301",
    "𩸽鰯A1",
    "&|[]\\+\t\x00\u3000x",
    "Σİß",
]


def draw_term(rng):
    if rng.random() < 0.2:
        codes = (
            rng.choice([rng.randrange(0x21, 0xD800), rng.randrange(0xE000, 0x110000)])
            for _ in "abc"
        )
        text = "".join(map(chr, codes))
    else:
        text = "".join(rng.choices(rng.choice(ALPHABETS), k=rng.randint(1, 5)))
    return "".join(text.splitlines()).strip() or "x"


def assert_guarantee(translator, sources, terms):
    translations = translator.translate(sources, terms)
    for source, wanted, translation in zip(sources, terms, translations, strict=True):
        assert len(translation.text.splitlines()) <= 1
        assert not placeholder_faults(source, translation.text)
        assert [term for term, _ in translation.terms] == list(dict.fromkeys(wanted))
        for term, (start, end) in translation.terms:
            assert translation.text[start:end].lower() == term.lower()
            assert translator.pipeline().checker.matcher.find(term, translation.text)
    return translations


@pytest.mark.parametrize("repair", REPAIRS)
@pytest.mark.parametrize("trained", [True, False])
def test_hard_cases(repair, trained, model_files, untrained):
    translator = Translator.load(model_files if trained else untrained(), repair=repair)
    sources, terms = ([case[key] for case in HARD_CASES] for key in ("source", "terms"))
    translations = assert_guarantee(translator, sources, terms)
    assert translations[sources.index("")].text == ""


@pytest.mark.parametrize(
    ("repair", "edits_draft"), [("search", True), ("mslevt", True), ("mslevt", False)]
)
@pytest.mark.parametrize(
    ("target", "match", "width"),
    [("ja", "word", "keep"), ("ja", "wat", "full"), ("en", "word", "keep"), ("en", "wat", "keep")],
)
def test_random_terms_with_an_untrained_model(repair, edits_draft, target, match, width, untrained):
    translator = Translator.load(untrained(target, repair, edits_draft, width, match=match))
    rng = Random(f"{repair} {target} {match}")
    terms = [[draw_term(rng) for _ in range(rng.randint(1, 4))] for _ in range(25)]
    sources = [rng.choice(["Open it.", "ファイル", "", "A %s. Then <b>b</b>!"]) for _ in terms]
    translations = assert_guarantee(translator, sources, terms)
    assert sum(translation.stage == repair for translation in translations) > len(terms) / 2


@pytest.mark.parametrize("edits_draft", [True, False])
@pytest.mark.parametrize("target", ["ja", "en"])
def test_mslevt_keeps_every_term_without_help_from_the_search(edits_draft, target, untrained):
    translator, rng = Translator.load(untrained(target, "mslevt", edits_draft)), Random(target)
    terms = [tuple(Term(draw_term(rng)) for _ in range(rng.randint(1, 6))) for _ in range(60)]
    sources, checker = [f"Open {n}." for n in range(60)], translator.pipeline().checker
    free = translator.translate(sources, terms, repair="none")
    edited = translator.mslevt()(
        list(map(Segment, sources, terms, (t.text for t in free))), checker
    )
    assert all(all(checker.occurrences(s.source, s.text, s.terms)) for s in edited)


@pytest.mark.parametrize("repair", REPAIRS)
@pytest.mark.parametrize("trained", [True, False])
@pytest.mark.parametrize(
    ("source", "terms", "placeholders"),
    [
        ("Send %s of %d.", ["%s件"], ["%s", "%d"]),
        ("Send %s of %d.", ["%d件"], ["%s", "%d"]),
        ("Send %s of %d.", ["全%d件", "%s件"], ["%s", "%d"]),
        ("Send %s of %d.", ["%s/%d"], ["%s", "%d"]),
        ("Send %s of %d.", ["100%", "{", "a < b"], ["%s", "%d"]),
        ("Send <b>it</b>.", ["<b>保存</b>"], ["<b>", "</b>"]),
        ("Send it.", ["{count}件"], ["{count}"]),
    ],
)
def test_a_term_may_hold_placeholders_and_they_stay_in_order(
    source, terms, placeholders, trained, repair, model_files, untrained
):
    translator = Translator.load(model_files if trained else untrained(), repair=repair)
    (translation,) = translator.translate([source], [terms])
    assert all(term in translation.text for term in terms)
    assert [p.text for p in find_placeholders(translation.text)] == placeholders


def test_a_term_that_reverses_the_placeholders_has_no_valid_translation(model_files):
    translator = Translator.load(model_files)
    inputs = ["Open the key of %s.", "Move %s to %d."], [["合鍵"], ["%d of %s"]]
    with pytest.raises(InputError, match=r"record 2: no valid translation .* out of order"):
        translator.translate(*inputs)
    kept, failed = translator.translate(*inputs, return_errors=True)
    assert kept.text == "%sの合鍵を開きます。"
    assert isinstance(failed, NoValidTranslation) and failed.line == 2


@pytest.mark.parametrize("repair", REPAIRS)
def test_a_hundred_terms_and_a_term_longer_than_the_source(repair, model_files):
    translator = Translator.load(model_files, repair=repair, beam=2)
    terms = [[f"{number}キー" for number in range(100)], ["ファイルのキー" * 30]]
    assert_guarantee(translator, ["Open the file of the user.", "Go."], terms)


@pytest.mark.parametrize("repair", REPAIRS)
def test_a_term_wins_over_width_normalisation(repair, untrained):
    translator = Translator.load(untrained("ja", repair, width="full"))
    (translation,) = translator.translate(["Open the file."], [["PDF 1.7", "Ｘ線"]])
    assert "PDF 1.7" in translation.text and "Ｘ線" in translation.text
    assert not any(map(str.isascii, translation.text.replace("PDF 1.7", "")))


def test_a_term_inside_another_word_does_not_count(untrained):
    (translation,) = Translator.load(untrained("en")).translate(["駅"], [["ion", "station"]])
    start, end = Matcher("en").find("ion", translation.text)
    assert not translation.text[start - 1 : start].isalpha()
    assert not translation.text[end : end + 1].isalpha()


@pytest.mark.parametrize("repair", [*REPAIRS, "none"])
def test_placeholders_survive(repair, untrained):
    sources = [
        "Move %s of %d to {} in <b>the <i>new</i> list</b> or <a href='x'>here</a>.",
        "See https://example.org/a?b=1 for %(count)s and {{name}} and ${name}, %1$d times.",
        "100% sure, {name} and {name}.",
        " ".join(f"a {{{number}}} <b>%s</b>" for number in range(15)),
        "One line.\nAnd <b>the next\nwith %s</b>.\n",
    ]
    translations = Translator.load(untrained("ja", repair)).translate(
        sources, [["キー"]] * len(sources)
    )
    for source, translation in zip(sources, translations, strict=True):
        assert placeholder_faults(source, translation.text) == []
        assert translation.text.count("\n") == source.count("\n")


@pytest.mark.parametrize("repair", REPAIRS)
def test_any_one_target_will_do_and_forbidden_ones_are_avoided(repair, model_files):
    translator = Translator.load(model_files, repair=repair)
    source = "Open the file of the user."
    either, avoided = (
        Term(("量子", "書類", "ファイル")),
        Term(("量子",), forbidden=("書類", "ファイル")),
    )
    with_either, with_avoided = translator.translate([source] * 2, [[either], [avoided]])
    assert with_either.terms[0].term in either.targets and with_either.terms[0].span
    assert "量子" in with_avoided.text
    assert "書類" not in with_avoided.text and "ファイル" not in with_avoided.text
