"""Sentences and their terms, a record a line: plain text, TSV or JSON Lines."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from termweave.errors import InputError
from termweave.files import StrPath, read_lines
from termweave.formats.tables import split_tabs
from termweave.formats.units import Unit, accepted_terms
from termweave.terms.term import Term, parse_terms
from termweave.text.languages import base_language

Item = TypeVar("Item")
Languages = tuple[str, str]

_FORMAT_OF_SUFFIX = {".tsv": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl"}
_SURROGATE = re.compile(r"[\ud800-\udfff]")


@dataclass(frozen=True)
class InputLine:
    source: str
    terms: tuple[Term, ...]
    number: int
    draft: str = ""
    second_draft: str | None = None


def line_format(path: StrPath) -> str:
    return _FORMAT_OF_SUFFIX.get(Path(str(path).lower().removesuffix(".gz")).suffix, "text")


def parse_records(
    lines: Iterable[str], format_name: str, name: StrPath, languages: tuple[str, str]
) -> Iterator[InputLine]:
    """An empty line is an empty record, except in JSON Lines, where it is none."""
    for number, line in enumerate(lines, 1):
        try:
            if format_name == "text":
                yield InputLine(line, (), number)
            elif format_name == "tsv":
                source, *cells = split_tabs(line)
                yield InputLine(
                    source, parse_terms([cell for cell in cells if cell.strip()]), number
                )
            elif line.strip():
                fields = _json_object(line)
                terms = parse_terms(_term_field(fields))
                yield InputLine(
                    _source_field(fields, *map(base_language, languages)), terms, number
                )
        except InputError as error:
            raise InputError(error.cause, name, number) from error


def read_drafts(path: StrPath) -> Iterator[str]:
    """Read plain lines, or the `translation` of each JSON Lines record."""
    if line_format(path) != "jsonl":
        return read_lines(path)
    return _json_lines(path, lambda fields, _: _text_field(fields, "translation"))


def read_translations(
    path: StrPath, languages: Languages = ("", ""), has_glossary: bool = False
) -> Iterator[Unit]:
    """Read JSON Lines with `source`, `translation` and any terms, or TSV with the first two.

    With `has_glossary`, the terms that `translate` took from a glossary are left out.
    """
    if line_format(path) == "jsonl":
        yield from _json_lines(path, partial(_json_unit, languages, has_glossary))
        return
    for number, line in enumerate(read_lines(path), 1):
        source, *rest = split_tabs(line)
        if line.strip() and (not rest or any(cell.strip() for cell in rest[1:])):
            raise InputError("expected a source, a tab and a translation", path, number)
        yield Unit(source, rest[0] if rest else "", number)


def _json_unit(
    languages: Languages, has_glossary: bool, fields: dict[str, Any], number: int
) -> Unit:
    terms = _term_field(fields)
    if has_glossary and isinstance(terms, list):
        terms = [t for t in terms if not (isinstance(t, dict) and t.get("glossary") is True)]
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
        terms=parse_terms(terms),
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


def _term_field(fields: dict[str, Any]) -> Any:
    for key in ("terms", "proper"):
        if key in fields:
            return fields[key]
    # Passing over these would drop terms without a word.
    for key in ("term", "terminology", "constraints", "glossary"):
        if key in fields:
            raise InputError(f'terms go under "terms", not "{key}"')
    return None
