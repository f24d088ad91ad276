"""What else changes in a German sentence when a noun or a verb takes another's place."""

from collections.abc import Iterator

import regex

from termweave.morphology.agreement import Change
from termweave.morphology.germanic import German

# A row for each case: nominative, accusative, dative, genitive. A column for each gender.
_ARTICLES = "der die das|den die das|dem der dem|des der des"
_LIKE_DER = "er e es|en e es|em er em|es er es"
_LIKE_EIN = "- e -|en e -|em er em|es er es"
_AFTER_DER = "e e e|en e e|en en en|en en en"
_AFTER_EIN = "er e es|en e es|en en en|en en en"
_ALONE = "er e es|en e es|em er em|en er en"
_CONTRACTED = {"im": "in", "am": "an", "vom": "von", "beim": "bei", "zum": "zu"}
NOMINATIVE, ACCUSATIVE, DATIVE, GENITIVE = range(4)
MASCULINE, FEMININE, NEUTER = range(3)
_PREPOSITIONS: dict[str, tuple[int, ...]] = {}
_PREPOSITIONS |= dict.fromkeys(["für", "ohne", "durch", "gegen", "um", "über"], (ACCUSATIVE,))
_PREPOSITIONS |= dict.fromkeys(
    ["mit", "von", "zu", "aus", "bei", "nach", "seit", "zwischen"], (DATIVE,)
)
_PREPOSITIONS |= dict.fromkeys(["in", "an", "auf", "unter", "vor", "neben"], (DATIVE, ACCUSATIVE))
_GENDER_ENDINGS = {
    MASCULINE: regex.compile(r"(?i)(?:[^i]ling|ismus|[st]or|ant|gang|trag|satz|griff|weis|name)$"),
    NEUTER: regex.compile(
        r"(?i)(?:..[^o]ment|[^a]um|lein|[bt]ut|wort|feld|bild|blatt|buch|[gm]ramm)$"
    ),
}
MOST_ADJECTIVES = 3

_WORD_BEFORE = regex.compile(r"(?r)(?<![\w-])(\w+) (?:\ufffc+ )?[\"„»'\ufffc]*\Z")
_PARTICIPLE_STEM = regex.compile(r"(?:t|end|ge\w+en)$")
_BEFORE_QUALIFIER = regex.compile(
    rf"\b(\w+) (?:{'|'.join([*_PREPOSITIONS, *_CONTRACTED])}|oben|unten|zuvor|zuletzt|bereits|neu"
    r"|aktuell|derzeit|gerade|nicht) [^,.:;!?]*\Z"
)
_ADJECTIVE = regex.compile(r"(\w{3,}?)(e[mnrs]?)")
_CLAUSE_END = regex.compile(r"(?=[.!?:;,…](?:\s|$)|\s*$|\s+[(–—-]|\s+(?:und|oder) \p{Ll}+ Sie\b)")
_LAST_WORD = regex.compile(r"(?r) (\w+)\Z")
_SUBJECT = regex.compile(r" (?:Sie|wir|du|ich)\b")
_ENDS_VERBS = regex.compile(
    r" (?:und|oder|bzw|als|\w+en|wird|wurde|ist|hat|kann|muss|soll|will|darf)\b(?! \p{Lu})"
)
_WEAK_PARTICIPLE = regex.compile(r"(?P<stem>\w+t)(?P<ending>e[mnrs]?|)")
_STRONG_PARTICIPLE = regex.compile(r"\w*ge\w+?en(?P<ending>e[mnrs]?|)")
_PRESENT_PARTICIPLE = regex.compile(r"\w+[elr]nd(e[mnrs]?)?")


def _table(cells: str, stem: str = "") -> list[list[str]]:
    return [[stem + cell.strip("-") for cell in row.split()] for row in cells.split("|")]


