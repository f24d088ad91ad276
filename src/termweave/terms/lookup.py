"""Finding the source sides of terms in a source text."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice, takewhile

import regex

from termweave.morphology import morphology
from termweave.morphology.base import WordClass
from termweave.morphology.japanese import Japanese
from termweave.syntax.literals import is_inside_literal
from termweave.terms import wording
from termweave.terms.inflection import inflector
from termweave.terms.matching import Span, is_joined
from termweave.terms.term import Term
from termweave.text.languages import WORD_CHARACTER, base_language
from termweave.text.placeholders import without_placeholders

ClassOf = Callable[[str], WordClass]

_CACHED_WORDS = 50_000
SHORTEST_STEM, LONGEST_ENDING, MOST_NEARBY = 3, 4, 200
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
        self._language, self._is_english = language, base_language(language) == "en"
        if self._is_english:
            self._add_plurals()
        self._sorted = sorted(map(str.casefold, self._keys))
        self._runs_with = lru_cache(_CACHED_WORDS)(self._continuations)
        self._split: Callable[[str], list[str]] = _split_words
        if base_language(language) == "ja":
            from termweave.text.words import WordSplitter  # loads MeCab

            self._split = WordSplitter(language).split

    def find(self, text: str, word_class: ClassOf | None = None) -> Iterator[tuple[Span, str]]:
        """Yield the span and the key of each phrase in `text`, outside placeholders and code.

        With `word_class`, which tells that of a phrase's translation, inflected forms count too.
        """
        whole, text = text, wording.plain(without_placeholders(text))
        words = self._split(text)
        ends, taken = list(accumulate(map(len, words))), 0
        for first, word in enumerate(words):
            if not self._runs_with("", word, word_class is not None):
                continue
            start = ends[first] - len(word.lstrip())
            for last, run in (
                self._runs(words, first, word_class is not None) if start >= taken else ()
            ):
                end = ends[last]
                key = self._keys.get(text[start:end]) or self._keys.get(run)
                if not key or is_joined(text, start) or is_joined(text, end):
                    continue
                if is_inside_literal(whole, (start, end)):
                    continue
                is_inflected = run != "".join(map(_folded, words[first : last + 1])).lstrip()
                if not (word_class and self._is_english) or _suits(
                    word_class(key), is_inflected, text, (start, end)
                ):
                    yield (start, end), key
                    taken = end
                    break

    def _runs(self, words: list[str], first: int, inflected: bool) -> list[tuple[int, str]]:
        """List the runs of words from `first` that begin a phrase: the longest first."""
        found: list[tuple[int, str]] = []
        runs = [""]
        for last in range(first, len(words)):
            runs = [new for run in runs for new in self._runs_with(run, words[last], inflected)]
            if not runs:
                break
            found[:0] = [(last, run) for run in runs]
        return found

    def _continuations(self, run: str, word: str, inflected: bool) -> list[str]:
        """Add the word to a run, as it is or in a dictionary form, if a phrase goes on so."""
        folded = _folded(word)
        before = (run + " " * folded.startswith(" ")).lstrip()
        forms = [folded.lstrip()]
        if inflected and forms[0].isalpha():
            forms += self._dictionary_forms(before, word.strip(), forms[0])
        return [
            before + form for form in dict.fromkeys(forms) if any(self._starting(before + form))
        ]

    def _dictionary_forms(self, before: str, word: str, folded: str) -> list[str]:
        """List the words that follow `before` in some phrase, and of which `word` is a form."""
        words = morphology(self._language)
        if self._is_english:
            return wording.english_verb_lemmas(folded, words.lemma)
        if isinstance(words, Japanese):  # alone, MeCab would take the stem 消し for a noun
            stems = (folded[:-1], folded[:-2], folded)
            verbs = (stem + ending for stem in stems if stem for ending in "うくぐすつぬぶむるい")
            known = (verb for verb in verbs if before + verb in self._keys)
            return [verb for verb in known if folded in words.forms(verb)]
        stem = folded[: max(SHORTEST_STEM, len(folded) - LONGEST_ENDING)]
        nearby = islice(self._starting(before + stem), MOST_NEARBY)
        others = dict.fromkeys(_split_words(key[len(before) :])[0] for key in nearby)
        spelt = {word, word.lower(), word.capitalize()}
        related = (
            other
            for other in others
            if abs(len(other) - len(folded)) <= LONGEST_ENDING
            if any(
                spelt.intersection(words.forms(own))
                for own in inflector(self._language).lemmas(other)
            )
        )
        return [words.lemma(word).casefold(), *related]

    def _starting(self, prefix: str) -> Iterator[str]:
        later = map(
            self._sorted.__getitem__, range(bisect_left(self._sorted, prefix), len(self._sorted))
        )
        return takewhile(lambda key: key.startswith(prefix), later)

    def _add_plurals(self) -> None:
        """A phrase of its own, such as "settings", outranks the plural of another."""
        for key in list(self._keys):
            is_acronym = len(key) > 1 and key.isupper()
            for plural in [f"{key}s"] if is_acronym else wording.english_plurals(key):
                self._keys.setdefault(plural, key)


def _suits(word_class: WordClass, is_conjugated: bool, text: str, span: Span) -> bool:
    """Tell whether an English word is used as what its translation is: a verb, or not."""
    if word_class in ("either", "name"):
        return word_class == "either" or not is_conjugated
    if word_class == "verb":
        return is_conjugated or not wording.is_used_as_noun(text, *span)
    return not (is_conjugated or wording.is_used_as_verb(text, *span))


@lru_cache(_CACHED_WORDS)
def class_of(wordings: tuple[str, ...], language: str) -> WordClass:
    """Tell whether these translations of a term are verbs, by a phrase's first and last word."""
    classes = set()
    for text in wordings:
        words = text.split()
        lemmas = (own for word in {words[0], words[-1]} for own in inflector(language).lemmas(word))
        own = set(map(morphology(language).word_class, lemmas))
        classes.add(own.pop() if len(own) == 1 else "either")
    return classes.pop() if len(classes) == 1 else "either"


