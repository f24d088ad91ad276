"""The inflected forms of a word, from simplemma's dictionary and by analogy with it."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any, Literal

from rapidfuzz.distance import Prefix

from termweave.morphology.lexicon import Lexicon

# A "name" is no verb, but it is required however the source uses it.
WordClass = Literal["verb", "other", "either", "name"]
Change = tuple[int, str]  # letters to take off the end, and letters to add

CACHED_WORDS = 100_000
LONGEST_RHYME, FEWEST_RHYMES, MOST_RHYMES = 5, 12, 150
# The share of rhyming words that must make a change for a word to make it too. A word that the
# dictionary has lacks only the forms that it lists under another lemma, so it asks for more.
SHARE_IF_KNOWN, SHARE_IF_UNKNOWN = 0.5, 0.15
FEWEST_EQUALS = 3  # a paradigm that this many rhyming words share exactly has no gaps
FEWEST_VERB_FORMS = 6

_INFINITIVES = {
    "cs": r"t$|ci$",
    "de": r"^[a-zäöü].*(en|ern|eln)$",
    "es": r"[aeií]r(se)?$",
    "fr": r"(er|ir|re)$",
    "it": r"([aei]re|rre|rsi)$",
    "nl": r"(en|aan)$",
    "pl": r"[ćc]$",
    "pt": r"[aeiô]r$",
}
# Forms of a verb that the dictionary may have as words of their own: participles, and the other
# aspect in Czech and Polish.
_LISTED_APART = {
    "cs": "at>aný it>ený it>ěný at>ávat it>ovat slat>sílat",
    "es": "ar>ado er>ido ir>ido",
    "fr": "er>é ir>i re>u",
    "it": "are>ato ere>uto ire>ito are>a",
    "pl": "ać>any ić>iony yć>ony ać>awać ać>ywać ić>iać yć>ać słać>syłać",
    "pt": "ar>ado er>ido ir>ido ir>ído",
}
_PLURALS = {
    "en": "s$",
    "es": "s$",
    "fr": "[sx]$",
    "it": "[ie]$",
    "nl": "(en|[el]s|[re]s)$",
    "pt": "s$",
}
# A pattern for the ending to take off, and the suffixes to try in its place.
_ACTION_NOUNS = {
    "cs": ("[aei]t", "ání ení ění"),
    "de": ("e?n", "ung"),
    "es": ("[aei]r", "ación ición ión amiento imiento"),
    "fr": ("er|ir", "ation ement ion age"),
    "it": ("[aei]re", "azione izione amento imento"),
    "nl": ("en", "ing"),
    "pl": ("[aeiy]ć", "anie enie ienie"),
    "pt": ("[aei]r", "ação ição amento imento"),
    "ru": ("[аеия]ть", "ание ение ление ка"),
}
_NOUN_ADJECTIVES = {
    "cs": ("[aeo]", "ový ský ní"),
    "pl": ("[aeo]", "owy ny ski"),
    "ru": ("[аеоья]", "овый овой евой ный ной ьский ьный"),
}
_COMPOUNDING = frozenset({"af", "da", "de", "et", "fi", "hu", "is", "nb", "nl", "nn", "no", "sv"})
_ENCLITICS = frozenset({"ca", "es", "gl", "it", "pt"})


class Morphology:
    """A language without a dictionary has one form of each word."""

    capitalises_nouns = False

    def __init__(self, language: str) -> None:
        self.language, self.lexicon = language, Lexicon({"no": "nb"}.get(language, language))
        self.makes_compounds = language in _COMPOUNDING
        self.forms = lru_cache(CACHED_WORDS)(self._distinct_forms)
        self.separated = lru_cache(CACHED_WORDS)(self._separated)
        self.word_class = lru_cache(CACHED_WORDS)(self._word_class)
        self.lemma = lru_cache(CACHED_WORDS)(self._lemma)
        self._rhyming_changes = lru_cache(CACHED_WORDS)(self._changes_of_rhymes)

    def knows(self, word: str) -> bool:
        return word in self.lexicon

    def is_lemma(self, word: str) -> bool:
        return self.lemma(word) == word or bool(self.lexicon.paradigm(word))

    def attested_forms(self, word: str) -> list[str]:
        """List the forms that are fit to write. A guess is enough only for a word that is new."""
        forms = self.forms(word)
        return [word, *filter(self.knows, forms[1:])] if self.knows(word) else list(forms)

    def is_form(self, word: str, of: str) -> bool:
        """Tell whether `word` is a form of the word `of`, perhaps with a pronoun attached."""
        if word in self.forms(of):
            return True
        may_have_clitic = self.language in _ENCLITICS and len(word) > len(of) and word[0] == of[0]
        return (
            may_have_clitic and not self.knows(word) and self._clitic_host(word) in self.forms(of)
        )

    def _word_class(self, word: str) -> WordClass:
        """Tell whether a dictionary form is a verb."""
        if (infinitive := _INFINITIVES.get(self.language)) is None:
            return "either"
        if not re.search(infinitive, word):
            return "other"
        is_conjugated = len(self.lexicon.paradigm(word)) >= FEWEST_VERB_FORMS
        is_sure = is_conjugated and self.language not in ("cs", "nl", "pl")  # their nouns too
        return "verb" if is_sure else "either" if is_conjugated or not self.knows(word) else "other"

    def plural(self, word: str) -> str:
        """Return the plural of a noun where its ending tells, and else the noun."""
        ending = _PLURALS.get(self.language, "(?!)")
        plurals = [] if self.language != "it" and re.search(ending, word) else self.forms(word)[1:]
        plurals = [form for form in plurals if re.search(ending, form) and len(form) >= len(word)]
        return max(plurals, key=lambda form: (form.startswith(word), -len(form)), default=word)

    def action_nouns(self, verb: str) -> list[str]:
        """List the nouns for doing what a verb says: Bearbeitung for bearbeiten."""
        endings, suffixes = _ACTION_NOUNS.get(self.language, ("(?!)", ""))
        stem, count = re.subn(f"(?:{endings})$", "", verb)
        stem = stem.capitalize() if self.capitalises_nouns else stem
        return [stem + suffix for suffix in suffixes.split() if count and self.knows(stem + suffix)]

    def adjectives(self, noun: str) -> list[str]:
        """List the adjectives that stand for a noun where English has it before another noun."""
        endings, suffixes = _NOUN_ADJECTIVES.get(self.language, ("(?!)", ""))
        stem = re.sub(f"(?:{endings})$", "", noun)
        return [stem + suffix for suffix in suffixes.split() if self.knows(stem + suffix)]

    def compounds_with(self, modifier: str) -> int:
        """Count some of the known compounds that begin with `modifier` and go on with a word."""
        heads = (
            word[len(modifier) :] for word in self.lexicon.beginning_with(modifier, MOST_RHYMES * 4)
        )
        cased = (head.capitalize() if self.capitalises_nouns else head for head in heads)
        return sum(len(head) > 3 and self.knows(head) for head in cased)

    def _separated(self, verb: str) -> tuple[str, str] | None:
        """Split a separable verb into its particle and the rest."""
        return None

    def _lemma(self, word: str) -> str:
        return self.lexicon.get(word) or self.lexicon.get(word.lower()) or word

    def _distinct_forms(self, word: str) -> tuple[str, ...]:
        """List the forms of a word in its own letter case: first the word, then the shortest."""
        if word.isupper() or not word.isalpha():
            return (word, f"{word}s") if word.isupper() and len(word) > 1 else (word,)
        return word, *sorted(set(self._forms(word)) - {word}, key=lambda form: (len(form), form))

    def _forms(self, word: str) -> Iterator[str]:
        lexicon = self.lexicon
        lemma = word if lexicon.paradigm(word) else lexicon.get(word, word)
        if lemma.islower() != word.islower():
            lemma = word
        known = lexicon.paradigm(lemma)
        forms = [lemma, *known, *self._analogous_forms(lemma, known)]
        yield from forms
        if self.word_class(lemma) == "verb":  # the dictionary lists many a participle by itself
            yield from (own for form in forms for own in lexicon.paradigm(form) if form in own)
        if self.word_class(lemma) in ("verb", "either"):
            for form in filter(self.knows, self._forms_listed_apart(lemma)):
                yield from (form, *lexicon.paradigm(form))

    def _forms_listed_apart(self, verb: str) -> list[str]:
        changes = (own.split(">") for own in _LISTED_APART.get(self.language, "").split())
        return [verb.removesuffix(old) + new for old, new in changes if verb.endswith(old)]

    def _analogous_forms(self, lemma: str, known: list[str]) -> Iterator[str]:
        """Inflect a word as the dictionary inflects those that rhyme with it."""
        own = {_change(lemma, form) for form in known}
        is_noun = self.capitalises_nouns and lemma[0].isupper()
        for length in range(min(LONGEST_RHYME, len(lemma) - 1), 0, -1):
            rhymes = self._rhyming_changes(lemma[-length:].lower(), is_noun)
            alike = [changes for changes in rhymes if 2 * len(changes & own) >= len(own)]
            if len(alike) >= FEWEST_RHYMES:
                break
        else:
            return
        if own and alike.count(frozenset(own)) >= max(FEWEST_EQUALS, len(alike) * SHARE_IF_UNKNOWN):
            return
        least = len(alike) * (SHARE_IF_KNOWN if self.knows(lemma) else SHARE_IF_UNKNOWN)
        for (cut, ending), count in Counter(c for changes in alike for c in changes).items():
            form = lemma[: len(lemma) - cut] + ending
            is_another_word = not self.knows(lemma) and self.knows(form)
            if count >= least and cut <= min(length, len(lemma) - 2) and not is_another_word:
                yield form

    def _changes_of_rhymes(self, ending: str, is_noun: bool) -> list[frozenset[Change]]:
        rhymes = self.lexicon.rhymes(ending, MOST_RHYMES)
        return [
            frozenset(_change(lemma, form) for form in forms)
            for lemma, forms in rhymes
            if lemma[0].isupper() == is_noun
        ]

    def _clitic_host(self, word: str) -> str | None:
        return self._clitics.get_lemma(word, self.language)

    @cached_property
    def _clitics(self) -> Any:
        from simplemma.strategies import CliticDecompositionStrategy, DictionaryLookupStrategy

        return CliticDecompositionStrategy(DictionaryLookupStrategy(self.lexicon))


def _change(lemma: str, form: str) -> Change:
    shared = Prefix.similarity(lemma, form)
    return len(lemma) - shared, form[shared:]
