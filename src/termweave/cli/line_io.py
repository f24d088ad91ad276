"""Translating input that has a record a line, as a stream."""

import argparse
import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import TypeVar

from termweave.cli import streams
from termweave.cli.batches import BatchTranslator
from termweave.errors import InputError
from termweave.formats.records import InputLine, line_format, parse_records, read_drafts
from termweave.formats.term_lists import stream_term_list, wrong_length
from termweave.progress import Progress
from termweave.records import TermSpan, Translation
from termweave.terms.term import Term

Item = TypeVar("Item")

_LINE_BREAK = re.compile(r"\r\n|[\r\n]")
# JSON allows these in a string, but some readers end a line at them.
_JSON_ESCAPES = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def translate_lines(batches: BatchTranslator, args: argparse.Namespace) -> None:
    languages = batches.translator.source_lang, batches.translator.target_lang
    total = None
    files = filter(None, (args.input, args.terms, args.draft, args.second_draft))
    if all(map(streams.is_rereadable, files)):
        # A first pass costs little, and finds a bad last line before the first is translated.
        total = sum(1 for _ in _records(args, languages))
    split = streams.live_chunks if total is None else streams.chunks
    as_json = partial(_json_line, languages)
    as_line = as_json if line_format(args.output or "") == "jsonl" else _text_line
    is_typed = args.input == streams.STANDARD_STREAM and sys.stdin.isatty()
    shown = nullcontext() if is_typed else Progress("translating", total, "records")
    with streams.open_output(args.output) as output, shown as progress:
        for results in batches.run(split(_records(args, languages)), progress):
            output.write("".join(f"{as_line(*result)}\n" for result in results).encode())
            output.flush()


def _records(args: argparse.Namespace, languages: tuple[str, str]) -> Iterator[InputLine]:
    name = streams.display_name(args.input)
    format_name = args.format or line_format(args.input)
    records = parse_records(streams.input_lines(args.input), format_name, name, languages)
    if args.terms:
        blocks = _paired(records, stream_term_list(args.terms), args.terms, wrong_length)
        records = (replace(r, terms=(*r.terms, *map(Term, block))) for r, block in blocks)
    if args.draft:
        drafts = _paired(records, read_drafts(args.draft), args.draft, _wrong_draft_count)
        records = (replace(record, draft=draft) for record, draft in drafts)
    if path := args.second_draft:
        drafts = _paired(records, read_drafts(path), path, _wrong_draft_count)
        records = (replace(record, second_draft=draft) for record, draft in drafts)
    return records


def _paired(
    records: Iterator[InputLine],
    items: Iterator[Item],
    path: str,
    mismatch: Callable[[str, int, int], InputError],
) -> Iterator[tuple[InputLine, Item]]:
    count = 0
    for record in records:
        item = next(items, None)
        if item is None:
            raise mismatch(path, count, count + 1 + sum(1 for _ in records))
        count += 1
        yield record, item
    if extra := sum(1 for _ in items):
        raise mismatch(path, count + extra, count)


def _wrong_draft_count(path: str, drafts: int, records: int) -> InputError:
    return InputError(f"has {drafts:,} drafts, but there are {records:,} sources", path)


def _text_line(_record: InputLine, translation: Translation) -> str:
    return _LINE_BREAK.sub(" ", translation.text)


def _json_line(languages: tuple[str, str], record: InputLine, translation: Translation) -> str:
    terms = zip(translation.terms, translation.required, strict=True)
    fields = {
        "source": record.source,
        "translation": translation.text,
        "terms": [_term_fields(found, term, record) for found, term in terms],
        "stage": translation.stage,
        "source_lang": languages[0],
        "target_lang": languages[1],
    }
    return json.dumps(fields, ensure_ascii=False).translate(_JSON_ESCAPES)


def _term_fields(found: TermSpan, term: Term, record: InputLine) -> dict[str, object]:
    """Describe a term fully enough for `check` to ask the same of an edited translation."""
    extras = {
        "source": term.source,
        "targets": term.targets != (found.term,) and term.targets,
        "forbidden": term.forbidden,
        "exact": term.exact,
        "glossary": term not in record.terms,
    }
    return found._asdict() | {key: value for key, value in extras.items() if value}
