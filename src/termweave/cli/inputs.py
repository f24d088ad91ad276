"""Which format each input has, where its output goes, and the checks that need no model."""

import argparse
import os
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from termweave.cli.streams import STANDARD_STREAM, check_output
from termweave.errors import InputError, TermweaveError
from termweave.files import suffix_of
from termweave.formats.catalogues import catalogue_reader, document_reader
from termweave.formats.records import line_format

# Read as plain text, their keys, code or markup would be translated.
_OTHER_FORMATS = frozenset(
    """.csv .xlsx .xls .xlsm .ods .tmx .tbx .mo .yml .yaml .toml .ini .cfg .properties .srt .vtt
    .ass .sub .ts .tsx .js .jsx .vue .php .py .strings .stringsdict .xcstrings .plist .resx .resw
    .rc .ftl .json5 .jsonc .dtd .svg .rst .adoc .tex .mdx .ipynb .docx .doc .odt .pptx .rtf .pdf
    .epub .zip .bz2 .xz .mqxlz .sdlppx .mxliff .txlf .dita .idml""".split()  # noqa: SIM905
)


class Job(NamedTuple):
    """One input, with the files that go with it."""

    input: str
    output: str | None
    draft: str | None  # an existing translation
    format: str  # `catalogue`, `document`, or that of its lines


def plan_jobs(args: argparse.Namespace, from_drafts: bool) -> list[Job]:
    """Give each input its output, and refuse whatever would fail or lose data."""
    inputs, draft = args.inputs or [STANDARD_STREAM], args.draft
    if len(inputs) == 1 and not (args.output or "").endswith("/"):
        jobs = [Job(inputs[0], args.output, draft, _format_of(inputs[0], args.format))]
    else:
        jobs = _jobs_in_folders(inputs, args)
    read = [
        args.terms,
        args.glossary,
        args.prompt,
        *args.tm,
        args.second_draft,
        *(p for job in jobs for p in (job.input, job.draft)),
    ]
    for job in jobs:
        _check_arguments(job, args, from_drafts)
    for path in read:
        if path not in (None, STANDARD_STREAM):
            Path(path).stat()  # a missing file is reported before the wait for the model
    for job in jobs:
        check_output(job.output, [*read, *map(str, Path(args.model).glob("*.*"))])
    return jobs


def _jobs_in_folders(inputs: list[str], args: argparse.Namespace) -> list[Job]:
    """Each output lies in the output folder as its input does among the inputs."""
    if not args.output or args.output == STANDARD_STREAM or Path(args.output).is_file():
        raise TermweaveError("several inputs need a folder for their outputs: -o FOLDER")
    if args.terms or args.second_draft or STANDARD_STREAM in inputs:
        raise TermweaveError("--terms, --second-draft and standard input go with one input only")
    paths = [Path(path).absolute() for path in inputs]
    root = os.path.commonpath([os.path.normpath(path.parent) for path in paths])
    jobs = []
    for given, name in zip(inputs, (os.path.relpath(path, root) for path in paths), strict=True):
        draft = str(Path(args.draft, name)) if args.draft and not catalogue_reader(given) else None
        output = Path(args.output, name)
        output = output.with_suffix(".po") if output.suffix.lower() == ".pot" else output
        jobs.append(Job(given, str(output), draft, _format_of(given, args.format)))
    if clashes := [own for own, count in Counter(job.output for job in jobs).items() if count > 1]:
        raise InputError("two inputs would be written here", clashes[0])
    return jobs


def _format_of(path: str, stated: str | None) -> str:
    if stated:
        return stated
    if suffix_of(path) in _OTHER_FORMATS:
        cause = f"{suffix_of(path)} files are not read, since more than their text would change"
        raise InputError(f"{cause}; --format text translates every line as it is", path)
    return (
        "catalogue"
        if catalogue_reader(path)
        else "document"
        if document_reader(path)
        else line_format(path)
    )


def _check_arguments(job: Job, args: argparse.Namespace, from_drafts: bool) -> None:
    is_structured = job.format in ("catalogue", "document")
    if is_structured and args.terms:
        raise InputError(f"a {job.format} takes its terms from --glossary, not --terms", job.input)
    if is_structured and args.second_draft:
        raise InputError(f"a {job.format} cannot be paired with --second-draft", job.input)
    if args.n_best:
        _check_room_for_alternatives(job)
    if job.format == "catalogue" and job.draft:
        raise InputError("a catalogue holds its own translations; give no second file", job.input)
    if from_drafts and job.format != "catalogue" and not job.draft:
        raise TermweaveError("post-edit needs --draft, unless the input is a catalogue")
    if job.draft and not from_drafts and not is_structured:
        raise InputError("--existing goes with JSON, Android, Markdown or HTML files", job.input)
    if job.draft and not args.format:
        _check_like_input(job, job.draft, "existing translation")
    if job.output and not (args.format and suffix_of(job.output) == suffix_of(job.input)):
        _check_like_input(job, job.output, "output")


def _check_room_for_alternatives(job: Job) -> None:
    if job.format in ("catalogue", "document"):
        raise InputError(f"a {job.format} has no place for the alternatives of --n-best", job.input)
    if job.output and suffix_of(job.output) and line_format(job.output) != "jsonl":
        raise InputError(
            "--n-best writes JSON lines; give the output the suffix .jsonl", job.output
        )


def _check_like_input(job: Job, path: str, role: str) -> None:
    readers = [catalogue_reader(own) or document_reader(own) for own in (job.input, path)]
    if job.format in ("catalogue", "document"):
        if suffix_of(path) and readers[0] is not readers[1]:
            raise InputError(f"the {role} must have the format of {job.input}", path)
    elif readers[1] or suffix_of(path) in _OTHER_FORMATS:
        cause = f"the {role} for lines of text is text, .tsv or .jsonl, not {suffix_of(path)}"
        raise InputError(cause, path)
