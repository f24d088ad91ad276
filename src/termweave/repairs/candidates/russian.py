"""Writing a Russian term in the place of a competing word."""

from collections.abc import Iterator

from termweave.morphology import russian_syntax as syntax
from termweave.morphology.russian import Russian
from termweave.repairs.candidates.base import Candidate, Candidates, Wording
from termweave.terms.inflection import Span, words_of
from termweave.terms.proposals import Edit

SHARED_STEM = 6


class RussianCandidates(Candidates):
    """Gives the term the case, number and tense of the old word, as pymorphy3 reads them."""

    _words: Russian

    def agreeing(self, candidate: Candidate) -> list[Candidate]:
        """The neighbours already agree."""
        return []

    def may_compete(self, text: str, span: Span, wording: str) -> bool:
        return any(self._edits(text, span, Wording(wording, True, False)))

    def _widened(self, text: str, span: Span, wording: str) -> Span:
        """Take in a neighbour whose stem the wording has: номер телефона, телефонный номер."""
        stems = {word[:SHARED_STEM] for word in wording.lower().split()}
        start, end = span
        for word in words_of(text):
            is_neighbour = word.end + 1 == span[0] or word.start - 1 == span[1]
            if is_neighbour and word.text.lower()[:SHARED_STEM] in stems:
                start, end = min(start, word.start), max(end, word.end)
        return start, end

    def _edits(self, text: str, span: Span, wording: Wording) -> Iterator[list[Edit]]:
        words, old, parts = self._words, text[slice(*span)], wording.text.split(" ")
        if not wording.inflects or wording.text.isascii() or old.isascii():
            yield [Edit(*span, wording.text)]
        elif self._is_verb(parts[0]):
            forms = syntax.verb_forms(words, old.split()[0], parts[0])
            forms = forms if len(old.split()) <= len(parts) else iter(())
            yield from ([Edit(*span, " ".join([form, *parts[1:]]))] for form in forms)
        elif syntax.head_noun(words, parts) is None:
            yield from ([Edit(*span, f)] for f in syntax.adjective_forms(words, old, wording.text))
        elif syntax.head_noun(words, [word.text for word in words_of(old)]) is None:
            for adjective in words.adjectives(wording.text):
                yield from ([Edit(*span, f)] for f in syntax.adjective_forms(words, old, adjective))
        else:
            phrase = syntax.NounPhrase(words, text, *span)
            for noun in phrase.readings(wording.is_plural):
                yield [Edit(*change) for change in phrase.replaced(noun, wording.text)]
