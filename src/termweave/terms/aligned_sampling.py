"""Drawing terms that have a source side from a word-aligned sentence pair."""

from collections import defaultdict
from collections.abc import Iterable
from random import Random
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from termweave.morphology import morphology
from termweave.terms.inflection import Span, capitalised
from termweave.terms.wording import is_function_word
from termweave.text.languages import is_content_word, uses_spaces
from termweave.text.words import CONTENT, Words

WITH_SOURCE_SIDES = 0.5  # of the training examples that have terms; the others' are bare
SWAPPED = 0.2  # of the terms with a source side, in training
POOL_SENTENCES = 20_000
LONGER_PHRASES = 0.35  # the chance that a term takes in the next word too, and then the next
LONGEST_TERM = 3
RHYME = 2


class AlignedPair(NamedTuple):
    source: list[str]
    target: Words
    links: list[int]  # as data/alignment.py writes them


class Occurrence(NamedTuple):
    source: Span  # in words
    target: Span
    form: str  # what the reference is to have there, with the space before it


class AlignedTerm(NamedTuple):
    source: str
    target: str  # its dictionary form
    occurrences: list[Occurrence]


class AlignedSampler:
    """Draws terms as a glossary would list them, and swaps their wordings for others."""

    def __init__(self, pairs: Iterable[AlignedPair], source_lang: str, target_lang: str) -> None:
        """The wordings to swap in are drawn from `pairs`."""
        self._source_lang, self._target_lang = source_lang, target_lang
        self._words, self._is_spaced = morphology(target_lang), uses_spaces(target_lang)
        rng, pools = Random(0), defaultdict(set)
        for term in (term for pair in pairs for term in self.draw(pair, LONGEST_TERM, rng)):
            if key := self._pool_key(term.target):
                pools[key].add(term.target)
        self._pools = {key: sorted(pool) for key, pool in pools.items()}

    def draw(self, pair: AlignedPair, most: int, rng: Random) -> list[AlignedTerm]:
        """Draw up to `most` terms, each with every place where the pair has it."""
        usable = [index for index in range(len(pair.target.words)) if self._is_usable(pair, index)]
        terms: list[AlignedTerm] = []
        for start in rng.sample(usable, min(rng.randint(1, most), len(usable))):
            end = start + 1
            while end in usable and end - start < LONGEST_TERM and rng.random() < LONGER_PHRASES:
                end += 1
            term = self._term(pair, _whole_phrase(pair, start, end))
            taken = [place for other in terms for place in other.occurrences]
            if term and not any(_overlap(a, b) for a in term.occurrences for b in taken):
                terms.append(term)
        return terms

    def draw_for_training(self, pair: AlignedPair, most: int, rng: Random) -> list[AlignedTerm]:
        """Swap some wordings, so that a model learns to obey a term that it would not choose."""
        terms = self.draw(pair, most, rng)
        return [self.swapped(term, rng) if rng.random() < SWAPPED else term for term in terms]

    def swapped(self, term: AlignedTerm, rng: Random) -> AlignedTerm:
        """Give a term the wording of another that rhymes with it, and so inflects like it."""
        other, old = (
            rng.choice(self._pools.get(self._pool_key(term.target), [term.target])),
            term.target,
        )
        occurrences = []
        for place in term.occurrences:
            form = place.form.lstrip()
            shared = Prefix.similarity(old.lower(), form.lower())
            if len(old) - shared > RHYME * self._is_spaced:
                return term
            new = other[: len(other) - len(old) + shared] + form[shared:]
            new = capitalised(new) if form[0] != old[0] else new
            occurrences.append(place._replace(form=place.form.removesuffix(form) + new))
        return AlignedTerm(term.source, other, occurrences)

    def _pool_key(self, wording: str) -> tuple[object, ...]:
        """Group the wordings that can replace each other. It is empty for one that cannot."""
        if not self._is_spaced:
            return ("invariable",) if len(self._words.forms(wording)) == 1 else ()
        word_class = self._words.word_class(wording)
        is_lemma = wording.isalpha() and self._words.lemma(wording) == wording
        return (wording[-RHYME:], wording[0].isupper(), word_class) if is_lemma else ()

    def _is_usable(self, pair: AlignedPair, index: int) -> bool:
        start, end = pair.links[2 * index : 2 * index + 2]
        word = pair.target.words[index].strip()
        if start == end or (self._is_spaced and is_function_word(word, self._target_lang)):
            return False
        is_term = pair.target.kinds[index] == CONTENT or self._words.word_class(word) == "either"
        sides = pair.source[start].strip(), pair.source[end - 1].strip()
        return (
            is_term
            and word[:1].isalpha()
            and all(is_content_word(w, self._source_lang) for w in sides)
        )

    def _term(self, pair: AlignedPair, phrase: Span) -> AlignedTerm | None:
        """Make a term of these target words. Another mention of its source side must be aligned."""
        first = _occurrence(pair, phrase)
        if first is None:
            return None
        side, lemma = _folded(pair.source, first.source), self._lemma(first.form.strip())
        length, width = phrase[1] - phrase[0], first.source[1] - first.source[0]
        others = (
            _occurrence(pair, (i, i + length)) for i in range(len(pair.target.words) - length + 1)
        )
        found = {
            place.source: place
            for place in others
            if place and _folded(pair.source, place.source) == side
            if self._lemma(place.form.strip()) == lemma
        }
        mentions = sum(
            _folded(pair.source, (i, i + width)) == side for i in range(len(pair.source))
        )
        return AlignedTerm(side, lemma, list(found.values())) if len(found) == mentions else None

    def _lemma(self, phrase: str) -> str:
        """A phrase of several words stays as it is: which of them inflect is not known."""
        if " " in phrase:
            return phrase
        lemma = self._words.lemma(phrase)
        return lemma if lemma[:1].lower() == phrase[:1].lower() else phrase


def with_swaps(pair: AlignedPair, terms: Iterable[AlignedTerm]) -> str:
    """Return the reference, with each term in the form that its occurrences now have."""
    words = list(pair.target.words)
    for _, (start, end), form in (place for term in terms for place in term.occurrences):
        words[start:end] = [form, *[""] * (end - start - 1)]
    return "".join(words).strip()


def _whole_phrase(pair: AlignedPair, start: int, end: int) -> Span:
    """Widen a span of target words to the neighbours that translate the same source words."""
    spans = list(zip(pair.links[::2], pair.links[1::2], strict=True))
    while start and spans[start - 1] == spans[start] and pair.target.kinds[start - 1] == CONTENT:
        start -= 1
    while end < len(spans) and spans[end] == spans[end - 1] and pair.target.kinds[end] == CONTENT:
        end += 1
    return start, end


def _occurrence(pair: AlignedPair, target: Span) -> Occurrence | None:
    """Pair target words with the source words that they translate, if those stand together."""
    links = pair.links[2 * target[0] : 2 * target[1]]
    spans = [range(*span) for span in zip(links[::2], links[1::2], strict=True)]
    covered = {index for span in spans for index in span}
    if not all(spans) or len(covered) <= max(covered) - min(covered):
        return None
    form = "".join(pair.target.words[slice(*target)])
    return Occurrence((min(covered), max(covered) + 1), target, form)


def _folded(words: list[str], span: Span) -> str:
    return "".join(words[slice(*span)]).strip().lower()


def _overlap(one: Occurrence, other: Occurrence) -> bool:
    sides = (one.source, other.source), (one.target, other.target)
    return any(a[0] < b[1] and b[0] < a[1] for a, b in sides)
