import shutil
import subprocess

import polib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termweave.errors import InputError
from termweave.formats.po import PoCatalogue

TEMPLATE = r"""# A title.
#, fuzzy
msgid ""
msgstr ""
"Project-Id-Version: shop 1.0\n"
"Language: \n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#no space after the hash
#: z.py:9 a.py:1
#| msgid "Opened"
msgctxt "menu"
msgid   "Open"
msgstr ""

#, fuzzy
#~ msgid "Old"
#~ msgstr "Alt"

#, c-format
msgid "One file"
msgid_plural ""
"%d "
"files"
msgstr[0] ""
msgstr[1] ""
"""


def catalogue(tmp_path, text, language="ja"):
    path = tmp_path / "messages.po"
    path.write_bytes(text.encode())
    return PoCatalogue(path, language)


def translated(tmp_path, text, language):
    po = catalogue(tmp_path, text, language)
    return po.render({unit: f"訳 {unit.source}" for unit in po.units}, language).decode()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_targets_flags_and_the_header_change(tmp_path, newline):
    expected = (
        TEMPLATE.replace("Language: ", "Language: ja")
        .replace("CHARSET", "UTF-8")
        .replace("INTEGER; plural=EXPRESSION", "1; plural=0")
        .replace("#|", "#, fuzzy\n#|")
        .replace('"Open"\nmsgstr ""', '"Open"\nmsgstr "訳 Open"')
        .replace("#, c-format", "#, fuzzy, c-format")
        .replace('msgstr[0] ""\nmsgstr[1] ""', 'msgstr[0] "訳 %d files"')
    )
    result = translated(tmp_path, TEMPLATE.replace("\n", newline), "ja")
    assert result == expected.replace("\n", newline)


@pytest.mark.parametrize(
    ("language", "sources"),
    [
        ("ja", ["%d files"]),
        ("de", ["One file", "%d files"]),
        ("ru", ["%d file", "%d files", "%d files"]),
        ("fr", ["%d file", "%d files", "%d files"]),
        ("pt_BR", ["%d file", "%d files", "%d files"]),
        ("pt_PT", ["One file", "%d files", "%d files"]),
    ],
)
def test_each_plural_form_gets_a_wording_that_fits_its_numbers(tmp_path, language, sources):
    assert [unit.source for unit in catalogue(tmp_path, TEMPLATE, language).units[1:]] == sources


def test_a_template_with_the_header_of_its_source_language_takes_the_new_one(tmp_path):
    english = TEMPLATE.replace("Language: ", "Language: en").replace(
        "INTEGER; plural=EXPRESSION", "2; plural=(n != 1)"
    )
    assert translated(tmp_path, english, "ja") == translated(tmp_path, TEMPLATE, "ja")


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext")
@pytest.mark.parametrize("language", ["ja", "de", "ru", "ar"])
@pytest.mark.parametrize("text", [TEMPLATE, TEMPLATE[TEMPLATE.index("#no space") :]])
def test_msgfmt_accepts_the_result(tmp_path, text, language):
    command = ["msgfmt", "--check", "--use-fuzzy", "-o", tmp_path / "out.mo", "-"]
    result = subprocess.run(command, input=translated(tmp_path, text, language).encode())
    assert result.returncode == 0


def test_status_line_and_escapes(tmp_path):
    text = '\ufeffmsgid "a\\303\\251\\t\u2028"\nmsgstr "b"\n#, fuzzy\nmsgid "c"\nmsgstr "d"'
    units = catalogue(tmp_path, text).units
    assert [(u.source, u.status, u.line) for u in units] == [
        ("aé\t\u2028", "finished", 1),
        ("c", "open", 4),
    ]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('msgid "a"\nmsgstr "cut o', 2),
        ('msgid "a"\nmsgstr ""\n\nmsgid "b"\n', 4),
        ('msgid "a"\nmsgid "b"\nmsgstr ""', 2),
        ('msgid "a\\q"\nmsgstr ""', 1),
        ('msgid ""\nmsgstr "Language: ja\\nPlural-Forms: nplurals=2; plural=n/0;"', 2),
    ],
)
def test_a_broken_file_is_refused_with_its_line(tmp_path, text, line):
    with pytest.raises(InputError, match=rf"messages\.po:{line}: "):
        catalogue(tmp_path, text)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.text(st.sampled_from('a \n\r\t"\\#語\u2028\x85\f'), min_size=1))
def test_any_target_survives_for_us_and_for_polib(tmp_path_factory, target):
    folder = tmp_path_factory.getbasetemp()
    po = catalogue(folder, 'msgid "a"\nmsgstr ""\n')
    written = catalogue(folder, po.render({po.units[0]: target}, "ja").decode())
    assert written.units[0].target == target
    assert polib.pofile(str(folder / "messages.po"))[0].msgstr == target
