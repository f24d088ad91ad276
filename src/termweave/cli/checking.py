"""Checking files of translations, and printing their faults."""

import argparse
import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from termweave.cli import EXIT_ERROR, EXIT_FAULTS, print_error
from termweave.cli.streams import open_output
from termweave.errors import InputError
from termweave.files import suffix_of
from termweave.formats.catalogues import catalogue_reader, document_reader
from termweave.formats.document_pairs import DocumentPair
from termweave.formats.language_names import language_in_path
from termweave.formats.records import line_format, read_translations
from termweave.formats.tmx import read_tmx
from termweave.formats.units import Unit
from termweave.glossary import Glossary
from termweave.progress import Progress
from termweave.terms.violations import Checker
from termweave.text.languages import base_language

logger = logging.getLogger(__name__)
EXCERPT = 120  # characters of a translation that are shown beside its fault


class Fault(NamedTuple):
    file: str
    line: int
    kind: str
    message: str
    source: str
    translation: str
    span: tuple[int, int] | None = None  # of the offending text in the translation

    def as_line(self) -> str:
        text = (self.translation.strip() and self.translation) or self.source
        start = max(0, min((self.span or (0, 0))[0] - EXCERPT // 2, len(text) - EXCERPT))
        excerpt = (
            "…" * bool(start) + text[start : start + EXCERPT] + "…" * (start + EXCERPT < len(text))
        )
        line = f"{self.file}:{self.line}: {self.message}" + f': "{excerpt}"' * bool(excerpt)
        # A file must not send control codes to the terminal, nor make one fault two lines.
        return "".join(c if c.isprintable() or c in "\u3000\xa0" else ascii(c)[1:-1] for c in line)


def check_files(args: argparse.Namespace) -> int:
    """Check every file, also after one that cannot be read, and return the exit status."""
    checker, status, listed = FileChecker(args), 0, []
    with open_output(None) as output:
        for path in args.files:
            try:
                for fault in checker.faults(path):
                    status = max(status, EXIT_FAULTS)
                    if args.format == "json":
                        listed.append(fault._asdict())
                    else:
                        output.write(f"{fault.as_line()}\n".encode(errors="surrogateescape"))
            except (InputError, FileNotFoundError, IsADirectoryError, PermissionError) as error:
                print_error(error)
                status = EXIT_ERROR
        if args.format == "json":
            output.write(
                f"{json.dumps(listed, ensure_ascii=False, indent=2)}\n".encode(errors="replace")
            )
    return status


class FileChecker:
    def __init__(self, args: argparse.Namespace) -> None:
        self._args, self._load_glossary, self._checker = args, cache(Glossary.load), cache(Checker)

    def faults(self, path: str) -> Iterator[Fault]:
        counts: Counter[str] = Counter()
        with Progress("checking", unit="translations") as progress:
            units, problems = self._read(path)
            yield from (Fault(path, line, "entry", cause, "", "") for line, cause in problems)
            for unit in units:
                yield from self._unit_faults(path, unit, counts)
                progress.advance()
        logger.info(
            f"{path}: {counts['faulty']:,} of {counts['checked']:,} translations have faults "
            f"({counts['terms']:,} terms checked, {counts['untranslated']:,} texts untranslated)"
        )
        if counts["without language"]:
            logger.warning(f"{path}: give --target-lang, so that inflected forms of terms count")

    def _unit_faults(self, path: str, unit: Unit, counts: Counter[str]) -> list[Fault]:
        args, texts = self._args, (unit.source, unit.target)
        source_lang, target_lang = self._languages(path, unit)
        glossary = args.glossary and self._load_glossary(args.glossary, source_lang, target_lang)
        if not unit.target.strip():
            counts["untranslated"] += bool(unit.source.strip())
            is_fault = args.fail_on_untranslated and bool(unit.source.strip())
            return [Fault(path, unit.line, "untranslated", "not translated", *texts)] * is_fault
        terms = (
            glossary.terms(unit.source, unit.terms, args.match == "inflected")
            if glossary
            else unit.terms
        )
        target_lang = target_lang or (glossary.target_lang if glossary else "")
        checker = self._checker(source_lang, target_lang, args.match)
        violations = checker.violations(*texts, unit.with_exceptions(terms), unit.syntax)
        counts.update(checked=1, terms=len(terms), faulty=bool(violations))
        may_inflect = any(own.term and checker.matcher.inflects(own.term) for own in violations)
        counts["without language"] += may_inflect and not target_lang
        shown = unit.described(unit.source), unit.described(unit.target)
        distinct = {own.message: own for own in reversed(violations)}
        return [
            Fault(
                path,
                unit.line,
                v.kind,
                unit.described(v.message),
                *shown,
                None if unit.markup else v.span,
            )
            for v in violations
            if distinct[v.message] is v
        ]

    def _languages(self, path: str, unit: Unit) -> tuple[str, str | None]:
        source_lang = self._args.source_lang or unit.source_lang or "en"
        target_lang = self._args.target_lang or unit.target_lang
        if self._args.glossary and base_language(source_lang) == base_language(target_lang or ""):
            cause = f"both languages are {source_lang}; give --source-lang or --target-lang"
            raise InputError(cause, path)
        return source_lang, target_lang

    def _read(self, path: str) -> tuple[Iterable[Unit], Sequence[tuple[int, str]]]:
        """Return a file's units, and the faults that lie in none of them."""
        args = self._args
        source_lang, target_lang = args.source_lang or "en", args.target_lang
        if reader := catalogue_reader(path):
            catalogue = reader(path, target_lang)
            return catalogue.units, catalogue.problems
        if document_reader(path):
            return self._document_units(path), ()
        if line_format(path) != "text":
            languages = source_lang, target_lang or ""
            return read_translations(path, languages, bool(args.glossary)), ()
        if suffix_of(path) != ".tmx":
            cause = "needs sources beside their translations: .po, .xlf, .tmx, .tsv or .jsonl"
            raise InputError(cause, path)
        if not target_lang:
            raise InputError("give --target-lang to choose among a memory's languages", path)
        return read_tmx(path, source_lang, target_lang), ()

    def _document_units(self, path: str) -> list[Unit]:
        source, read = self._args.source, document_reader(path)
        if not (source and read):
            raise InputError("this file holds one language; give its original as --source", path)
        if Path(source).is_dir():
            source = str(Path(source, Path(path).name))
        if document_reader(source) is not read:
            raise InputError(f"the source must have the format of {path}", source)
        if Path(source).samefile(path):  # as in `check locales/*.json --source locales/en.json`
            return []
        original, translation = read(source), read(path)
        if self._args.target_lang or translation.language == original.language:
            translation.language = self._args.target_lang
        return DocumentPair(original, translation, language_in_path(path), True).units
