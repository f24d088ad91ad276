"""The changes that the words round a noun may need when another noun takes its place.

No library here knows genders, so these are candidates, and a model chooses among them.
"""

from collections.abc import Iterator

import regex

from termweave.morphology.base import Morphology

# A stretch of the text, and what may replace it.
Change = tuple[int, int, str]

WORDS_BEFORE, WORDS_AFTER = 2, 3
# Each group is one determiner, in its genders. `_` is a space.
_DETERMINERS = {
    "de": "der die das den|dem der|dessen deren|er sie es|ihn sie es",  # as pronouns
    "en": "a an",
    "es": "el la|los las|un una|unos unas|del de_la|al a_la|este esta"
    "|ese esa|ningún ninguna|algún alguna",
    "fr": "le la l'|un une|ce cet cette|du de_la de_l'|au à_la à_l'|de d'|mon ma|ton ta|son sa"
    "|tous toutes",
    "it": "il lo la l'|i gli le|un uno una un'|del dello della dell'|dei degli delle"
    "|al allo alla all'|ai agli alle|nel nello nella nell'"
    "|dal dallo dalla dall'|sul sullo sulla sull'",
    "nl": "de het|deze dit|die dat",
    "pt": "o a|os as|um uma|do da|dos das|no na|nos nas|ao à|pelo pela"
    "|este esta|seu sua|nenhum nenhuma",
}
# Each group is one ending of an adjective, in its genders. `-` is no ending.
_ENDINGS = {
    "cs": "ý á é ou|ého é|- a o",
    "es": "o a|os as",
    "fr": "- e|s es|if ive|el elle|eau elle|er ère",
    "it": "o a|i e",
    "nl": "- e",
    "pl": "y a e ą|i a ie ą|ego ej|ym ą ej",
    "pt": "o a|os as",
}
_WORD = regex.compile(r"\w+(?:['’]| ?)")
_CLAUSE_BEFORE = regex.compile(r"(?r)[\w '’]*\Z")
_CLAUSE_AFTER = regex.compile(r"[\w '’]*")
_RELATIVE = regex.compile(r"(?: \p{Ll}+){0,2}, (?:\w+ )?(d\w+ )(?!\p{Lu})")
_PRONOUN = regex.compile(r"\b((?:er|ihn) )")  # es and sie have too many other uses


def neighbour_changes(words: Morphology, text: str, start: int, end: int) -> Iterator[Change]:
    """Yield each change of gender to one word near the noun at [start, end)."""
    if words.language == "de":
        for found in filter(None, (_RELATIVE.match(text, end), _PRONOUN.search(text, end))):
            yield from _determiner_changes("de", text, *found.span(1))
        return
    before = list(_WORD.finditer(text, _CLAUSE_BEFORE.match(text, 0, start).start(), start))  # type: ignore[union-attr]
    after = list(_WORD.finditer(text, end, _CLAUSE_AFTER.match(text, end).end()))  # type: ignore[union-attr]
    for word in before[-WORDS_BEFORE:]:
        yield from _determiner_changes(words.language, text, word.start(), start)
    for word in before[-WORDS_BEFORE:] + after[:WORDS_AFTER]:
        adjective = word[0].rstrip()
        for form in _other_genders(words, adjective):
            yield word.start(), word.start() + len(adjective), form


def _determiner_changes(language: str, text: str, start: int, limit: int) -> Iterator[Change]:
    stretch = text[start:limit].replace("’", "'")
    for group in _DETERMINERS.get(language, "").split("|"):
        forms = [form.replace("_", " ") + " " * (form[-1] != "'") for form in group.split()]
        for old in (form for form in forms if stretch.lower().startswith(form)):
            for new in (form for form in forms if form != old):
                yield start, start + len(old), new.capitalize() if stretch[0].isupper() else new


def _other_genders(words: Morphology, adjective: str) -> set[str]:
    found = set()
    for group in _ENDINGS.get(words.language, "").split("|"):
        endings = [ending.strip("-") for ending in group.split()]
        for stem in (adjective.removesuffix(own) for own in endings if adjective.endswith(own)):
            found |= {stem + ending for ending in endings if len(stem) > 1}
    lemma = words.lemma(adjective.lower())
    return {
        f for f in found - {adjective} if words.knows(f.lower()) and words.lemma(f.lower()) == lemma
    }
