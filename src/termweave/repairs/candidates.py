"""The ways to write a term in the place of a competing word. A model chooses among them."""

from collections.abc import Iterator
from typing import NamedTuple

import regex
from rapidfuzz.distance import Postfix

from termweave.morphology.agreement import neighbour_changes
from termweave.morphology.compounds import usual_modifier
from termweave.morphology.german_syntax import (
    FEMININE,
    GENITIVE,
    NOMINATIVE,
    NounPhrase,
    verb_changes,
)
from termweave.morphology.germanic import German
from termweave.terms.inflection import Inflector, Span, capitalised, inflector, opens_sentence
from termweave.terms.matching import is_joined
from termweave.terms.proposals import Edit, apply_edits
from termweave.text.languages import uses_spaces

MOST_FORMS = 8
SHORTEST_SHARED_PART = 3
# In nats, beside the model's score.
SAME_ENDING, SAME_NUMBER, BOTH_DICTIONARY_FORMS = 0.5, 3.0, 2.0
CHANGED_NEIGHBOUR, WRONG_GENDER = 1.0, 5.0

_COMPOUND_START = regex.compile(r"(?r)[\w-]*\Z")


class Candidate(NamedTuple):
    text: str
    span: Span  # of the term, in `text`
    prior: float = 0.0


class Wording(NamedTuple):
    text: str
    inflects: bool
    is_plural: bool  # in the source


class Candidates:
    """Offers the forms that look most like the competing word's. Each `Edit.gain` is a prior."""

    def __init__(self, forms: Inflector) -> None:
        self._inflector, self._words = forms, forms.morphology

    def replacing(self, text: str, span: Span, wording: Wording) -> list[Candidate]:
        """List the text with the wording in place of `span`, the likeliest first."""
        found: dict[str, Candidate] = {}
        span = _with_shared_parts(text, span, wording.text, uses_spaces(self._inflector.language))
        options = sorted(
            self._edits(text, span, wording), key=lambda own: -sum(e.gain for e in own)
        )
        for edit, *others in options:
            edit = edit._replace(text=self._fitted(edit, text, wording))
            start = edit.start + sum(
                len(e.text) - e.end + e.start for e in others if e.end <= edit.start
            )
            changed, prior = (
                apply_edits(text, [edit, *others]),
                edit.gain + sum(e.gain for e in others),
            )
            found.setdefault(changed, Candidate(changed, (start, start + len(edit.text)), prior))
        return list(found.values())[:MOST_FORMS]

    def agreeing(self, candidate: Candidate) -> list[Candidate]:
        """List the candidate with one word near the term put in another gender."""
        text, (start, end), _ = candidate
        found = []
        for first, last, new in dict.fromkeys(neighbour_changes(self._words, text, start, end)):
            shift = (len(new) - last + first) * (last <= start)
            changed = text[:first] + new + text[last:]
            found.append(Candidate(changed, (start + shift, end + shift), -CHANGED_NEIGHBOUR))
        return found

    def may_compete(self, text: str, span: Span, wording: str) -> bool:
        """Tell whether a word is of the same part of speech as the term, as far as that shows."""
        return True

    def _is_verb(self, wording: str) -> bool:
        return self._words.word_class(self._inflector.lemmas(wording)[-1]) == "verb"

    def _edits(self, text: str, span: Span, wording: Wording) -> Iterator[list[Edit]]:
        """Yield the edit that writes a form of the wording, followed by any that go with it."""
        if not wording.inflects:
            yield [Edit(*span, wording.text)]
        elif self._words.makes_compounds and _is_modifier(text, span):
            rest, hyphen, word = wording.text.rpartition("-")
            yield [Edit(*span, rest + hyphen + usual_modifier(self._words, word))]
        else:
            yield from ([Edit(*span, *form)] for form in self._forms(text[slice(*span)], wording))

    def _forms(self, old: str, wording: Wording) -> Iterator[tuple[str, float]]:
        is_verb, plural = self._is_verb(wording.text), self._inflector.plural(wording.text)
        wants_plural = not is_verb and self._is_plural(old, wording)
        is_lemma = self._words.lemma(old.lower()) == old.lower()
        for form in self._inflector.spellings(wording.text):
            shared = min(3, Postfix.similarity(form.lower(), old.lower()))
            is_plural = form.lower().startswith(plural.lower()) and plural != wording.text
            prior = SAME_NUMBER * (not is_verb and is_plural == wants_plural)
            is_same = form.lower() == wording.text.lower()
            yield (
                form,
                prior + (BOTH_DICTIONARY_FORMS * is_same if is_lemma else SAME_ENDING * shared),
            )

    def _is_plural(self, old: str, wording: Wording) -> bool:
        """Follow the competing word where its number shows, and else the source."""
        head = old.split()[0].rpartition("-")[2]
        cased = capitalised(head) if self._words.capitalises_nouns else head.lower()
        lemma = self._words.lemma(cased)
        plural = self._words.plural(lemma)
        if wording.is_plural:
            return plural == lemma or cased != lemma or head.endswith(("n", "s"))
        # In Russian, and in German with -s or -n, the plural may be a genitive singular.
        is_ambiguous = plural in (lemma, f"{lemma}s", f"{lemma}n") or self._words.language == "ru"
        return cased == plural and not (is_ambiguous or self._words.is_lemma(cased))

    def _fitted(self, edit: Edit, text: str, wording: Wording) -> str:
        """Give a form the letter case and the joints that its place calls for."""
        start, end, form, _ = edit
        old, joins = text[start:end], self._words.makes_compounds and wording.inflects
        if wording.inflects and text.isupper():
            form = form.upper()
        elif joins and is_joined(text, start):
            form = form.lower() if form[1:].islower() and form.isalpha() else f"-{form}"
        elif (
            wording.inflects
            and old[0].isupper()
            and (opens_sentence(text, start) or old[1:].islower())
        ):
            form = capitalised(form)
        if joins:
            return form
        joint = "-" if self._words.makes_compounds else " "
        before = joint * is_joined(text[:start] + form, start)
        return before + form + joint * is_joined(form + text[end:], len(form))


