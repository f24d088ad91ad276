"""Finding any inflected form of a wording in a translation."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice, product
from typing import NamedTuple

import regex

from termweave.morphology import morphology
from termweave.morphology.base import CACHED_WORDS
from termweave.morphology.compounds import find_in_compound, modifier_forms
from termweave.morphology.japanese import Japanese
from termweave.terms.wording import is_function_word
from termweave.text.languages import WORD_CHARACTER, uses_spaces

Span = tuple[int, int]

MOST_SPELLINGS = 120
LONGEST_GAP = 2  # function words between two words of a phrase, in place of its own
_WORD = regex.compile(rf"{WORD_CHARACTER}+", regex.V1)
_PHRASE = regex.compile(rf"{WORD_CHARACTER}+(?:[ '’-]{WORD_CHARACTER}+)*", regex.V1)
_BETWEEN_WORDS = regex.compile(r"[\s'’‐‑-]+")
# A sentence, a quotation or a label may open with a capital. U+FFFC stands for a placeholder.
_OPENING = regex.compile(r"""(?r)(?:^|[.!?:;…"'«»„“”‚‘(\[¿¡*•>|/→—–\n\t\ufffc]|\s-)[\s&_]*\Z""")
_SENTENCE_END = regex.compile(r"[.!?]\s")
_CLAUSE_END = regex.compile(r"\s*(?:$|[^\w\s]|(?:und|oder|bzw|als|wie)\b)")
_JOINS_ON = regex.compile(r"-|[*:_/]in")  # Anmeldungs-ID, Kund*innen
_REFLEXIVE = regex.compile(r"^(?:sich |zich |se |s['’])| (?:się|se|si)$")


class Word(NamedTuple):
    text: str
    start: int
    end: int


@lru_cache(1000)
def words_of(text: str) -> list[Word]:
    return [Word(match[0], *match.span()) for match in _WORD.finditer(text)]


def opens_sentence(text: str, index: int) -> bool:
    return _OPENING.match(text, max(0, index - 20), index) is not None


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


class Inflector:
    """Finds and spells the forms of wordings in one language."""

    def __init__(self, language: str) -> None:
        self.language, self.morphology = language, morphology(language)
        self.spellings = lru_cache(CACHED_WORDS)(self._spellings)
        self._find_in_word = lru_cache(CACHED_WORDS)(self._find_in_word_afresh)
        self.derived = lru_cache(CACHED_WORDS)(self._derived)
        self.lemmas = lru_cache(CACHED_WORDS)(self._lemmas)

    def spans(self, wording: str, text: str, any_capital: bool) -> Iterator[Span]:
        """Yield each place where the text has a form of the wording.

        A capital counts where the language has one, and with `any_capital` everywhere.
        """
        if isinstance(self.morphology, Japanese):
            yield from _japanese_spans(self.morphology, wording, text)
        elif uses_spaces(self.language) and _PHRASE.fullmatch(wording):
            parts = _WORD.findall(_REFLEXIVE.sub("", wording))
            any_capital = any_capital or self.morphology.capitalises_nouns
            spans = list(self._phrase_spans(parts, text, any_capital))
            yield from spans or self._scattered_spans(parts, text, any_capital)

    def plural(self, wording: str) -> str:
        """Put a noun in the plural, or the head of a phrase: its last word or its first."""
        words = wording.split(" ")
        if len(words) == 1 or self.morphology.makes_compounds or self.morphology.language == "en":
            rest, last = regex.match(r"(.*?)(\w*)$", wording).groups()  # type: ignore[union-attr]
            return rest + self._plural_of_word(last) if last else wording
        return " ".join([self._plural_of_word(words[0]), *words[1:]])

    def _derived(self, wording: str, as_action: bool, as_modifier: bool) -> list[str]:
        """List the words that grammar puts in a wording's place: action nouns, and adjectives."""
        words, lemma = self.morphology, self.lemmas(wording)[-1]
        return words.action_nouns(lemma) * as_action + words.adjectives(lemma) * as_modifier

    def _plural_of_word(self, word: str) -> str:
        lemma = self.lemmas(word)[0]
        if self.morphology.word_class(lemma) == "verb" or (
            self.morphology.capitalises_nouns and word.islower()
        ):
            return word
        plural = self.morphology.plural(lemma)
        return capitalised(plural) if word[0].isupper() else plural

    def _spellings(self, wording: str) -> list[str]:
        """List the forms of a wording that are fit to write, the wording itself first."""
        if not (uses_spaces(self.language) and _PHRASE.fullmatch(wording)):
            return list(self.morphology.attested_forms(wording))
        pieces = regex.split(rf"({_BETWEEN_WORDS.pattern})", wording)
        options = [
            self._piece_spellings(piece, "".join(pieces[i + 1 : i + 2]))
            for i, piece in enumerate(pieces)
        ]
        while (widest := max(options, key=len)) and _product_size(options) > MOST_SPELLINGS:
            widest.pop()
        return list(dict.fromkeys([wording, *map("".join, product(*options))]))

    def _piece_spellings(self, piece: str, separator: str) -> list[str]:
        is_fixed = separator not in ("", " ") or is_function_word(piece, self.language)
        if is_fixed or not piece.isalpha():
            return [piece]
        return [
            form for lemma in self.lemmas(piece) for form in self.morphology.attested_forms(lemma)
        ]

    def _lemmas(self, part: str) -> list[str]:
        """List a word of a glossary in the letter cases that the dictionary would have it in."""
        words, lower, upper = self.morphology, part.lower(), capitalised(part)
        if part == lower:
            is_noun = words.capitalises_nouns and words.knows(upper) and not words.knows(lower)
            return [upper, part] if is_noun else [part]
        if part != capitalised(lower) or not words.knows(lower):
            return [part]
        if not words.capitalises_nouns:
            return [lower]
        return (
            [part, lower] if words.word_class(lower) == "verb" or not words.knows(part) else [part]
        )

    def _phrase_spans(self, parts: list[str], text: str, any_capital: bool) -> Iterator[Span]:
        words = words_of(text)
        for index in range(len(words)):
            first = self._match(parts[0], words[index], text, any_capital)
            if first and len(parts) == 1:
                yield first
            elif first and (end := self._rest_ends(parts[1:], words, index, text, any_capital)):
                yield first[0], end
        if len(parts) > 1 and self.morphology.makes_compounds:  # written as one word
            yield from self._phrase_spans(
                [parts[0] + "".join(parts[1:]).lower()], text, any_capital
            )

    def _rest_ends(
        self, parts: list[str], words: list[Word], index: int, text: str, any_capital: bool
    ) -> int | None:
        """Match the parts after word `index`. Function words may vary: `de` may be `de la`."""
        end, gap = words[index].end, 0
        for number, part in enumerate(parts, 1):
            if number < len(parts) and is_function_word(part, self.language):
                gap = LONGEST_GAP
                continue
            while True:
                index += 1
                if index == len(words) or not _BETWEEN_WORDS.fullmatch(
                    text, end, words[index].start
                ):
                    return None
                end = words[index].end
                if found := self._match(part, words[index], text, any_capital):
                    break
                if (gap := gap - 1) < 0 or not is_function_word(words[index].text, self.language):
                    return None
            gap = 0
        return found and found[1]

    def _scattered_spans(self, parts: list[str], text: str, any_capital: bool) -> Iterator[Span]:
        """Find a verb that stands apart from the rest of its phrase. The span is the verb's."""
        verbs = [
            p
            for p in (parts[0], parts[-1])
            if self.morphology.word_class(self.lemmas(p)[-1]) != "other"
        ]
        if len(parts) == 1 or not verbs:
            return
        others = [p for p in parts if p != verbs[0] and not is_function_word(p, self.language)]
        for start, end in self._phrase_spans(verbs[:1], text, any_capital):
            sentence = _sentence_round(text, start)
            if all(any(self._phrase_spans([part], sentence, any_capital)) for part in others):
                yield start, end

    def _match(self, part: str, word: Word, text: str, any_capital: bool) -> Span | None:
        found = self._find_in_word(part, word.text)
        if found is None:
            return None
        start, end, needs = found
        if needs == "capital" and not (any_capital or opens_sentence(text, word.start)):
            return None
        if needs == "hyphen" and not _JOINS_ON.match(text, word.end):
            return None
        if needs.startswith("+") and not self._particle_follows(needs[1:], text, word.end):
            return None
        return word.start + start, word.start + end

    def _find_in_word_afresh(self, part: str, word: str) -> tuple[int, int, str] | None:
        """Find a form of `part` in a word, and say what else it needs in order to count.

        That is nothing, a place for a `capital`, a `hyphen` after it, or `+` and a later particle.
        """
        words, lower = self.morphology, word.lower()
        for lemma in self.lemmas(part):
            if word == part or words.is_form(word, lemma):
                return 0, len(word), ""
            if self._is_capitalised_form(word, lemma):
                return 0, len(word), "" if part[0].isupper() else "capital"
            if (parts := words.separated(lemma)) and lower in words.forms(parts[1]):
                return 0, len(word), f"+{parts[0]}"
            if words.makes_compounds and len(lower) == len(word):
                if lower in modifier_forms(words, lemma):
                    return 0, len(word), "hyphen"
                if found := find_in_compound(words, lemma, lower):
                    return found[0], found[1], "hyphen" * found[2]
        return None

    def _is_capitalised_form(self, word: str, lemma: str) -> bool:
        words = self.morphology
        if word.isupper():
            return any(form.upper() == word for form in words.forms(lemma))
        if not (word[0].isupper() and words.is_form(word[0].lower() + word[1:], lemma)):
            return False
        # Löschen is a form of löschen, but Speicher is a word of its own beside speichern.
        is_short = words.capitalises_nouns and len(word) <= len(lemma) and word.lower() != lemma
        return not (is_short and words.lexicon.paradigm(word) and words.word_class(lemma) == "verb")

    def _particle_follows(self, particle: str, text: str, position: int) -> bool:
        stop = _SENTENCE_END.search(text, position)
        later = (
            w for w in words_of(text) if position < w.start < (stop.end() if stop else len(text))
        )
        # German ends the clause with it, and elsewhere the same word is a preposition.
        anywhere = not self.morphology.capitalises_nouns
        return any(
            w.text == particle and (anywhere or _CLAUSE_END.match(text, w.end)) for w in later
        )


@cache
def inflector(language: str) -> Inflector:
    return Inflector(language)


def _japanese_spans(words: Japanese, wording: str, text: str) -> Iterator[Span]:
    forms = words.forms(wording)
    for form in sorted(forms, key=len, reverse=True) if len(forms) > 1 else ():
        for match in regex.finditer(regex.escape(form), text):
            if words.is_form_at(text, *match.span(), wording):
                yield match.span()


def _sentence_round(text: str, index: int) -> str:
    edges = [0, *(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]
    return text[max(e for e in edges if e <= index) : min(e for e in edges if e > index)]


def _product_size(options: list[list[str]]) -> int:
    return sum(1 for _ in islice(product(*options), MOST_SPELLINGS + 1))
