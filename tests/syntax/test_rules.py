import shutil
import subprocess

import polib
import pytest

from termweave import Glossary, Term
from termweave.formats.concepts import Concept
from termweave.formats.po import PoCatalogue
from termweave.syntax.literals import find_literals
from termweave.syntax.rules import Syntax
from termweave.terms.violations import Checker


def faults(source, translation, flag=None, language="de", terms=()):
    found = Checker("en", language).violations(source, translation, terms, Syntax.parse(flag))
    return [own.message for own in found]


@pytest.mark.parametrize(
    "literal",
    [
        *["10.4.17", "support@example.org", "www.example.org/a", "/etc/app/settings.toml"],
        *["docs/setup.md", "C:\\Users\\me", "~/.config", ".gitignore", "max_retry_count"],
        *["os.path.join", "getUser", "main()", "--force", "$name", "`make clean --force`"],
        *["&brandName;", "&amp;", "🎉", "👩‍👩‍👧", "🇯🇵", "MAX_SIZE"],
    ],
)
def test_a_literal_is_found_whole_and_must_be_kept(literal):
    source = f"Use {literal}, then go."
    assert [own.text for own in find_literals(source)] == [literal]
    assert faults(source, f"これは{literal}です。", language="ja") == []
    (fault,) = faults(source, f"Nimm {literal[1:]}.")
    assert fault.endswith(literal)


@pytest.mark.parametrize(
    "prose", ["and/or", "e.g. this", "It is done.Please go", "$5", "R&D", "U.S. law", "`a' and `b'"]
)
def test_prose_holds_no_literal(prose):
    assert find_literals(prose) == []


@pytest.mark.parametrize(
    ("source", "language", "right", "wrong"),
    [
        ("It takes 2.5 hours", "de", "Es dauert 2,5 Stunden", "Es dauert 25 Stunden"),
        ("1,250 users", "de", "1.250 Nutzer", "1.520 Nutzer"),
        ("10000 users", "fr", "10\u202f000 utilisateurs", "1000 utilisateurs"),
        ("Delete 1 file", "de", "Eine Datei löschen", "Eine der 7 Dateien löschen"),
        ("Delete 3 files", "ru", "Удаление трёх файлов", "Удаление файлов"),
        ("Before 2027-03-09", "de", "Vor dem 9. März 2027", "Vor dem 203-02509"),
        ("Before 2027-03-09", "ja", "２０２７年３月９日より前", "2027年3月8日より前"),
        ("At 3:00 PM", "de", "Um 15 Uhr", "Um 16 Uhr"),
        ("2.5 million rows", "ja", "250万行", "350万行"),
        ("&Save", "de", "Spei&chern", "Speichern"),
        ("Save _As", "ja", "別名で保存(_A)", "別名で保存"),
        ("Copy %s to %d", "ja", "%2$d に %1$s をコピーします。", "%1$d に %2$s をコピーします。"),
        ("git add <file>", "de", "git add <Datei>", "git add"),
        ("A <b>word</b>", "de", "Ein <b>Wort</b>", "Ein <fett>Wort</b>"),
        ("Run `ls -l`", "de", "„ls -l“ ausführen", "`ls -L` ausführen"),
    ],
)
def test_people_may_reword_but_not_lose(source, language, right, wrong):
    assert faults(source, right, language=language) == []
    assert faults(source, wrong, language=language)


FORMATS = [
    ("c", "%<PRIu64> of %s", "%<PRIu64> von %s", "%u von %s"),
    ("c", "%2$.*1$s", "„%2$.*1$s“", "%2$.*s"),
    ("c", "% d up", "%d mehr", "d mehr"),
    ("c", "%s, %5d%%", "%2$6d%%, %1$s", "%s, %d %"),
    ("c", "%s %d", "%2$d %1$s", "%2$d %s"),
    ("python", "%(first name)s", "%(first name)s %(first name)s", "%(Vorname)s"),
    ("python", "%s %d", "%s: %d", "%2$d %1$s"),
    ("python-brace", "{n: >5} {name:{width}}", "{name:{width}} {n: >5}", "{n: >5} {name}"),
    ("qt", "%L1 of %2", "%2: %L1", "L1 von %2"),
    ("ruby", "%<name>s", "%<name>s!", "%<Name>s"),
    ("java", "{0} of {1}", "l''un {0} {1}", "l'un {0} {1}"),
    ("csharp", "{0} of {1}", "{1} {0}", "{0} {1} {2}"),
    ("sh", "$a in ${b}", "${b}: $a", "$a in b"),
    ("php", "%1$s %2$d", "%2$d %1$s", "%2$s %1$s"),
    ("lua", "%q here", "%q hier", "q hier"),
]


