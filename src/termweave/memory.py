"""A translation memory: approved translations, reused as they are or adapted."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import regex
from rapidfuzz import fuzz, process

from termweave.allocator import collector_paused
from termweave.errors import InputError
from termweave.files import StrPath, suffix_of
from termweave.formats.corpora import read_table
from termweave.formats.memories import MEMORY_SUFFIXES, Entry, read_entries
from termweave.limits import MAX_MEMORY_ENTRIES
from termweave.syntax.icu import plural_categories
from termweave.text.placeholders import PLACEHOLDER_SIGNS, find_placeholders

LEAST_SIMILARITY, CLOSE_MATCHES = 70, 3
_NUMBER = regex.compile(r"(?<![A-Za-z\d])\d+(?:[.,:/-]\d+)*")
_HOLE = "\ufffc"


class Example(NamedTuple):
    source: str
    target: str


class Match(NamedTuple):
    text: str
    is_exact: bool


class Memory:
    """Of several translations of a source, one with the same context wins, and else the last.

    >>> memory = Memory.load(["approved.tmx"], "en", "de")
    >>> translator.translate(sources, tm=memory)
    """

    def __init__(self, entries: Iterable[Entry], source_lang: str, target_lang: str) -> None:
        self.source_lang, self.target_lang = source_lang, target_lang
        self._targets: dict[str, str] = {}
        self._in_context: dict[tuple[str, str], str] = {}
        for source, target, context in entries:
            self._targets[key := _key(source)] = target.strip()
            if context:
                self._in_context[key, context.partition("\n")[0]] = target.strip()
            if len(self._targets) > MAX_MEMORY_ENTRIES:
                raise InputError(f"the memory has more than {MAX_MEMORY_ENTRIES:,} entries")

    @classmethod
    def load(
        cls, paths: StrPath | Iterable[StrPath], source_lang: str, target_lang: str
    ) -> "Memory":
        """Read TMX, PO, XLIFF or tables. Where they disagree, the first file wins."""
        files = (
            list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
        )
        entries = (own for path in reversed(files) for own in _read(path, source_lang, target_lang))
        with collector_paused():
            return cls(entries, source_lang, target_lang)

    def __len__(self) -> int:
        return len(self._targets)

    @property
    def has_contexts(self) -> bool:
        return bool(self._in_context)

    def match(self, source: str, context: str = "") -> Match | None:
        """Find the same source, or one that differs only in its numbers and placeholders.

        The first line of `context` is compared with an entry's.
        """
        if not (key := _key(source)):
            return None
        before, _, after = source.partition(source.strip())
        exact = self._in_context.get((key, context.partition("\n")[0])) or self._targets.get(key)
        text = exact or self._adapted(key)
        return Match(before + text + after, bool(exact)) if text else None

    def close_matches(self, source: str) -> tuple[Example, ...]:
        """List the most similar entries, the best last."""
        options = {"limit": CLOSE_MATCHES, "score_cutoff": LEAST_SIMILARITY}
        found = process.extract(_key(source), self._sources, scorer=fuzz.ratio, **options)  # type: ignore[call-overload]
        return tuple(Example(own, self._targets[own]) for own, _, _ in reversed(found))

    @cached_property
    def _sources(self) -> list[str]:
        return list(self._targets)

    @cached_property
    def _by_pattern(self) -> dict[str, list[str]]:
        patterns: dict[str, list[str]] = {}
        with collector_paused():
            for source in self._targets:
                if _HOLE in (pattern := _split(source)[0]):
                    patterns.setdefault(pattern, []).append(source)
        return patterns

    def _adapted(self, source: str) -> str | None:
        pattern, values = _split(source)
        others = self._by_pattern.get(pattern, ()) if values else ()
        texts = (self._with_values(other, values) for other in others[-100:][::-1])
        return next(filter(None, texts), None)

    def _with_values(self, other: str, values: list[str]) -> str | None:
        """Each value that changes must stand in the target as written, and keep its plural form."""
        old, (pattern, written) = _split(other)[1], _split(self._targets[other])
        new = dict(zip(old, values, strict=False))
        if len(old) != len(values) or [new[own] for own in old] != values:
            return None
        counts, wanted = Counter(written), Counter(old)
        if any(
            counts[a] != wanted[a] or self._form(a) != self._form(b)
            for a, b in new.items()
            if a != b
        ):
            return None
        fills = (new.get(own, own) for own in written)
        return regex.sub(_HOLE, lambda _: next(fills, _HOLE), pattern)

    def _form(self, value: str) -> str:
        if not value.isdecimal():
            return "fraction or date" if value[0].isdecimal() else "other"
        number = int(value) if len(value) < 3 else 100 + int(value[-2:])
        categories = plural_categories(self.target_lang, False).items()
        return next(name for name, numbers in categories if number in numbers)


def _key(source: str) -> str:
    return unicodedata.normalize("NFC", source.strip())


def _split(text: str) -> tuple[str, list[str]]:
    """Return the text with a hole for each number and placeholder, and those. Tags stay."""
    if not any(map(text.__contains__, PLACEHOLDER_SIGNS)):
        return _NUMBER.sub(_HOLE, text), _NUMBER.findall(text)
    pattern, values, done = "", [], 0
    for own in find_placeholders(text):
        prose, done = text[done : own.start], own.end
        pattern += _NUMBER.sub(_HOLE, prose) + (own.text if own.tag else _HOLE)
        values += [*_NUMBER.findall(prose), *[own.text] * (not own.tag)]
    return pattern + _NUMBER.sub(_HOLE, text[done:]), values + _NUMBER.findall(text[done:])


def _read(path: StrPath, source_lang: str, target_lang: str) -> Iterator[Entry]:
    if suffix_of(path) in MEMORY_SUFFIXES:
        return read_entries(path, source_lang, target_lang)
    rows = read_table(path, (source_lang, target_lang))
    return ((source, target, "") for source, target, _ in rows if target.strip())
