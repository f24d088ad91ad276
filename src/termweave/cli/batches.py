"""One run of `translate` or `post-edit`: chunks of input lines in, translations out."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from termweave.cli import EXIT_FAULTS
from termweave.cli.streams import display_name
from termweave.errors import InputError, NoValidTranslation
from termweave.formats.records import InputLine
from termweave.glossary import Glossary
from termweave.memory import Memory
from termweave.progress import Progress
from termweave.records import Translation

if TYPE_CHECKING:
    from termweave.translator import Translator

logger = logging.getLogger(__name__)
MOST_REMEMBERED, LONGEST_REMEMBERED = 100_000, 1000  # records of one file; their characters


@dataclass
class BatchTranslator:
    translator: "Translator"
    glossary: Glossary | None
    memory: Memory | None
    from_drafts: bool
    path: str
    term_count: int = 0
    missed_count: int = 0
    failed_count: int = 0
    _earlier: dict[InputLine, Translation] = field(default_factory=dict)

    def run(
        self, chunks: Iterable[list[InputLine]], progress: Progress | None
    ) -> Iterator[list[tuple[InputLine, Translation]]]:
        for chunk in chunks:
            results = zip(chunk, self._consistently(chunk), strict=True)
            yield [(line, self._counted(line, result)) for line, result in results]
            if progress:
                progress.advance(len(chunk))

    def finish(self) -> int:
        """Report what is missing, and return the exit status."""
        if self.missed_count and self.translator.repair == "none":
            counts = f"{self.missed_count:,} of {self.term_count:,}"
            logger.warning(f"{counts} terms are missing (--repair none)")
        return EXIT_FAULTS if self.failed_count else 0

    def fail(self, cause: str, line: int) -> None:
        logger.error(InputError(cause, display_name(self.path), line))
        self.failed_count += 1

    def _consistently(self, chunk: list[InputLine]) -> list[Translation | InputError]:
        """Give a record that an earlier chunk had the translation that it got there."""
        lines = [replace(line, number=0) for line in chunk]
        new = [line for line in lines if line not in self._earlier]
        results = dict(zip(new, self._translate(new), strict=True))
        found = [results.get(line) or self._earlier[line] for line in lines]
        for line, result in results.items():
            if (
                isinstance(result, Translation)
                and len(line.source) <= LONGEST_REMEMBERED
                and len(self._earlier) < MOST_REMEMBERED
            ):
                self._earlier[line] = result
        return found

    def _translate(self, chunk: list[InputLine]) -> list[Translation | InputError]:
        sources, terms = [line.source for line in chunk], [line.terms for line in chunk]
        options: dict[str, Any] = {
            "glossary": self.glossary,
            "tm": self.memory,
            "return_errors": True,
        }
        options["formats"] = [line.syntax for line in chunk]
        options["contexts"] = [line.context for line in chunk]
        if not self.from_drafts:
            return self.translator.translate(sources, terms, **options)
        drafts = [line.draft for line in chunk]
        seconds = [line.second_draft for line in chunk if line.second_draft is not None] or None
        return self.translator.post_edit(sources, drafts, terms, seconds, **options)

    def _counted(self, line: InputLine, result: Translation | InputError) -> Translation:
        """Bad input ends the run. A record without a valid translation is named, and left as is."""
        if isinstance(result, NoValidTranslation):
            self.fail(result.cause, line.number)
            return Translation(line.draft, (), "failed", line.draft)
        if isinstance(result, InputError):
            raise InputError(result.cause, display_name(self.path), line.number)
        if result.violations:
            faults = "; ".join(dict.fromkeys(own.message for own in result.violations))
            self.fail(f"no sound edit was found, so it is left for review: {faults}", line.number)
        self.term_count += len(result.terms)
        self.missed_count += sum(term.span is None for term in result.terms)
        return result
