import pytest

from termweave import Term, Translator
from termweave.backends.base import Backend
from termweave.errors import NoValidTranslation
from termweave.syntax import icu
from termweave.terms.violations import Checker
from termweave.text.placeholders import find_placeholders


class Scripted(Backend):
    """Rewrites each source with a function, and notes what it was shown."""

    def __init__(self, language, rewrite=str):
        super().__init__("en", language)
        self.rewrite, self.shown = rewrite, []

    def translate(self, segments, beam):
        self.shown += [segment.source for segment in segments]
        return [self.rewrite(segment.source) for segment in segments]


def translated(source, language="de", rewrite=str, **options):
    return Translator(Scripted(language, rewrite)).translate([source], **options)[0].text


@pytest.fixture(scope="module")
def translator(leca_files):
    return Translator.load(leca_files)


@pytest.mark.parametrize(
    "literals",
    [
        ["10.4.17", "2027-03-09"],
        ["support@example.org", "/etc/app/settings.toml", "max_retry_count"],
        ["`make clean --force`", "$name", "&brandName;", "&amp;", "🎉"],
        ["4711", "2.5", "IPv6", "OK"],
        ["%<PRIu64>", "%2$.*1$s", "% d", "%(first name)s", "{n: >5}", "{name:{width}}"],
        ["{when:%Y-%m-%d %H:%M}", "%L1", "%<name>s", "%#@files@", "{$x}", "%v", "%q"],
    ],
)
def test_literals_survive_a_model_that_never_saw_them(translator, literals):
    source = f"Open the file of {' and the '.join(literals)} now."
    (result,) = translator.translate([source], [{"file": "書類"}])
    assert all(literal in result.text for literal in [*literals, "書類"])


def test_a_link_stays_a_link_and_code_is_not_rewritten(translator):
    source = "Open the [list](docs/file.md) of `file`."
    text = translator.translate([source], [{"list": "一覧"}])[0].text
    assert text.index("[") < text.index("](docs/file.md)") and "`file`" in text


def test_capitals_are_translated_as_other_text_is(translator):
    texts = ["Open the file of the user.", "OPEN THE FILE OF THE USER.", "OK"]
    usual, capitals, ok = (own.text for own in translator.translate(texts))
    assert (capitals, ok) == (usual, "OK")


def test_capitals_come_back_but_not_in_an_exact_term():
    def rewrite(source):
        return source.replace("Delete", "Lösche").replace("files", "Akten mit npm")

    options = {"terms": [[Term("Akte", "file"), "npm"]]}
    assert translated("DELETE %s FILES", rewrite=rewrite, **options) == "LÖSCHE %s AKTEN MIT npm"


@pytest.mark.parametrize(
    ("source", "language", "plain", "expected"),
    [
        ("&Save", "de", "Speichern", "&Speichern"),
        ("Save &As...", "ja", "別名で保存...", "別名で保存(&A)..."),
        ("_Open", "de", "Öffnen", "_Öffnen"),
        ("E&xit", "fr", "Aux portes", "Au&x portes"),
    ],
)
def test_an_access_key_comes_out_as_the_language_has_it(source, language, plain, expected):
    assert translated(source, language, lambda _: plain) == expected


def test_a_lost_number_is_masked_and_written_in_the_targets_notation():
    assert (
        translated("Pay 1,250.50 now", rewrite=lambda s: s.replace("1,250", "12"))
        == "Pay 1.250,50 now"
    )


def test_arguments_are_numbered_only_where_they_moved_and_the_grammar_allows():
    def swap(source):
        return " 5% ".join(own.text for own in reversed(find_placeholders(source)))

    source = "Copy %s to %.*d"
    assert translated(source, rewrite=swap, formats=["c-format"]) == "%3$.*2$d 5%% %1$s"
    assert translated(source, formats=["c-format"]) == source
    with pytest.raises(NoValidTranslation):
        translated(source, rewrite=swap, formats=["python-format"])


def test_a_draft_keeps_its_numbered_arguments_and_its_code(translator):
    source, draft = "Send the file %s of %d `file`.", "%2$dの`file`と%1$sのファイルを送ります。"
    kept, mended = translator.post_edit([source] * 2, [draft] * 2, [None, {"file": "書類"}])
    assert (kept.text, mended.text) == (draft, draft.replace("ファイル", "書類"))


def test_a_draft_with_another_number_is_left_for_review(translator):
    (result,) = translator.post_edit(["Open 30 files."], ["20個のファイルを開きます。"])
    assert (result.stage, result.violations[0].message) == ("review", "missing number 30")


MESSAGE = "You have {n, plural, =0 {no files} one {one file} other {# files}} in {dir}."


@pytest.mark.parametrize(
    ("language", "shown"),
    [
        ("ja", {"=0": "no files", "other": "{n:#} files"}),
        ("de", {"=0": "no files", "one": "one file", "other": "2 files"}),
        ("fr", {"=0": "no files", "one": "1 file", "many": "{n:#} files", "other": "2 files"}),
        (
            "ru",
            {
                "=0": "no files",
                "one": "1 file",
                "few": "2 files",
                "many": "5 files",
                "other": "{n:#} files",
            },
        ),
    ],
)
def test_an_icu_message_has_a_whole_sentence_for_each_category(language, shown):
    backend = Scripted(language)
    (result,) = Translator(backend).translate([MESSAGE])
    assert [branch.keys[0][1] for branch in icu.branches(result.text)] == list(shown)
    expected = [f"You have {own} in {{dir}}." for own in shown.values()]
    assert backend.shown == expected
    assert result.text.endswith("other {You have # files in {dir}.}}")
    assert not Checker("en", language).violations(MESSAGE, result.text, [])


def test_choices_nest_and_icus_signs_stay_text():
    source = "{g, select, f {She} other {They}} got {n, plural, other {# of '{'}}"
    text = translated(source, "ja", lambda s: s.replace("got ", "a l'").replace("of", "#"))
    branch = "{{n, plural, other {{{} a l’# '#' '{{'}}}}"
    assert text == f"{{g, select, f {{{branch.format('She')}}} other {{{branch.format('They')}}}}}"


def test_a_branch_is_post_edited(translator):
    source = "{n, plural, other {Open the file of #.}}"
    draft = "{n, plural, other {#のファイルを開きます。}}"
    (result,) = translator.post_edit([source], [draft], [{"file": "書類"}])
    assert result.text == draft.replace("ファイル", "書類")
    assert result.text[slice(*result.terms[0].span)] == "書類"


@pytest.mark.parametrize("source", ["{n, plural, one {file}", "{0,choice,0#none|1#one}"])
def test_a_message_that_cannot_be_read_fails_alone(translator, source):
    bad, good = translator.translate([source, "Open the file."], return_errors=True)
    assert isinstance(bad, NoValidTranslation) and good.text