@pytest.mark.parametrize(("grammar", "source", "right", "wrong"), FORMATS)
def test_a_format_string_follows_its_grammar(grammar, source, right, wrong):
    assert faults(source, right, f"{grammar}-format") == []
    assert faults(source, wrong, f"{grammar}-format")


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext")
@pytest.mark.parametrize(("grammar", "source", "right", "wrong"), FORMATS)
def test_msgfmt_agrees(tmp_path, grammar, source, right, wrong):
    def is_accepted(target):
        catalogue = polib.POFile()
        catalogue.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
        catalogue.append(polib.POEntry(msgid=source, msgstr=target, flags=[f"{grammar}-format"]))
        catalogue.save(str(tmp_path / "a.po"))
        command = ["msgfmt", "--check-format", "-o", tmp_path / "a.mo", tmp_path / "a.po"]
        return subprocess.run(command, capture_output=True).returncode == 0

    assert (is_accepted(right), is_accepted(wrong)) == (True, False)


def test_a_denied_grammar_has_no_directives():
    assert faults("%b %e, 5%d", "%e. %B, 5 %", "no-c-format") == []
    assert faults("Set <b>%d</b>", "Setze", "no-c-format")


def test_what_msgfmt_rejects_in_a_whole_entry_is_found(tmp_path):
    (tmp_path / "a.po").write_text(
        'msgid ""\nmsgstr "Plural-Forms: nplurals=2; plural=n != 1;"\n\n'
        'msgid "a\\n"\nmsgstr "b"\n\nmsgid "a\\n"\nmsgstr ""\n\n'
        'msgid "c"\nmsgid_plural "d"\nmsgstr[0] "e"\n'
    )
    catalogue = PoCatalogue(tmp_path / "a.po")
    first = catalogue.units[0]
    assert "line break" in faults(first.source, first.target, first.syntax)[0]
    assert [line for line, _ in catalogue.problems] == [7, 10]


ICU = "You have {n, plural, =0 {no files} one {one file} other {# files}} in {dir}."


@pytest.mark.parametrize(
    ("translation", "fault"),
    [
        ("In {dir}: {n, plural, =0 {keine Akten} one {# Akte} other {{n} Akten}}", None),
        ("{n, plural, =0 {keine Akten} one {eine Akte} other {# Akten}}", "placeholder {dir}"),
        ("{dir} {n, plural, =0 {keine Akten} one {eine Akte} other {Akten}}", "# in the branch"),
        ("{dir} {n, plural, =0 {keine Akten} one {eine Datei} other {# Akten}}", "branch one"),
        ("{dir} {n, plural, one {eine Akte} other {# Akten}}", "lacks the branch =0"),
        ("{dir} {n, Plural, =0 {keine Akten} andere {# Akten}}", "not a valid ICU"),
    ],
)
def test_each_branch_of_an_icu_message_is_checked(translation, fault):
    found = faults(ICU, translation, terms=[Term("Akte", "file")])
    assert fault in found[0] if fault else not found


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("Open `file`, file.txt, /file/a or [this](file)", []),
        ("Fi&le", ["file"]),
        ("{n, plural, one {file} other {files}}", ["file"]),
        ("{g, select, other {Go}}", []),
        ("Use Node.js", ["Node.js"]),
    ],
)
def test_a_glossary_reads_prose_and_not_code(source, found):
    entries = [Concept(1, [own], ["X"]) for own in ("file", "select", "Node.js")]
    assert [term.source for term in Glossary(entries, "en", "de").terms(source)] == found
