"""Putting one Russian word in the form of another, with the words that agree with it."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import regex

from termweave.morphology.agreement import Change
from termweave.morphology.russian import Russian

Span = tuple[int, int]

LEAST_SCORE = 0.01  # of an analysis by pymorphy3
_MODIFIERS, _VERBS = {"ADJF", "PRTF"}, {"INFN", "VERB", "PRTF", "PRTS", "GRND"}
_PREPOSITIONS = {
    "gent": "без вместо вне внизу внутри для до из кроме около от после против с со среди у",
    "datv": "к ко по согласно",
    "accs": "в во за на под про через",
    "ablt": "за между над перед под с со",
    "loct": "в во на о об по при",
}
_WORD = regex.compile(r"\w+")
_CLAUSE_BEFORE = regex.compile(r"(?r)([\w ]*)(?:\w+-|[A-Za-z]+ )?\Z")  # новый IP-адрес
_CLAUSE_START = regex.compile(r"(?r)(?:[^,.;:!?]|[.:](?=\S))*\Z")
_CLAUSE_END = regex.compile(r"(?:[^,.;:!?]|[.:](?=\S))*")
_ATTRIBUTE_AFTER = regex.compile(r"[\w ]*?, (?:\w{1,3} )?(\w{4,})(?: (\w+))?")


def analyses(words: Russian, word: str, parts_of_speech: set[str]) -> list[Any]:
    found = (own for own in words.analyser.parse(word) if own.score > LEAST_SCORE)
    return [own for own in found if own.tag.POS in parts_of_speech]


def inflected(parse: Any, *grammemes: str | None) -> str | None:
    form = parse.inflect(set(filter(None, grammemes)))
    return form and form.word


def verb_forms(words: Russian, old: str, verb: str) -> Iterator[str]:
    """Yield the verb in each form that `old` may be, in the same aspect if it has that."""
    for parse in analyses(words, old, _VERBS):
        tag, is_reflexive = parse.tag, parse.normal_form.endswith("ся")
        partners = [words.parse(own) for own in words.with_partners(verb)]
        partners.sort(
            key=lambda p: (p.word.endswith("ся") != is_reflexive, p.tag.aspect != tag.aspect)
        )
        wanted = tag.POS, tag.tense, tag.person, tag.number, tag.gender, tag.case, tag.voice
        forms = (inflected(own, *wanted, tag.mood, tag.involvement) for own in partners)
        yield from list(filter(None, forms))[:1]
    for noun in words.action_nouns(verb):
        nouns = analyses(words, old, {"NOUN"})
        yield from filter(None, (inflected(words.parse(noun), *_case_and_number(p)) for p in nouns))


def adjective_forms(words: Russian, old: str, adjective: str) -> Iterator[str]:
    for tag in (own.tag for own in analyses(words, old, {"ADJF", "ADJS", "PRTF", "PRTS"})):
        kind = "ADJF" if tag.POS in _MODIFIERS else "ADJS"
        wanted = kind, tag.case, tag.number, tag.gender, tag.animacy
        yield from filter(None, [inflected(words.parse(adjective), *wanted)])


def head_noun(words: Russian, phrase: list[str]) -> int | None:
    """Find the noun that a phrase is about: the first word that is not an adjective before it."""
    for index, word in enumerate(phrase):
        if index + 1 == len(phrase) or not analyses(words, word, _MODIFIERS):
            return index if analyses(words, word, {"NOUN"}) else None
    return None


class NounPhrase:
    """The noun phrase at [start, end) of a text. It must have a `head_noun`."""

    def __init__(self, words: Russian, text: str, start: int, end: int) -> None:
        self._words, self._text, self._span = words, text, (start, end)
        own = _WORD.findall(text, start, end)
        head = head_noun(words, own) or 0
        self._nouns, self._own_modifiers = analyses(words, own[head], {"NOUN"}), own[:head]
        before = _CLAUSE_BEFORE.match(text, 0, start)
        self._before = list(_WORD.finditer(text, *before.span(1)))[::-1]  # type: ignore[union-attr]

    def readings(self, is_plural: bool) -> list[Any]:
        """List the noun's analyses that its neighbours and the source's number support best."""
        support = [self._support(n) + ((n.tag.number == "plur") == is_plural) for n in self._nouns]
        return [noun for noun, own in zip(self._nouns, support, strict=True) if own == max(support)]

    def replaced(self, noun: Any, wording: str) -> list[Change]:
        """Put the wording in the case and number of `noun`, and make the neighbours agree."""
        parts = wording.split(" ")
        head = head_noun(self._words, parts) or 0
        new = self._words.parse(parts[head], noun.tag.animacy)
        new = new.inflect(set(_case_and_number(noun))) or new
        modifiers = [_agreeing(self._words.parse(part), new) for part in parts[:head]]
        forms = [*modifiers, new.word]
        cased = [
            form.capitalize() if own[0].isupper() else form
            for form, own in zip(forms, parts, strict=False)
        ]
        changes = [(*self._span, " ".join([*cased, *parts[head + 1 :]]))]
        for word, parse in [*self._modifiers(noun), *self._dependents(noun)]:
            form = _agreeing(parse, new)
            if form != parse.word:
                changes.append(
                    (*word, form.capitalize() if self._text[word[0]].isupper() else form)
                )
        return changes

    def _support(self, noun: Any) -> int:
        """An adjective that agrees counts twice, and so does the word that governs the case."""
        modifiers = self._modifiers(noun)
        agree = bool(modifiers) or any(self._agreeing_parse(w, noun) for w in self._own_modifiers)
        governor = [word[0] for word in self._before[len(modifiers) :][:1]]
        return 2 * agree + 2 * (noun.tag.case in self._governed_cases(*governor))

    def _governed_cases(self, word: str = "") -> list[str]:
        if cases := [case for case, own in _PREPOSITIONS.items() if word.lower() in own.split()]:
            return cases
        if not word:
            return ["nomn"] if self._text[: self._span[0]].rstrip()[-1:] != "," else []
        tag = self._words.analyser.parse(word)[0].tag
        if tag.POS == "NOUN" or word.lower() in ("нет", "несколько", "много"):
            return ["gent"]
        is_active = tag.POS in ("INFN", "VERB", "GRND") and tag.transitivity == "tran"
        is_active = is_active or tag.person in ("1per", "2per")
        return ["accs"] if is_active else [] if tag.POS == "CONJ" else ["nomn"]

    def _modifiers(self, noun: Any) -> list[tuple[Span, Any]]:
        found = ((word.span(), self._agreeing_parse(word[0], noun)) for word in self._before)
        return list(takewhile(lambda pair: pair[1], found))

    def _agreeing_parse(self, word: str, noun: Any) -> Any:
        parses = (p for p in self._words.analyser.parse(word) if p.tag.POS in _MODIFIERS)
        return next((p for p in parses if _matches(p, noun) and p.tag.case == noun.tag.case), None)

    def _dependents(self, noun: Any) -> Iterator[tuple[Span, Any]]:
        """Yield a participle or `который` after a comma, and the predicate of a subject."""
        text, (start, end) = self._text, self._span
        if after := _ATTRIBUTE_AFTER.match(text, end):
            parses = self._words.analyser.parse(after[1])
            own = (p for p in parses if p.normal_form == "который" or _is_attribute(p, noun))
            fitting = [p for p in own if _matches(p, noun)]
            fitting.sort(key=lambda parse: parse.tag.case != noun.tag.case)
            is_nearest = text[end] == "," or not self._has_noun_like(noun, end, after.start(1))
            for parse in fitting[:is_nearest]:
                yield after.span(1), parse
                if after[2] and parse.normal_form == "который" and parse.tag.case != "ablt":
                    yield from self._predicates(noun, *after.span(2))
        if noun.tag.case != "nomn":
            return
        first = _CLAUSE_START.match(text, 0, start).start()  # type: ignore[union-attr]
        yield from self._predicates(noun, first, start)
        yield from self._predicates(noun, end, _CLAUSE_END.match(text, end).end())  # type: ignore[union-attr]

    def _predicates(self, noun: Any, start: int, end: int) -> Iterator[tuple[Span, Any]]:
        for word in _WORD.finditer(self._text, start, end):
            parse = self._words.analyser.parse(word[0])[0]
            is_predicate = parse.tag.POS in ("VERB", "PRTS", "ADJS") and parse.tag.gender
            if is_predicate and _matches(parse, noun):
                yield word.span(), parse

    def _has_noun_like(self, noun: Any, start: int, end: int) -> bool:
        later = _WORD.findall(self._text, start, end)
        return any(_matches(p, noun) for w in later for p in analyses(self._words, w, {"NOUN"}))


def _case_and_number(noun: Any) -> tuple[str, str]:
    return {"gen2": "gent", "loc2": "loct"}.get(noun.tag.case, noun.tag.case), noun.tag.number


def _is_attribute(parse: Any, noun: Any) -> bool:
    return parse.tag.POS == "PRTF" and parse.tag.case == noun.tag.case


def _matches(parse: Any, noun: Any) -> bool:
    tag = parse.tag
    return tag.number == noun.tag.number and (tag.number == "plur" or tag.gender == noun.tag.gender)


def _agreeing(parse: Any, noun: Any) -> str:
    """Give a word the gender of a noun. A relative pronoun keeps the case that it has."""
    tag, case = noun.tag, parse.tag.case
    if case and parse.normal_form != "который":
        case = _case_and_number(noun)[0]
    wanted = parse.tag.POS, case, tag.number, tag.gender if tag.number == "sing" else None
    with_animacy = case == "accs" and inflected(parse, *wanted, tag.animacy)
    return with_animacy or inflected(parse, *wanted) or parse.word
