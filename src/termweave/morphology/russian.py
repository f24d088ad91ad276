"""Russian, from pymorphy3, which also has participles and predicts unknown words."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from termweave.morphology.base import Morphology, WordClass

# An imperfective verb and its perfective partner are one term: удалять, удалить.
_ASPECTS = [
    pair.split("/")
    for pair in """ять/ить ать/ить авать/ать ывать/ать ывать/ыть ивать/ить лять/ить жать/зить
    ирать/рать аивать/оить авливать/овить щать/тить скать/стить""".split()  # noqa: SIM905
]


class Russian(Morphology):
    @cached_property
    def analyser(self) -> Any:
        import pymorphy3

        return pymorphy3.MorphAnalyzer()

    def knows(self, word: str) -> bool:
        return self.analyser.word_is_known(word)

    def is_lemma(self, word: str) -> bool:
        return self.lemma(word) == word

    def _word_class(self, word: str) -> WordClass:
        return "verb" if self.parse(word).tag.POS == "INFN" else "other"

    def plural(self, word: str) -> str:
        form = self.parse(word).inflect({"plur"})
        return _cased(form.word, word) if form else word

    def parse(self, word: str, animacy: str | None = None) -> Any:
        """Return the likeliest analysis of a word as a glossary would give it.

        Where a noun may be animate or not, as an unknown one may, `animacy` decides.
        """
        parses = self.analyser.parse(word)
        plain = [p for p in parses if p.tag.POS == "INFN" or p.tag.case == "nomn"]
        plain.sort(key=lambda own: bool(animacy and own.tag.animacy not in (None, animacy)))
        return min(plain, key=lambda own: own.tag.POS == "PRTF", default=parses[0])

    def _lemma(self, word: str) -> str:
        parse = self.analyser.parse(word)[0]
        return parse.normal_form if parse.is_known else word

    def _forms(self, word: str) -> Iterator[str]:
        if word.isascii():
            return
        is_verb = self.word_class(word) == "verb"
        for lemma in self.with_partners(word.lower()) if is_verb else [word]:
            for form in self.parse(lemma).lexeme:
                if "Abbr" not in form.tag and "Cmp2" not in form.tag:
                    yield from (_cased(f, word) for f in (form.word, form.word.replace("ё", "е")))

    def with_partners(self, verb: str) -> list[str]:
        """List a verb in both aspects, and their passives in -ся."""
        swaps = [*_ASPECTS, *([second, first] for first, second in _ASPECTS)]
        others = [verb.removesuffix(old) + new for old, new in swaps if verb.endswith(old)]
        aspect = self.parse(verb).tag.aspect
        verbs = [verb, *(v for v in others if self.knows(v) and self.parse(v).tag.aspect != aspect)]
        return verbs + [f"{own}ся" for own in verbs if self.knows(f"{own}ся")]


def _cased(form: str, like: str) -> str:
    return form.capitalize() if like[0].isupper() else form