def _declensions() -> Iterator[tuple[int, list[tuple[str, str]]]]:
    """Yield a case, and for each gender a determiner with the ending of the adjectives after it."""
    tables = [(_table(_ARTICLES), _AFTER_DER), ([[""] * 3] * 4, _ALONE)]
    tables += [(_table(_LIKE_DER, stem), _AFTER_DER) for stem in ("dies", "jed", "welch", "jen")]
    like_ein = ("ein", "kein", "irgendein", "mein", "dein", "sein", "ihr", "unser")
    tables += [(_table(_LIKE_EIN, stem), _AFTER_EIN) for stem in like_ein]
    for determiners, endings in tables:
        for case, rows in enumerate(zip(determiners, _table(endings), strict=True)):
            yield case, list(zip(*rows, strict=True))
    for short, preposition in _CONTRACTED.items():
        feminine = "zur" if short == "zum" else f"{preposition} der"
        yield DATIVE, [(short, "en"), (feminine, "en"), (short, "en")]
    yield ACCUSATIVE, [("in den", "en"), ("in die", "e"), ("ins", "e")]


_DECLENSIONS = list(_declensions())
_DETERMINERS = {form for _, genders in _DECLENSIONS for form, _ in genders if form}


class NounPhrase:
    """The preposition, determiner and adjectives before the noun that starts at `end`."""

    def __init__(self, words: German, text: str, end: int) -> None:
        self._text, self._end, self.start = text, end, end
        self._determiner, self._adjectives = "", list[regex.Match[str]]()
        while len(self._adjectives) <= MOST_ADJECTIVES and (word := self._word_before()):
            adjective = _ADJECTIVE.fullmatch(text, *word.span(1))
            if word[1].lower() in _DETERMINERS:
                self.start, self._determiner = word.start(), word[1].lower()
                break
            is_noun = word[1][0].isupper() and text[: word.start()].rstrip()[-1:].isalnum()
            if is_noun or not (adjective and words.is_declined_adjective(word[1])):
                break
            self.start, self._adjectives = word.start(), [adjective, *self._adjectives]
        if self._adjectives and not self._determiner:
            self._find_distant_determiner()
        word = self._word_before()
        self._cases = _PREPOSITIONS.get(word[1].lower(), ()) if word else ()
        if word and f"{word[1].lower()} {self._determiner}" in _DETERMINERS:
            self.start, self._determiner = word.start(), f"{word[1].lower()} {self._determiner}"

    def in_each_gender(self, was_feminine: bool) -> list[tuple[list[Change], int, int]]:
        """List the phrase as a singular noun of each gender needs it, with the case and gender."""
        readings = [
            (case, genders, gender == FEMININE)
            for case, genders in _DECLENSIONS
            for gender, (determiner, ending) in enumerate(genders)
            if determiner == self._determiner and all(a[2] == ending for a in self._adjectives)
        ]
        readings = [own for own in readings if own[2] == was_feminine] or readings
        readings = [own for own in readings if own[0] in self._cases] or readings
        return [
            (self._declined(*form), case, gender)
            for case, genders, _ in (readings if self.start < self._end else ())
            for gender, form in enumerate(genders)
        ]

    def is_dative_plural(self) -> bool:
        first = self._determiner or "".join(adjective[0] for adjective in self._adjectives[-1:])
        return first.endswith("en") if first else DATIVE in self._cases

    def _find_distant_determiner(self) -> None:
        """Look past the words that qualify a participle: den auf dem Gerät angezeigten Code."""
        if not _PARTICIPLE_STEM.search(self._adjectives[0][1]):
            return
        found = _BEFORE_QUALIFIER.finditer(
            self._text, max(0, self.start - 100), self.start, overlapped=True
        )
        if word := next((own for own in found if own[1].lower() in _DETERMINERS), None):
            self.start, self._determiner = word.start(), word[1].lower()

    def _word_before(self) -> regex.Match[str] | None:
        return _WORD_BEFORE.match(self._text, max(0, self.start - 100), self.start)

    def _declined(self, determiner: str, ending: str) -> list[Change]:
        changes = [(*adjective.span(2), ending) for adjective in self._adjectives]
        if self._determiner:
            cased = determiner.capitalize() if self._text[self.start].isupper() else determiner
            changes.append((self.start, self.start + len(self._determiner), cased))
        return changes