def find_mentions(
    terms: Sequence[Term], source: str, source_lang: str, target_lang: str
) -> list[list[Span]]:
    """For each term, list the places where `source` has its source side, in any form."""
    if not any(term.source for term in terms):
        return [[] for _ in terms]
    sides = tuple((term.source, term.targets or term.forbidden) for term in terms)
    return _find_mentions(sides, source, source_lang, target_lang)


@lru_cache(10_000)
def _find_mentions(
    sides: tuple[tuple[str | None, tuple[str, ...]], ...],
    text: str,
    language: str,
    target_lang: str,
) -> list[list[Span]]:
    keys = [side and lookup_key(side) for side, _ in sides]
    classes = {k: class_of(own, target_lang) for k, (_, own) in zip(keys, sides, strict=True) if k}
    index = _small_index(tuple(classes), language)
    found = list(index.find(text, classes.__getitem__))
    # A term that a record asks for is meant for its word, however the sentence uses that.
    if unseen := classes.keys() - {key for _, key in found}:
        found = list(index.find(text, lambda key: "either" if key in unseen else classes[key]))
    return [[span for span, own in found if own == key] for key in keys]


_small_index = lru_cache(1000)(PhraseIndex)


def _split_words(text: str) -> list[str]:
    text = text.rstrip()  # or the search for a word would start again at each trailing space
    return _ASCII_TOKEN.findall(text) if text.isascii() else _TOKEN.findall(text)


@lru_cache(_CACHED_WORDS)
def _folded(word: str) -> str:
    word = unicodedata.normalize("NFC", word)
    return (" " + word.lstrip() if word[0].isspace() else word).casefold()
