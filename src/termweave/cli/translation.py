"""What `translate` and `post-edit` share: check the arguments, load the model, pick the format."""

import argparse
from pathlib import Path

from termweave.allocator import reuse_freed_memory
from termweave.cli.batches import BatchTranslator
from termweave.cli.catalogue_io import translate_catalogue
from termweave.cli.line_io import translate_lines
from termweave.cli.streams import STANDARD_STREAM, check_output
from termweave.errors import InputError, TermweaveError
from termweave.formats.catalogues import catalogue_reader
from termweave.glossary import Glossary

# Read as plain text, their markup would be translated.
_OTHER_FORMATS = (".csv", ".xlsx", ".tmx", ".tbx", ".mo", ".xml")


def translate_input(args: argparse.Namespace, from_drafts: bool) -> int:
    """Translate or post-edit the input, and return the exit status."""
    reader = None if args.format else catalogue_reader(args.input)
    if reader:
        _check_catalogue_arguments(args)
    else:
        _check_line_arguments(args, from_drafts)
    inputs = [args.input, args.terms, args.glossary, args.draft, args.second_draft]
    for path in inputs:
        if path not in (None, STANDARD_STREAM):
            Path(path).stat()  # a missing file is reported before the wait for the model
    check_output(args.output, [*inputs, *map(str, Path(args.model).glob("*.*"))])

    batches = _load(args, from_drafts)
    if reader:
        translate_catalogue(batches, reader(args.input, batches.translator.target_lang), args)
    else:
        translate_lines(batches, args)
    return batches.finish()


def _check_catalogue_arguments(args: argparse.Namespace) -> None:
    if args.terms:
        raise InputError("a catalogue takes its terms from --glossary, not --terms", args.input)
    if args.second_draft:
        raise InputError("a catalogue cannot be paired with --second-draft", args.input)
    if args.draft:
        raise InputError("a catalogue's own targets are the drafts; leave out --draft", args.input)
    names_a_format = args.output and Path(args.output).suffix
    if names_a_format and catalogue_reader(args.output) is not catalogue_reader(args.input):
        raise InputError(f"the output must have the format of {args.input}", args.output)


def _check_line_arguments(args: argparse.Namespace, from_drafts: bool) -> None:
    if not args.format and Path(args.input).suffix.lower() in _OTHER_FORMATS:
        raise InputError("translate takes text, .tsv, .jsonl, .po, .pot or .xlf", args.input)
    if args.output and catalogue_reader(args.output):
        raise InputError("only a catalogue can be written as a catalogue", args.output)
    if from_drafts and not args.draft:
        raise TermweaveError("post-edit needs --draft, unless the input is a catalogue")


def _load(args: argparse.Namespace, from_drafts: bool) -> BatchTranslator:
    from termweave.translator import Translator  # imports torch

    reuse_freed_memory()
    translator = Translator.load(
        args.model,
        source_lang=args.source_lang,
        target_lang=args.target_lang,
        repair=args.repair,
        match=args.match,
        beam=args.beam,
        device=args.device,
        int8=args.int8,
    )
    translator.check_drafts(from_drafts + bool(args.second_draft))
    languages = translator.source_lang, translator.target_lang
    glossary = Glossary.load(args.glossary, *languages) if args.glossary else None
    return BatchTranslator(translator, glossary, from_drafts, args.input)
