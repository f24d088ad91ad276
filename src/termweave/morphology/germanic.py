"""What German and Dutch add: separable verbs, and German's participles and plurals."""

import re
from collections.abc import Iterator
from itertools import chain

from termweave.morphology.base import Morphology, WordClass

PARTICLES = {
    "de": """ab an auf aus bei bereit dar durch ein fehl fern fest fort frei gegen her herab heran
        heraus herein herunter hin hinaus hinein hinzu hoch los mit nach nieder runter statt teil
        um vor voran voraus weg weiter wieder wiederher zu zurecht zurück zusammen""",
    "nl": "aan af bij binnen door goed in mee na neer om op over samen terug toe uit vast voor weg",
}
ADJECTIVE_ENDINGS = ("e", "em", "en", "er", "es")
SHORTEST_PART = 4
_FEMININE = re.compile(r"(?:[^r]ung|rung|heit|keit|schaft|ion|tät|ik|enz|anz|ugnis|aubnis)$")
_WEAK = re.compile(
    r"(?:kunde|name|kollege|experte|zeuge|bote|buchstabe|ent|ant|ist|mensch|herr|oge)$"
)
_PARTICIPLE = re.compile(r"(?<!s)(?<!te)t$|[^r]tet$|^(?:be|er|ver|\w*ge)\w+(?:sst|en)$")


class Germanic(Morphology):
    def __init__(self, language: str) -> None:
        super().__init__(language)
        self._particles = sorted(PARTICLES[language].split(), key=len, reverse=True)

    def _separated(self, verb: str) -> tuple[str, str] | None:
        if not verb.islower():
            return None
        # The dictionary shows the rarer particles by an infinitive with zu: sicherzustellen.
        shown = (verb[:n] for n in range(2, len(verb)) if self.knows(f"{verb[:n]}zu{verb[n:]}"))
        for particle in chain(self._particles, shown):
            rest = verb.removeprefix(particle)
            if rest != verb and self.knows(rest) and Morphology._word_class(self, rest) != "other":
                return particle, rest
        return None

    def _word_class(self, word: str) -> WordClass:
        parts = self.separated(word)
        return super()._word_class(parts[1] if parts else word)

    def _forms(self, word: str) -> Iterator[str]:
        if parts := self.separated(word):
            particle, verb = parts
            yield from (particle + form for form in self.forms(verb))
        elif not self.knows(word) and (head := self._head(word)):
            modifier = word[: -len(head)]
            yield from (modifier + form.lower() for form in self.forms(head))
            return
        yield from super()._forms(word)

    def _head(self, compound: str) -> str | None:
        """Find the longest known word that ends an unknown one, which then inflects like it."""
        tails = (compound[start:] for start in range(2, len(compound) - SHORTEST_PART + 1))
        is_noun = self.capitalises_nouns and compound[0].isupper()
        heads = map(str.capitalize, tails) if is_noun else tails
        return next(
            (h for h in heads if self.lexicon.paradigm(self.lemma(h)) and self.knows(h)), None
        )


