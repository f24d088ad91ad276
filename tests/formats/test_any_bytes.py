"""Each reader gives a result or our own error, whatever is done to a good file."""

import random

import pytest

from termweave.errors import InputError
from termweave.files import read_lines
from termweave.formats.catalogues import catalogue_reader, document_reader
from termweave.formats.document_pairs import DocumentPair
from termweave.formats.memories import read_memory
from termweave.formats.records import line_format, parse_records
from termweave.formats.term_lists import read_term_list
from termweave.glossary import Glossary

DAMAGE = [
    b"",
    b"\0",
    b"\xff",
    b"\xef\xbb\xbf",
    *(c.encode() for c in '\n\r\t"\\<>/&,;([{#=0語\u2028'),
]


def rewrite_catalogue(path):
    catalogue = catalogue_reader(path)(path, "ja")
    return catalogue.render({unit: unit.source for unit in catalogue.units}, "ja")


def rewrite_document(path):
    read = document_reader(path)
    pair = DocumentPair(read(path), read(path), "ru", False)
    return pair.render({unit: unit.source for unit in pair.units}, "ru")


def use_glossary(path):
    return Glossary.load(path, "en", "ja").terms("a file and Git")


def read_records(path):
    return list(parse_records(read_lines(path), line_format(path), path, ("en", "ja")))


SAMPLES = {
    "a.po": (
        rewrite_catalogue,
        'msgid ""\nmsgstr "Language: ja\\nPlural-Forms: nplurals=2; plural=n>1;\\n"\n\n'
        '#, c-format\nmsgctxt "c"\nmsgid "a"\nmsgid_plural "%d\\101"\n'
        'msgstr[0] ""\nmsgstr[1] "b"\n',
    ),
    "a.xlf": (
        rewrite_catalogue,
        '<?xml version="1.0" encoding="utf-8"?><xliff><file><trans-unit><source>a <g id="1">b</g>'
        "<x/></source><target>c</target></trans-unit></file></xliff>",
    ),
    "a.json": (
        rewrite_document,
        '{"a_one": "b", "a_other": ["\\u00e9", {"@c": "d"}], "e_other": "f"}',
    ),
    "a.xml": (
        rewrite_document,
        '<resources><string>a\\n<b>c</b><![CDATA[<a b="c">d</a>]]></string>'
        '<plurals><item quantity="other">%d</item></plurals></resources>',
    ),
    "a.html": (
        rewrite_document,
        '<html lang=en><p>a <a title="b">c</a><br><code>d</code>&amp;<!--e-->',
    ),
    "a.md": (
        rewrite_document,
        '# a\n> *b* [c](d "e")  \n> <i>f</i> ![g][h]\n\n|i|`j`|\n|-|-|\n\n- <p>k</p>\n\n[h]: l\n',
    ),
    "a.tmx": (
        lambda path: list(read_memory(path, "en", "ja")),
        '<?xml version="1.0" encoding="utf-8"?><tmx><tu><tuv lang="en"><seg>a<ph/></seg></tuv>'
        '<tuv lang="ja"><seg>b</seg></tuv></tu></tmx>',
    ),
    "a.tbx": (
        use_glossary,
        '<tbx><termEntry><langSet xml:lang="en"><tig><term>file</term></tig></langSet>'
        '<langSet xml:lang="ja"><tig><term>語</term></tig></langSet></termEntry></tbx>',
    ),
    "a.csv": (use_glossary, 'en,ja,forbidden\nfile (n),"甲|乙",丙\nGit,DNT,\n'),
    "bare.tsv": (use_glossary, "file\t甲\nGit\t乙\n"),
    "a.tsv": (read_records, '"a ""b"""\t甲\t乙\nc\n'),
    "a.jsonl": (read_records, '{"source": "a", "terms": ["b"]}\n{"en": "a", "proper": {"a": "b"}}'),
    "a.dic": (read_term_list, "a\nb\n\n\nc\n\n"),
}


def damaged(data, rng):
    for _ in range(rng.randint(1, 3)):
        start, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        insert = rng.choice([rng.choice(DAMAGE), data[other : other + 12], rng.randbytes(1)])
        data = data[:start] + insert + data[start + rng.choice([0, 0, 1, 8, 1000]) :]
    return data


@pytest.mark.parametrize("name", SAMPLES)
def test_a_result_or_an_error_that_names_the_file(tmp_path, name):
    read, sample = SAMPLES[name]
    path, rng = tmp_path / name, random.Random(0)
    path.write_text(sample)
    assert read(path)
    for _ in range(400):
        path.write_bytes(damaged(sample.encode(), rng))
        try:
            read(path)
        except InputError as error:
            assert error.path == path
