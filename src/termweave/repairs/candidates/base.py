"""Writing a term in the place of a competing word, in a language with no rules of its own."""

from collections.abc import Iterator
from typing import NamedTuple

import regex
from rapidfuzz.distance import Postfix, Prefix

from termweave.morphology.agreement import neighbour_changes
from termweave.morphology.compounds import usual_modifier
from termweave.terms.inflection import Inflector, Span, capitalised, opens_sentence
from termweave.terms.matching import is_joined
from termweave.terms.proposals import Edit, apply_edits
from termweave.text.languages import uses_spaces

MOST_FORMS = 8
SHORTEST_SHARED_PART = 3
# In nats, beside the model's score.
SAME_ENDING, SAME_NUMBER, BOTH_DICTIONARY_FORMS = 0.5, 3.0, 2.0
CHANGED_NEIGHBOUR = 1.0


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
        span = self._widened(text, span, wording.text)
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
        old, word_class = text[slice(*span)].lower(), self._words.word_class
        if " " in old or " " in wording or not self._words.knows(old):
            return True
        if self._is_verb(wording):
            return any(word_class(lemma) != "other" for lemma in self._lemmas(old))
        is_noun = word_class(self._inflector.lemmas(wording)[-1]) == "other"
        return not (is_noun and word_class(old) == "verb")

    def _lemmas(self, word: str) -> list[str]:
        """List a word, its lemma, and that one's: a participle may be a lemma itself."""
        lemma = self._words.lemma(word)
        return [word, lemma, self._words.lemma(lemma)]

    def _verb_forms(self, old: str, verb: str) -> list[str]:
        """List the forms of a verb that may be the one that `old` is of its own verb."""
        forms = self._inflector.spellings(verb)
        own = next(filter(self._is_verb, self._lemmas(old)), None)
        if own is None or " " in verb:
            return forms
        stem = Prefix.similarity(own, old)
        alike = verb.removesuffix(own[stem:]) + old[stem:]
        if own == old or (own[-2:] == verb[-2:] and self._words.is_form(alike, verb)):
            return [alike]
        return forms[1:] or forms

    def _widened(self, text: str, span: Span, wording: str) -> Span:
        return _with_shared_parts(text, span, wording, uses_spaces(self._inflector.language))

    def _is_verb(self, wording: str) -> bool:
        return self._words.word_class(self._inflector.lemmas(wording)[-1]) == "verb"

    def _edits(self, text: str, span: Span, wording: Wording) -> Iterator[list[Edit]]:
        """Yield the edit that writes a form of the wording, followed by any that go with it."""
        if not wording.inflects:
            yield [Edit(*span, wording.text)]
        elif self._words.makes_compounds and is_modifier(text, span):
            rest, hyphen, word = wording.text.rpartition("-")
            yield [Edit(*span, rest + hyphen + usual_modifier(self._words, word))]
        else:
            yield from ([Edit(*span, *form)] for form in self._forms(text[slice(*span)], wording))

    def _forms(self, old: str, wording: Wording) -> Iterator[tuple[str, float]]:
        is_verb, plural = self._is_verb(wording.text), self._inflector.plural(wording.text)
        wants_plural = not is_verb and self._is_plural(old, wording)
        is_lemma = not is_verb and self._words.lemma(old.lower()) == old.lower()
        forms = self._inflector.spellings(wording.text)
        for form in self._verb_forms(old.lower(), wording.text) if is_verb else forms:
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
        # In German, a plural with -s or -n may be a genitive singular.
        is_ambiguous = plural in (lemma, f"{lemma}s", f"{lemma}n")
        return cased == plural and not (is_ambiguous or self._words.is_lemma(cased))

    def _fitted(self, edit: Edit, text: str, wording: Wording) -> str:
        """Give a form the letter case and the joints that its place calls for."""
        start, end, form, _ = edit
        old, joins = text[start:end], self._words.makes_compounds and wording.inflects
        if wording.inflects and text.isupper():
            form = form.upper()
        elif joins and is_joined(text, end) and not is_joined(text, start) and old.islower():
            form = form.lower()  # it begins an adjective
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


def is_modifier(text: str, span: Span) -> bool:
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
