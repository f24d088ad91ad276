import json

import pytest

from termweave.errors import InputError
from termweave.formats.records import parse_records
from termweave.terms.term import Term


def parse(format_name, *lines):
    records = parse_records(lines, format_name, "in", ("en", "ja"))
    return [(record.source, list(record.terms)) for record in records]


def test_tsv_keeps_quotes_that_are_text_and_empty_records():
    assert parse("tsv", '"Go," he said\t 行け \t', "", '"A ""b"""\tc', '"d"\t"e"', '"f"') == [
        ('"Go," he said', [Term(("行け",))]),
        ("", []),
        ('A "b"', [Term(("c",))]),
        ("d", [Term(("e",))]),
        ('"f"', []),
    ]


@pytest.mark.parametrize(
    ("record", "terms"),
    [
        ({"source": "A file", "id": 3}, []),
        ({"Source": "A file", "terms": ["甲", ["乙", "丙"]]}, [Term(("甲",)), Term(("乙", "丙"))]),
        ({"source": "A file", "terms": {"file": "甲"}}, [Term(("甲",), "file")]),
        (
            {"en": "A file", "ja": "甲", "proper": {"file": ["甲", "乙"]}, "random": {"A": "丙"}},
            [Term(("甲", "乙"), "file")],
        ),
    ],
)
def test_json_lines(record, terms):
    assert parse("jsonl", json.dumps(record), " ") == [("A file", terms)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"source": "a"', "broken JSON"),
        ("[" * 100_000, "broken JSON"),
        ('["a"]', "one JSON object"),
        ('{"text": "a"}', 'a string under "source"'),
        ('{"source": "\\ud800"}', "not valid Unicode"),
        ('{"source": "a", "terms": "b"}', "must be a list or a mapping"),
        ('{"source": "a", "terms": [1]}', "must be a string"),
        ('{"source": "a", "terms": ["b\\nc"]}', "line break"),
        ('{"source": "a", "term": ["b"]}', 'not "term"'),
        (
            '{"en": "a", "de": "b", "proper": {}}',
            "has en and de, but the model translates en to ja",
        ),
        (json.dumps({"source": "a", "terms": ["b"] * 301}), "more than 300 terms"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_record_is_refused_with_its_line(line, cause):
    with pytest.raises(InputError, match=f"in:2: .*{cause}"):
        parse("jsonl", "", line)
