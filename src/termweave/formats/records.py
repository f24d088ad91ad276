"""Sentences and their terms, a record a line: plain text, TSV or JSON Lines."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from termweave.errors import InputError
from termweave.files import StrPath, plain_lines, read_lines, suffix_of
from termweave.formats.tables import Row, from_cell, tab_rows
from termweave.formats.units import Unit, accepted_terms
from termweave.syntax.rules import PLAIN, Syntax
from termweave.terms.lookup import find_mentions
from termweave.terms.term import Term, parse_terms
from termweave.text.languages import base_language

Item = TypeVar("Item")
Languages = tuple[str, str]

_FORMAT_OF_SUFFIX = {".tsv": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl"}
MOST_SENTENCE_TERMS = 20  # under WMT's `proper`, more are a glossary for the whole task
_SURROGATE = re.compile(r"[\ud800-\udfff]")


@dataclass(frozen=True)
class InputLine:
    source: str
    terms: tuple[Term, ...]
    number: int
    draft: str = ""
    second_draft: str | None = None
    syntax: Syntax = PLAIN
    context: str = ""


def line_format(path: StrPath) -> str:
    return _FORMAT_OF_SUFFIX.get(suffix_of(path), "text")


def parse_records(
    lines: Iterable[str], format_name: str, name: StrPath, languages: Languages
) -> Iterator[InputLine]:
    """An empty line is an empty record, except in JSON Lines, where it is none."""
    lines = plain_lines(lines, name)
    rows = tab_rows(lines, name) if format_name == "tsv" else enumerate(([n] for n in lines), 1)
    for number, (first, *cells) in rows:
        try:
            if format_name != "jsonl":
                terms = parse_terms([cell for cell in cells if cell.strip()]) if cells else ()
                yield InputLine(first, terms, number)
            elif first.strip():
                fields = _json_object(first)
                source = _source_field(fields, *map(base_language, languages))
                context = (
                    _text_field(fields, "context") if isinstance(fields.get("context"), str) else ""
                )
                yield InputLine(source, _terms(fields, source, languages), number, context=context)
        except InputError as error:
            raise InputError(error.cause, name, number) from error


def read_drafts(path: StrPath) -> Iterator[str]:
    """Read plain lines, the last of one or two TSV cells, or `translation` in JSON Lines."""
    if line_format(path) == "jsonl":
        return _json_lines(path, lambda fields, _: _text_field(fields, "translation"))
    if line_format(path) == "tsv":
        return (cells[-1] for _, cells in _translation_rows(path, 1))
    return plain_lines(read_lines(path), path)


def _translation_rows(path: StrPath, fewest_cells: int) -> Iterator[Row]:
    for number, cells in tab_rows(plain_lines(read_lines(path), path), path):
        if any(map(str.strip, cells[2:])) or (len(cells) < fewest_cells and cells[0].strip()):
            raise InputError("expected a source, a tab and a translation", path, number)
        yield number, list(map(from_cell, cells[:2]))


def read_translations(
    path: StrPath, languages: Languages = ("", ""), has_glossary: bool = False
) -> Iterator[Unit]:
    """Read JSON Lines with `source`, `translation` and any terms, or TSV with the first two.

    With `has_glossary`, the terms that `translate` took from a glossary are left out.
    """
    if line_format(path) == "jsonl":
        yield from _json_lines(path, partial(_json_unit, languages, has_glossary))
        return
    for number, (source, *rest) in _translation_rows(path, 2):
        yield Unit(source, "".join(rest), number)


def _json_unit(
    languages: Languages, has_glossary: bool, fields: dict[str, Any], number: int
) -> Unit:
    if has_glossary and isinstance(terms := fields.get("terms"), list):
        fields["terms"] = [
            t for t in terms if not (isinstance(t, dict) and t.get("glossary") is True)
        ]
    # WMT's terminology files key the two texts by their languages.
    keys = zip(("source", "translation"), map(base_language, languages), strict=True)
    source, target = (
        _text_field(fields, c if k not in fields and c in fields else k) for k, c in keys
    )
    stated = {k: _text_field(fields, k) for k in ("source_lang", "target_lang") if fields.get(k)}
    return Unit(
        source,
        target,
        number,
        source_lang=stated.get("source_lang"),
        target_lang=stated.get("target_lang"),
        terms=_terms(fields, source, languages),
        accepted=accepted_terms([str(fields.get("note"))]),
    )


def _json_lines(path: StrPath, parse: Callable[[dict[str, Any], int], Item]) -> Iterator[Item]:
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            try:
                yield parse(_json_object(line), number)
            except InputError as error:
                raise InputError(error.cause, path, number) from error


def _json_object(line: str) -> dict[str, Any]:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        detail = getattr(error, "msg", error)
        raise InputError(f"broken JSON ({detail}); each line must be one object") from error
    if not isinstance(fields, dict):
        raise InputError("each line must be one JSON object")
    return {key.strip().lower(): value for key, value in fields.items()}


def _text_field(fields: dict[str, Any], key: str) -> str:
    text = fields.get(key)
    if not isinstance(text, str):
        raise InputError(f'the record needs a string under "{key}"')
    if _SURROGATE.search(text):
        raise InputError(f'"{key}" is not valid Unicode')
    return text


def _source_field(fields: dict[str, Any], source_lang: str, target_lang: str) -> str:
    if "source" in fields:
        return _text_field(fields, "source")
    # WMT's terminology files key the source, and any reference, by its language.
    codes = [key for key in fields if len(key) == 2 and key != "id"]
    if codes and (source_lang not in codes or (len(codes) > 1 and target_lang not in codes)):
        raise InputError(
            f"the record has {' and '.join(codes)}, "
            f"but the model translates {source_lang} to {target_lang}"
        )
    return _text_field(fields, source_lang if source_lang in fields else "source")


def _terms(fields: dict[str, Any], source: str, languages: Languages) -> tuple[Term, ...]:
    given = _term_field(fields)
    if "terms" in fields or not isinstance(given, dict) or len(given) <= MOST_SENTENCE_TERMS:
        return parse_terms(given)
    entries = [Term(targets, side) for side, targets in given.items()]
    mentions = find_mentions(entries, source, *languages)
    return parse_terms([term for term, own in zip(entries, mentions, strict=True) if own])


def _term_field(fields: dict[str, Any]) -> Any:
    for key in ("terms", "proper"):
        if key in fields:
            return fields[key]
    # Passing over these would drop terms without a word.
    for key in ("term", "terminology", "constraints", "glossary"):
        if key in fields:
            raise InputError(f'terms go under "terms", not "{key}"')
    return None