class GermanCandidates(Candidates):
    """Takes case, number and a verb's form from the old text, since small models err there."""

    _words: German

    def may_compete(self, text: str, span: Span, wording: str) -> bool:
        old = text[slice(*span)]
        if _is_modifier(text, span) or " " in wording:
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
            _is_modifier(text, span)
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
        start = _COMPOUND_START.match(text, 0, span[0]).start()  # type: ignore[union-attr]
        phrase = NounPhrase(words, text, start)
        rest, hyphen, head = noun.rpartition("-")
        if self._is_plural(old, wording):
            plural = words.plural(head) if wording.inflects else head
            is_dative = (
                wording.inflects and phrase.is_dative_plural() and not plural.endswith(("n", "s"))
            )
            yield [Edit(*span, rest + hyphen + plural + "n" * is_dative)]
            return
        old_head = words.lemma(capitalised(old.replace("-", " ").split()[-1]))
        options = phrase.in_each_gender(words.is_feminine(old_head))
        for (first, last, new), case, gender in options:
            form = self._singular(head, case, gender) if wording.inflects else head
            prior = -WRONG_GENDER * ((gender == FEMININE) != words.is_feminine(head))
            yield [Edit(*span, rest + hyphen + form), Edit(first, last, new, prior)]
        if not options:
            yield [Edit(*span, noun)]

    def _singular(self, noun: str, case: int, gender: int) -> str:
        if gender == FEMININE or case == NOMINATIVE:
            return noun
        if self._words.is_weak(noun):
            return self._words.plural(noun)
        genitives = (
            noun + ending for ending in ("s", "es") if noun + ending in self._words.forms(noun)
        )
        return next(genitives, noun) if case == GENITIVE else noun


def candidates_for(language: str) -> Candidates:
    forms = inflector(language)
    return (GermanCandidates if isinstance(forms.morphology, German) else Candidates)(forms)


def _is_modifier(text: str, span: Span) -> bool:
    return is_joined(text, span[1]) or text.startswith("-", span[1])


def _with_shared_parts(text: str, span: Span, wording: str, is_spaced: bool) -> Span:
    """Widen a span over text that the wording has too: Quell|sprache for Ausgangssprache."""
    start, end = span
    before, after, own = text[:start].lower(), text[end:].lower(), wording.lower()
    sizes = range(len(own) - 1, SHORTEST_SHARED_PART * is_spaced, -1)
    for size in sizes:
        if shared := regex.match(
            rf"[ -]?{regex.escape(own[-size:].lstrip(' -'))}" + r"\w{0,2}\b" * is_spaced, after
        ):
            end += shared.end()
            break
    for size in sizes:
        if shared := regex.search(
            r"\b" * is_spaced + rf"{regex.escape(own[:size])}[ -]?\Z", before
        ):
            start = shared.start()
            break
    return start, end
