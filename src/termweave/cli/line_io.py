"""Translating input that has a record a line, as a stream."""

import argparse
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import TypeVar

from termweave.cli import streams
from termweave.cli.batches import BatchTranslator
from termweave.cli.inputs import Job
from termweave.errors import InputError
from termweave.formats.records import InputLine, line_format, parse_records, read_drafts
from termweave.formats.tables import as_cell
from termweave.formats.term_lists import stream_term_list, wrong_length
from termweave.progress import Progress
from termweave.records import TermSpan, Translation
from termweave.terms.term import Term

Item = TypeVar("Item")

_LINE_BREAK = re.compile(r"\r\n|[\r\n]")
_OPENINGS = {
    "a PO file": re.compile(r'msg(?:id|ctxt) +"|#[:,] [\w./-]+(?::\d|-format)'),
    "XML or HTML": re.compile(r"\s*<(?:\?xml|!doctype|html|xliff|resources)\b", re.IGNORECASE),
    "JSON": re.compile(r'\s*(?:\{\s*$|\[?\{\s*"[^"]*"\s*:)'),
    "subtitles": re.compile(r"WEBVTT"),
}
# JSON allows these in a string, but some readers end a line at them.
_JSON_ESCAPES = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def translate_lines(batches: BatchTranslator, job: Job, args: argparse.Namespace) -> None:
    languages = batches.translator.source_lang, batches.translator.target_lang
    total = None
    files = filter(None, (job.input, args.terms, job.draft, args.second_draft))
    if all(map(streams.is_rereadable, files)):
        # A first pass costs little, and finds a bad last line before the first is translated.
        total = sum(1 for _ in _records(job, args, languages))
    split = streams.live_chunks if total is None else streams.chunks
    writers: dict[str, Callable[[InputLine, Translation], str]] = {
        "jsonl": partial(_json_line, languages, bool(args.n_best)),
        "tsv": _cell_line,
        "text": _text_line,
    }
    as_line = writers["jsonl" if args.n_best else line_format(job.output or "")]
    is_typed = job.input == streams.STANDARD_STREAM and sys.stdin.isatty()
    shown = nullcontext() if is_typed else Progress("translating", total, "records")
    with streams.open_output(job.output) as output, shown as progress:
        for results in batches.run(split(_records(job, args, languages)), progress):
            output.write("".join(f"{as_line(*result)}\n" for result in results).encode())
            output.flush()


def _refusing_markup(lines: Iterable[str], name: str) -> Iterator[str]:
    """Refuse a structured file whose name does not tell, before any of it is translated."""
    is_start = True
    for number, line in enumerate(lines, 1):
        found = (own for own, pattern in _OPENINGS.items() if is_start and pattern.match(line))
        if kind := next(found, None):
            cause = f"this looks like {kind}: give it as a file with its usual suffix"
            raise InputError(f"{cause}, or insist with --format text", name, number)
        is_start = is_start and (not line.strip() or line.startswith("#"))
        yield line


def _records(job: Job, args: argparse.Namespace, languages: tuple[str, str]) -> Iterator[InputLine]:
    name, lines = streams.display_name(job.input), streams.input_lines(job.input)
    if job.format == "text" and not args.format:
        lines = _refusing_markup(lines, name)
    records = parse_records(lines, job.format, name, languages)
    if args.terms:
        blocks = _paired(records, stream_term_list(args.terms), args.terms, wrong_length)
        records = (replace(r, terms=(*r.terms, *map(Term, block))) for r, block in blocks)
    if job.draft:
        drafts = _paired(records, read_drafts(job.draft), job.draft, _wrong_draft_count)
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


def _cell_line(record: InputLine, translation: Translation) -> str:
    return as_cell(_text_line(record, translation))


def _json_line(
    languages: tuple[str, str], has_alternatives: bool, record: InputLine, translation: Translation
) -> str:
    terms = zip(translation.terms, translation.required, strict=True)
    fields: dict[str, object] = {
        "source": record.source,
        "translation": translation.text,
        "terms": [_term_fields(found, term, record) for found, term in terms],
        "stage": translation.stage,
        "source_lang": languages[0],
        "target_lang": languages[1],
    }
    if has_alternatives:
        fields["alternatives"] = [own._asdict() for own in translation.alternatives]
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
