"""`termweave check`: list the translations that miss a term or break a placeholder."""

import argparse
import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from termweave.cli.options import GLOSSARY_HELP, MATCH_RULES
from termweave.errors import InputError
from termweave.formats.units import Unit

logger = logging.getLogger(__name__)
EXIT_FAULTS = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="PO, XLIFF, TMX, TSV or JSON Lines")
    parser.add_argument("--glossary", metavar="FILE", help=GLOSSARY_HELP)
    parser.add_argument(
        "--match", choices=MATCH_RULES, default="word", help="when a term counts (default: word)"
    )
    parser.add_argument("--source-lang", metavar="L", help="if the file omits it (default: en)")
    parser.add_argument("--target-lang", metavar="L", help="if the file omits it")


def run(args: argparse.Namespace) -> int:
    from termweave.cli.streams import open_output
    from termweave.progress import Progress

    counts: Counter[str] = Counter()
    with open_output(None) as output, Progress("checking", unit="translations") as progress:
        for unit, faults in _judged(_read_units(args), args, counts):
            output.write("".join(f"{args.file}:{unit.line}: {f}\n" for f in faults).encode())
            counts.update(checked=1, faulty=bool(faults))
            progress.advance()
    logger.info(
        f"{args.file}: {counts['faulty']:,} of {counts['checked']:,} translations have faults "
        f"({counts['terms']:,} terms checked, {counts['untranslated']:,} texts untranslated)"
    )
    return EXIT_FAULTS if counts["faulty"] else 0


def _judged(
    units: Iterable[Unit], args: argparse.Namespace, counts: Counter[str]
) -> Iterator[tuple[Unit, list[str]]]:
    from termweave.glossary import Glossary
    from termweave.terms.violations import Checker

    load_glossary = cache(Glossary.load)
    for unit in units:
        source_lang, target_lang = _languages(unit, args)
        glossary = args.glossary and load_glossary(args.glossary, source_lang, target_lang)
        if not unit.target.strip():
            counts["untranslated"] += bool(unit.source.strip())
            continue
        terms = glossary.terms(unit.source, unit.terms) if glossary else unit.terms
        counts["terms"] += len(terms)
        checker = Checker(source_lang, target_lang or "", args.match, not unit.is_icu_choice)
        violations = checker.violations(unit.source, unit.target, terms)
        yield unit, list(dict.fromkeys(violation.message for violation in violations))


def _languages(unit: Unit, args: argparse.Namespace) -> tuple[str, str | None]:
    from termweave.text.languages import base_language

    source_lang = args.source_lang or unit.source_lang or "en"
    target_lang = args.target_lang or unit.target_lang
    if args.glossary and base_language(source_lang) == base_language(target_lang or ""):
        cause = f"both languages are {source_lang}; give --source-lang or --target-lang"
        raise InputError(cause, args.file)
    return source_lang, target_lang


def _read_units(args: argparse.Namespace) -> Iterable[Unit]:
    from termweave.formats.catalogues import catalogue_reader
    from termweave.formats.records import line_format, read_translations
    from termweave.formats.tmx import read_tmx

    if reader := catalogue_reader(args.file):
        return reader(args.file, args.target_lang).units
    if line_format(args.file) != "text":
        return read_translations(args.file, bool(args.glossary))
    if Path(args.file).suffix.lower() != ".tmx":
        cause = "needs sources beside their translations: .po, .xlf, .tmx, .tsv or .jsonl"
        raise InputError(cause, args.file)
    if not args.target_lang:
        raise InputError("give --target-lang to choose among a memory's languages", args.file)
    return read_tmx(args.file, args.source_lang or "en", args.target_lang)
