"""Finding the source sides of terms in a source text."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

import regex

from termweave.terms import wording
from termweave.terms.matching import Span, is_joined
from termweave.terms.term import Term
from termweave.text.languages import WORD_CHARACTER, base_language
from termweave.text.placeholders import find_placeholders

_CACHED_WORDS = 50_000
# A word with the whitespace before it. user_name and don't are one word each.
_TOKEN = regex.compile(
    rf"\s*+(?:{WORD_CHARACTER}++(?:_++{WORD_CHARACTER}++|'t\b)*+|\S\p{{M}}*+)", regex.V1
)
# The same for ASCII text, several times faster.
_ASCII_TOKEN = re.compile(r"\s*+(?:[A-Za-z0-9]++(?:_++[A-Za-z0-9]++|'t\b)*+|\S)")


def lookup_key(phrase: str) -> str:
    """Return the form under which a phrase is indexed: lower case, unless it is an acronym."""
    form = wording.lookup_form(phrase)
    return form if wording.is_acronym(form) else form.casefold()


class PhraseIndex:
    """Finds a set of phrases in text: from left to right, the longest that starts at each word."""

    def __init__(self, keys: Iterable[str], language: str) -> None:
        """`keys` are the phrases, as `lookup_key` gives them."""
        self._keys = {key: key for key in keys}  # from each form to its phrase
        if base_language(language) == "en":
            self._add_plurals()
        self._sorted = sorted(map(str.casefold, self._keys))
        self._split: Callable[[str], list[str]] = _split_words
        if base_language(language) == "ja":
            from termweave.text.words import WordSplitter  # loads MeCab

            self._split = WordSplitter(language).split

    def find(self, text: str) -> Iterator[tuple[Span, str]]:
        """Yield the span and the key of each phrase in `text`. Placeholders are not searched."""
        text = wording.plain(_without_placeholders(text))
        words = self._split(text)
        ends = list(accumulate(map(len, words)))
        forms = list(map(_folded, words))
        taken = 0
        for first, word in enumerate(words):
            start = ends[first] - len(word.lstrip())
            for last, run in reversed(self._runs(forms, first)) if start >= taken else ():
                end = ends[last]
                key = self._keys.get(text[start:end]) or self._keys.get(run)
                if key and not (is_joined(text, start) or is_joined(text, end)):
                    yield (start, end), key
                    taken = end
                    break

    def _runs(self, forms: list[str], first: int) -> list[tuple[int, str]]:
        """List ever longer runs of words from `first`, for as long as a phrase begins that way."""
        runs, run = [], ""
        for last in range(first, len(forms)):
            run = (run + forms[last]).lstrip()
            index = bisect_left(self._sorted, run)
            if index == len(self._sorted) or not self._sorted[index].startswith(run):
                break
            runs.append((last, run))
        return runs

    def _add_plurals(self) -> None:
        """A phrase of its own, such as "settings", outranks the plural of another."""
        for key in list(self._keys):
            is_acronym = len(key) > 1 and key.isupper()
            for plural in [f"{key}s"] if is_acronym else wording.english_plurals(key):
                self._keys.setdefault(plural, key)


def find_mentions(terms: Sequence[Term], source: str, language: str) -> list[list[Span]]:
    """For each term, list the places where `source` has its source side."""
    keys = [term.source and lookup_key(term.source) for term in terms]
    if not any(keys):
        return [[] for _ in terms]
    found = _find(tuple(filter(None, keys)), source, language)
    return [[span for span, own in found if own == key] for key in keys]


@lru_cache(4096)
def _find(keys: tuple[str, ...], source: str, language: str) -> list[tuple[Span, str]]:
    return list(PhraseIndex(keys, language).find(source))


def _split_words(text: str) -> list[str]:
    text = text.rstrip()  # or the search for a word would start again at each trailing space
    return _ASCII_TOKEN.findall(text) if text.isascii() else _TOKEN.findall(text)


@lru_cache(_CACHED_WORDS)
def _folded(word: str) -> str:
    word = unicodedata.normalize("NFC", word)
    return (" " + word.lstrip() if word[0].isspace() else word).casefold()


def _without_placeholders(text: str) -> str:
    """Blank out placeholders, so that the `file` in `{file}` is no term."""
    pieces, done = [], 0
    for placeholder in find_placeholders(text):
        pieces += [text[done : placeholder.start], "\ufffc" * len(placeholder.text)]
        done = placeholder.end
    return "".join(pieces) + text[done:]