def verb_changes(
    words: German, text: str, start: int, end: int, verb: str
) -> Iterator[list[Change]]:
    """Yield the ways to put `verb` in the place and the form of the verb at [start, end).

    The first change of each writes the verb. Another may move, add or remove a particle.
    """
    old, (own, rest) = text[start:end].lower(), words.separated(verb) or ("", verb)
    particle, stop = _particle_of(words, text, start, end), _clause_end(text, end)
    with_zu = f"{own}zu{rest}" if own else f"zu {verb}"
    if (parts := words.separated(words.lemma(old))) and old == "zu".join(parts):
        yield [(start, end, with_zu)]
        return
    if (
        text.endswith((" zu ", "Zu "), 0, start)
        and old.endswith("n")
        and not _PRESENT_PARTICIPLE.fullmatch(old)
    ):
        yield [(start - len("zu "), end, with_zu)] if own else [(start, end, verb)]
        return
    is_noun = text[start].isupper() and old.endswith("n")
    is_first = _SUBJECT.match(text, end) or not (
        stop == end or is_noun or _ENDS_VERBS.match(text, end)
    )
    for form, is_finite in _forms_like(words, old, verb):
        if is_finite and (particle or (own and is_first)):
            place = particle or (stop, stop)
            yield [(start, end, form.removeprefix(own)), (*place, f" {own}".rstrip())]
        elif not particle:
            yield [(start, end, form)]


def _forms_like(words: German, old: str, verb: str) -> list[tuple[str, bool]]:
    """List the forms of `verb` that may be the same as `old`, each with whether it is finite."""
    if words.word_class(old) == "verb" and words.lemma(old) == old:
        return [(verb, True)]
    if found := _PRESENT_PARTICIPLE.fullmatch(old):
        return [(f"{verb}d{found[1] or ''}", False)]
    if old.endswith("st") and not words.lemma(old).endswith("sen"):  # du sendest
        third = words.third_person(verb)
        return [(third if regex.search("[sßxz]t$", third) else f"{third[:-1]}st", True)]
    weak = _WEAK_PARTICIPLE.fullmatch(old)
    is_strong = _STRONG_PARTICIPLE.fullmatch(old) and not (
        weak and words.knows(old[: weak.end("stem")])
    )
    if found := _STRONG_PARTICIPLE.fullmatch(old) if is_strong else weak:
        may_be_finite = not found["ending"] and not regex.match(r"\w*ge", old)
        finite = [(words.third_person(verb), True)] * may_be_finite
        return [(words.participle(verb) + found["ending"], False), *finite]
    return [(words.imperative(verb), True)]


def _clause_end(text: str, position: int) -> int:
    found = _CLAUSE_END.search(text, position)
    return found.start() if found else len(text)


def _particle_of(words: German, text: str, start: int, end: int) -> tuple[int, int] | None:
    """Find the particle of the verb at [start, end), with the space before it, if it has one."""
    verb, position = words.lemma(text[start:end].lower()), end
    while position < len(text):
        stop = _clause_end(text, position)
        last = _LAST_WORD.match(text, position, stop)
        if last and words.knows(last[1] + verb) and words.separated(last[1] + verb):
            return last.span()
        if not text.startswith(",", stop):  # a relative clause may stand between the two
            break
        position = stop + 1
    return None


def gender_by_ending(noun: str) -> int | None:
    """Tell a masculine noun from a neuter one, where its ending is a safe guide."""
    return next((g for g, ending in _GENDER_ENDINGS.items() if ending.search(noun)), None)
