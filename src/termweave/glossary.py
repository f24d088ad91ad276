"""A glossary, and finding a sentence's terms in it."""

import logging
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from termweave.allocator import collector_paused
from termweave.errors import InputError
from termweave.files import StrPath
from termweave.formats.concepts import Concept
from termweave.formats.glossaries import read_concepts
from termweave.limits import MAX_GLOSSARY_ENTRIES, MAX_TERM_CHARACTERS, MAX_TERMS_PER_RECORD
from termweave.morphology.base import WordClass
from termweave.syntax.prose import readable
from termweave.terms import wording
from termweave.terms.lookup import PhraseIndex, class_of, find_mentions, lookup_key
from termweave.terms.term import Term, checked_wording

logger = logging.getLogger(__name__)


@dataclass(eq=False, slots=True)
class Entry:
    """All that a glossary says of one source term. `targets` is empty if it only forbids."""

    source: str
    targets: tuple[str, ...] = ()
    forbidden: tuple[str, ...] = ()
    untranslated: bool = False
    exact: bool = False

    def merged(self, other: "Entry") -> "Entry":
        targets = tuple(dict.fromkeys(self.targets + other.targets))
        forbidden = tuple(dict.fromkeys(self.forbidden + other.forbidden))
        _check_count(targets + forbidden)
        flags = self.untranslated or other.untranslated, self.exact or other.exact
        return Entry(self.source, targets, forbidden, *flags)

    def term(self, mention: str) -> Term:
        """Return the entry as a term of a source that spells it `mention`."""
        as_written = (" ".join(mention.split()),) if self.untranslated else ()
        targets = (target for target in self.targets + as_written if target not in self.forbidden)
        return Term(targets, self.source, self.forbidden, self.exact or self.untranslated)


class Glossary:
    """Source terms and their translations.

    >>> glossary = Glossary.load("glossary.csv", "en", "ja")
    >>> translator.translate(sources, glossary=glossary)
    """

    def __init__(
        self, concepts: Iterable[Concept], source_lang: str, target_lang: str | None = None
    ) -> None:
        self.source_lang, self.target_lang = source_lang, target_lang or ""
        self.skipped_function_words: list[str] = []
        self.skipped_without_target: list[str] = []
        self._function_words = wording.function_words(source_lang)
        self._entries: dict[str, Entry] = {}
        for count, concept in enumerate(concepts, 1):
            if count > MAX_GLOSSARY_ENTRIES:
                raise InputError(f"more than {MAX_GLOSSARY_ENTRIES:,} entries", line=concept.line)
            self.target_lang = self.target_lang or concept.target_lang
            try:
                self._add(concept)
            except InputError as error:
                raise InputError(error.cause, line=concept.line) from error
        self._index = PhraseIndex(self._entries, source_lang)

    @classmethod
    def load(cls, path: StrPath, source_lang: str, target_lang: str | None) -> "Glossary":
        """Read CSV, TSV, xlsx or TBX. None as `target_lang` means the file's other language."""
        try:
            with collector_paused():
                glossary = cls(
                    read_concepts(path, source_lang, target_lang), source_lang, target_lang
                )
        except InputError as error:
            raise InputError(error.cause, path, error.line) from error
        except OSError as error:
            raise InputError(error.strerror or str(error), path) from error
        _report(path, glossary.skipped_function_words, "a lone function word")
        _report(path, glossary.skipped_without_target, "no translation")
        if not glossary:
            raise InputError("the glossary has no usable entry", path)
        return glossary

    def __len__(self) -> int:
        return len(self._entries)

    def terms(self, source: str, given: Sequence[Term] = (), inflected: bool = True) -> list[Term]:
        """Return the `given` terms, then a term for each entry that `source` mentions.

        Where a given term translates the same words of the source, it outranks the entry.
        Without `inflected`, the only other form of an entry that is found is an English plural.
        """
        source = unicodedata.normalize("NFC", readable(source, self.source_lang)[0])
        mentions = find_mentions(given, source, self.source_lang, self.target_lang)
        taken = [span for own in mentions for span in own]
        found: dict[str, Term] = {}
        for (start, end), key in self._index.find(source, self._word_class if inflected else None):
            if key not in found and not any(start < span[1] and span[0] < end for span in taken):
                found[key] = self._entries[key].term(source[start:end])
        return [*given, *found.values()]

    def _word_class(self, key: str) -> WordClass:
        entry = self._entries[key]
        if entry.untranslated:
            return "name"
        return class_of(entry.targets or entry.forbidden, self.target_lang)

    def _add(self, concept: Concept) -> None:
        targets, forbidden = _tidied(concept.targets), _tidied(concept.forbidden)
        _check_count(targets + forbidden)
        for source in _tidied(concept.sources):
            key = lookup_key(source)
            if key.lower() in self._function_words and not (key.isupper() and len(key) > 1):
                self.skipped_function_words.append(source)
            elif not (targets or forbidden or concept.untranslated):
                self.skipped_without_target.append(source)
            else:
                own = (source, *targets) if concept.untranslated else targets
                entry = Entry(source, own, forbidden, concept.untranslated, concept.exact)
                self._entries[key] = (
                    self._entries[key].merged(entry) if key in self._entries else entry
                )


def _check_count(wordings: Sequence[str]) -> None:
    if len(wordings) > MAX_TERMS_PER_RECORD:
        raise InputError(f"one term has more than {MAX_TERMS_PER_RECORD} translations")


def _tidied(wordings: list[str]) -> tuple[str, ...]:
    tidy = tuple(map(wording.tidy, wordings))
    for text in tidy:
        # The full check of every entry would double the time to load.
        if not (0 < len(text) <= MAX_TERM_CHARACTERS and text.isprintable()):
            checked_wording(text)
    return tidy


def _report(path: StrPath, skipped: list[str], reason: str) -> None:
    if skipped:
        entries = "entry" if len(skipped) == 1 else "entries"
        examples = ", ".join(list(dict.fromkeys(skipped))[:5])
        logger.warning(f"{path}: skipped {len(skipped):,} {entries} with {reason} ({examples})")
