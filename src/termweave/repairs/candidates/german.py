"""Writing a German term in the place of a competing word."""

from collections.abc import Iterator

import regex

from termweave.morphology.german_syntax import (
    FEMININE,
    GENITIVE,
    NOMINATIVE,
    NounPhrase,
    gender_by_ending,
    verb_changes,
)
from termweave.morphology.germanic import German
from termweave.repairs.candidates.base import Candidates, Wording, is_modifier
from termweave.terms.inflection import Span, capitalised, opens_sentence
from termweave.terms.matching import is_joined
from termweave.terms.proposals import Edit
from termweave.text.placeholders import without_placeholders

WRONG_GENDER = 5.0  # nats
_COMPOUND_START = regex.compile(r"(?r)(?:\ufffc+-)?[\w-]*\Z")


class GermanCandidates(Candidates):
    """Takes case, number and a verb's form from the old text, since small models err there."""

    _words: German

    def may_compete(self, text: str, span: Span, wording: str) -> bool:
        old = text[slice(*span)]
        if is_modifier(text, span) or " " in wording:
            return True
        if self._is_verb(wording) and not is_joined(text, span[0]) and self._words.may_be_verb(old):
            return True
        if wording[0].isupper():
            is_verb = not self._words.knows(old) and self._is_verb(self._words.lemma(old))
            return is_joined(text, span[0]) or (old[0].isupper() and not is_verb)
        is_infinitive = self._words.is_lemma(old.lower()) and self._is_verb(old.lower())
        is_lower = old[0].islower() or opens_sentence(text, span[0])
        return is_lower and not (self._is_verb(wording) or is_infinitive)

    def _edits(self, text: str, span: Span, wording: Wording) -> Iterator[list[Edit]]:
        lemma = self._inflector.lemmas(wording.text)[-1]
        if (
            is_modifier(text, span)
            or " " in wording.text
            or (not wording.inflects and lemma.islower())
        ):
            yield from super()._edits(text, span, wording)
        elif (
            wording.inflects
            and self._is_verb(wording.text)
            and self._words.may_be_verb(text[slice(*span)])
        ):
            for changes in verb_changes(self._words, text, *span, lemma):
                yield [Edit(*change) for change in changes]
        elif wording.text.islower():
            old = text[slice(*span)]
            ending = (
                regex.search(r"e[mnrs]?$", old) if self._words.is_declined_adjective(old) else None
            )
            yield [
                Edit(*span, wording.text.removesuffix("e") + ending[0] if ending else wording.text)
            ]
        else:
            yield from self._noun_edits(text, span, wording)

    def _noun_edits(self, text: str, span: Span, wording: Wording) -> Iterator[list[Edit]]:
        words, noun, old = self._words, wording.text, text[slice(*span)]
        prose = without_placeholders(text)
        start = _COMPOUND_START.match(prose, 0, span[0]).start()  # type: ignore[union-attr]
        phrase = NounPhrase(words, prose, start)
        rest, hyphen, head = noun.rpartition("-")
        if self._is_plural(old, wording):
            plural = words.plural(head) if wording.inflects else head
            is_dative = (
                wording.inflects
                and old.endswith(("n", "s"))
                and phrase.is_dative_plural()
                and not plural.endswith(("n", "s"))
            )
            yield [Edit(*span, rest + hyphen + plural + "n" * is_dative)]
            return
        old_head = words.lemma(capitalised(old.replace("-", " ").split()[-1]))
        options = phrase.in_each_gender(words.is_feminine(old_head))
        for changes, case, gender in options:
            form = self._singular(head, case, gender) if wording.inflects else head
            prior = -WRONG_GENDER * (not self._may_have_gender(head, gender))
            yield [Edit(*span, rest + hyphen + form, prior), *(Edit(*own) for own in changes)]
        if not options:
            yield [Edit(*span, noun)]

    def _may_have_gender(self, noun: str, gender: int) -> bool:
        if self._words.is_feminine(noun):
            return gender == FEMININE
        return gender != FEMININE and gender_by_ending(noun) in (None, gender)

    def _singular(self, noun: str, case: int, gender: int) -> str:
        if gender == FEMININE or case == NOMINATIVE:
            return noun
        if self._words.is_weak(noun):
            return self._words.plural(noun)
        genitives = (
            noun + ending for ending in ("s", "es") if noun + ending in self._words.forms(noun)
        )
        return next(genitives, noun) if case == GENITIVE else noun