class German(Germanic):
    capitalises_nouns = True

    def plural(self, word: str) -> str:
        if not self.knows(word) and (head := self._head(word)):
            return word[: -len(head)] + self.plural(head).lower()
        if not self.is_lemma(word) or self.word_class(word) == "verb":
            return word
        forms = self.forms(word)[1:]
        # The dative plural adds an n, unless the plural ends in n or s.
        with_dative = [form for form in forms if f"{form}n" in forms]
        if with_dative:
            return max(with_dative, key=lambda form: (sum(map(form.count, "äöü")), len(form)))
        if word.endswith(("er", "el", "en")) and f"{word}s" in forms:
            return word
        return next((f for ending in "ns" for f in forms if f.endswith(ending)), word)

    def _forms(self, word: str) -> Iterator[str]:
        forms = list(super()._forms(word))
        if (
            not (self.is_lemma(word) or word.startswith(self.lemma(word))) and word[0].isupper()
        ):  # Daten is not Datum
            forms = [form for form in forms if form.startswith(word)]
        yield from forms
        if word[0].isupper() and word[-1] in "aeiouy":  # the dictionary has Codes under Codex
            yield f"{word}s"
        if self.word_class(word) == "verb":
            parts = self.separated(word)
            forms += [self.participle(word), self.third_person(word), self.imperative(word)]
            yield from forms[-3:]
            with_zu = [f"{parts[0]}zu{parts[1]}"] if parts else []
            yield from with_zu
            # A participle declines. The few other forms that this takes in make no real word.
            participles = [
                *(f"{own}d" for own in (word, *with_zu)),
                *(form for form in forms if _PARTICIPLE.search(form)),
            ]
            yield from (own + ending for own in participles for ending in ADJECTIVE_ENDINGS)

    def is_feminine(self, noun: str) -> bool:
        """Tell by the paradigm: a feminine noun has no genitive in -s."""
        head = noun if self.knows(noun) else self._head(noun) or noun
        forms = self.lexicon.paradigm(head)
        if _FEMININE.search(head) or not forms:
            return bool(_FEMININE.search(head))
        has_genitive = any(form.endswith("s") for form in forms)
        return not (has_genitive or self.is_weak(head) or head.endswith(("s", "x", "z")))

    def is_weak(self, noun: str) -> bool:
        """Tell a masculine noun that ends in -n in every case but the nominative."""
        return bool(_WEAK.search(noun.lower())) and self.plural(noun).endswith("n")

    def is_declined_adjective(self, word: str) -> bool:
        lower = word.lower()
        stem = re.sub(r"(?<=e)[mnrs]$", "", lower)
        if not stem.endswith("e"):
            return False
        is_infinitive = self.lemma(lower) == lower and self.word_class(lower) == "verb"
        is_adjective = (
            self.knows(f"{stem}m")
            or re.search("(te|nde|ige|liche|ische|bare|ene)$", stem) is not None
        )
        return (
            is_adjective and not is_infinitive and stem not in ("bitte", "heute", "hinte", "unte")
        )

    def may_be_verb(self, word: str) -> bool:
        lower = word.lower()
        is_verb = self.word_class(self.lemma(lower)) != "other" and self.knows(lower)
        if (
            word[0].isupper()
            and self.lexicon.paradigm(self.lemma(word))
            and self.lemma(word)[0].isupper()
        ):
            # das Löschen and die Ausgewählten, but not die Suche
            return (is_verb and self.lemma(lower) == lower) or bool(
                re.search(r"ge\w+te[mnrs]?$", lower)
            )
        return word.isalpha() and (is_verb or bool(re.search(r"(t|nd|ge\w+en)(e[mnrs]?)?$", lower)))

    def participle(self, verb: str) -> str:
        particle, rest = self.separated(verb) or ("", verb)
        known = self.lexicon.paradigm(rest)
        if strong := [
            f for f in known if re.fullmatch(r"ge\w+(t|en)", f) and not rest.startswith(f[:4])
        ]:
            return particle + min(strong, key=lambda form: (not form.endswith("t"), len(form)))
        weak = self._stem(rest) + "t"
        if known and f"{weak}e" not in known:  # strong, and without ge-: verbunden
            strong = [f for f in (*known, rest) if f.endswith("en") and self.knows(f"{f}er")]
            return particle + next(iter(strong), weak)
        return particle + next((f for f in (f"ge{weak}", weak) if self.knows(f)), weak)

    def third_person(self, verb: str) -> str:
        particle, rest = self.separated(verb) or ("", verb)
        changed = (
            rest[:-2].replace(*vowels).removesuffix("t") + "t"
            for vowels in (("e", "i"), ("a", "ä"), ("eh", "ieh"))
        )
        weak, known = self._stem(rest) + "t", self.lexicon.paradigm(rest)
        is_weak = f"{weak}e" in known
        return particle + (
            weak if is_weak else next((form for form in changed if form in known), weak)
        )

    def imperative(self, verb: str) -> str:
        return re.sub("e?n$", "e", verb)

    @staticmethod
    def _stem(verb: str) -> str:
        """Return what a weak verb's -t follows: lösch, but bearbeite."""
        stem = re.sub("e?n$", "", verb)
        return stem + "e" * bool(re.search("[td]$|[^aeiouäöülrhmn][mn]$|chn$", stem))
