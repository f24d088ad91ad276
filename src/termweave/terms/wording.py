"""Tidying a glossary's wordings, and the forms under which a source may hold them."""

import re
import unicodedata

import regex

from termweave.text.languages import base_language

# Not the brackets of "items[0]", "printf()" or "O(n)", which are part of the term.
_GLOSS = re.compile(
    r"(?:(?<![A-Za-z0-9])[(（]|[(（](?=s\)|[^()（）]{2})|（)[^()（）]*+[)）]"
    r"|(?<![A-Za-z0-9])\[[^\[\]]*+\]|［[^［］]*+］|【[^【】]*+】|〔[^〔〕]*+〕"
)
_UNTIDY = re.compile(r"[(（\[［【〔\t-\r\xa0]|  ")
_MAX_GLOSS_DEPTH = 3
_ACRONYM = regex.compile(r"[\d.]*+\p{Lu}[\p{Lu}\d&./+#_-]*+")
_PLAIN = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | str.maketrans("’‘‐‑", "''--")
_NEEDS_PLAIN = re.compile("[！-～’‘‐‑]")

# Kept short: "off", "down" and "more" are labels that a glossary may well fix.
_FUNCTION_WORDS = {
    "en": "a an the this that these those some any each no not and or but nor so if as than then "
    "of to in on at by for from with without into onto upon over under about via per "
    "i me my we us our you your he him his she her it its they them their there "
    "who whom whose which what when where why how am is are was were be been being "
    "do does did has have had can could shall should will would must may might s t",
    "ja": "は が を に へ と で の も や か な ね よ だ た て し から まで より など です ます "
    "する ある いる なる ない こと もの これ それ あれ この その あの",
    "de": "der die das den dem des ein eine einer und oder aber nicht zu in im an am auf aus bei "
    "mit nach von vor für ich du er sie es wir ist sind",
    "es": "el la los las un una y o pero no a de del en con por para que se es son",
    "fr": "le la les un une des du et ou mais ne pas à de en dans sur avec par pour que qui "
    "je tu il elle on nous vous est sont",
}
_IRREGULAR_PLURALS = {
    "child": "children",
    "criterion": "criteria",
    "foot": "feet",
    "mouse": "mice",
    "person": "people",
    "phenomenon": "phenomena",
    "quiz": "quizzes",
    "tooth": "teeth",
}
# An ending, and what may replace it. Where English has both plurals, both count.
_PLURAL_ENDINGS = {
    "y": ["ies", "ys"],
    "is": ["es", "ises"],
    "us": ["uses", "i"],
    "um": ["ums", "a"],
    "ex": ["exes", "ices"],
    "ix": ["ixes", "ices"],
    "s": ["ses"],
    "x": ["xes"],
    "z": ["zes"],
    "sh": ["shes"],
    "ch": ["ches", "chs"],
    "o": ["oes", "os"],
    "f": ["ves", "fs"],
    "ife": ["ives"],
    "man": ["men", "mans"],
}
_ENDINGS_LONGEST_FIRST = tuple(sorted(_PLURAL_ENDINGS, key=len, reverse=True))
_NOT_PLURALS = frozenset({"news", "its", "his", "has", "was", "does", "this", "thus", "https"})


def tidy(wording: str) -> str:
    """The wording without bracketed glosses or stray whitespace, in NFC."""
    wording = unicodedata.normalize("NFC", wording)
    if not _UNTIDY.search(wording):
        return wording.strip()
    bare = wording
    for _ in range(_MAX_GLOSS_DEPTH):
        bare, count = _GLOSS.subn("", bare)
        if not count:
            break
    return " ".join((bare.strip() or wording).split()).replace(" ,", ",")


def plain(text: str) -> str:
    """Full-width ASCII and typographic apostrophes as ASCII, each character in its place."""
    return text.translate(_PLAIN) if _NEEDS_PLAIN.search(text) else text


def lookup_form(wording: str) -> str:
    """Normalise a wording for comparison with the words of a source. Letter case stays."""
    if not wording.isascii():
        wording = plain(unicodedata.normalize("NFC", wording))
    return " ".join(wording.split())


def is_acronym(form: str) -> bool:
    return form.isupper() and _ACRONYM.fullmatch(form) is not None


def function_words(language: str) -> frozenset[str]:
    return frozenset(_FUNCTION_WORDS.get(base_language(language), "").split())


def english_plurals(form: str) -> list[str]:
    """The plurals of a lower-case phrase: "user account" and "point of sale" alike."""
    head, of, tail = form.partition(" of ")
    plurals = _plurals_of_last_word(form)
    return (
        plurals + [plural + of + tail for plural in _plurals_of_last_word(head)] if of else plurals
    )


def _plurals_of_last_word(phrase: str) -> list[str]:
    word = phrase.rpartition(" ")[2]
    if len(word) < 2 or f"{word}s" in _NOT_PLURALS:
        return []
    if word in _IRREGULAR_PLURALS:
        return [f"{phrase}s", phrase.removesuffix(word) + _IRREGULAR_PLURALS[word]]
    if len(word) > 2 and word.endswith(_ENDINGS_LONGEST_FIRST):
        ending = next(filter(word.endswith, _ENDINGS_LONGEST_FIRST))
        return [phrase.removesuffix(ending) + plural for plural in _PLURAL_ENDINGS[ending]]
    return [f"{phrase}s"]
