"""Tidying a glossary's wordings, and the forms under which a source may hold them."""

import re
import unicodedata
from collections.abc import Callable

import regex

from termweave.text.languages import ENGLISH_FUNCTION_WORDS, base_language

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
# Where these are listed, any other word of three letters is a content word: mot, uso, код.
_THREE_LETTERS = {
    "cs": "pro při pod nad bez ale ani aby jak než jen již být byl ten váš své",
    "es": "con del las los una uno por que sin son sus han has hay ser fue más muy así esa ese eso",
    "fr": "les des une aux ces cet est été ont par pas que qui ses son sur vos mes mon nos ils car",
    "it": "del dei nel nei dal dai sul sui con per che non gli una uno tra fra suo sua tuo tua più",
    "nl": "het een van met aan bij uit dat dit die als ook nog kan zal wel mag tot",
    "pl": "dla bez pod nad nie się lub ale czy jak ten był być już aby",
    "pt": "com das dos nas nos aos uma por que não sem são seu sua foi ser tem mas",
    "ru": "для без при под над про или как что это эта эти был вам вас ваш все его уже нет чем",
}
_LONG_FUNCTION_WORDS = {
    language: frozenset(words.split())
    for language, words in {
        "de": "sie der die das ein eine einen einem einer eines diese dieser dieses diesen diesem "
        "ihr ihre ihren ihrem ihrer ihres nicht kein keine keinen oder aber wenn dass dann auch "
        "noch sich sind wird werden wurde wurden kann können muss müssen soll sollen haben sein "
        "nach über unter durch beim alle bitte bereits damit hier mehr",
        "es": "para como este esta estos estas está están todos todas pero cuando desde entre "
        "sobre puede pueden debe sido será cada favor",
        "fr": "dans pour avec cette votre vous nous sont être peut doit tous toutes veuillez",
        "it": "dell della delle dello degli nella alla questo questa sono essere",
        "pt": "para pelo pela este esta como todos",
        "ru": "если чтобы этот этого этой этом быть будет будут были было может можете нужно также "
        "после только всех пожалуйста",
    }.items()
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
_VERB_STEM = re.compile(r"(.*[aeiouy].*?)(?:(?<!e)ed|ing)")
# Nouns in their own right, which no entry for a verb is meant for.
_NOT_PARTICIPLES = frozenset({"setting", "meeting", "heading", "warning", "listing", "string"})
_BEFORE_VERB = re.compile(
    r"(?:\b(?:please|cannot|(?:do|could|will) not|(?:you|we) (?:can|must|may|should|will))|n't) $"
)
_BEFORE_INFINITIVE = re.compile(r"(?:^|[.:!?] |\b(?:to|and|or|then|can|will|must) )$")
_DETERMINER = re.compile(r" (?:the|an?|your|their|its|this|these|it|them)\b(?! (?:is|was)\b)")
_AFTER_PLURAL = re.compile(r" *(?:$|[.,:;!?)]|(?:of|in|from|are|were|have|will|can)\b)")
_SUBJECT = re.compile(r"\b(?:it|this|that|which|who|when \w+ \w+|if \w+ \w+) $")
_ARTICLE = re.compile(r"\b(?:an?|the|your|their|its|no) $")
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


def is_function_word(word: str, language: str) -> bool:
    """Tell whether a word is an article, a preposition or the like, by a list or by its length."""
    base = base_language(language)
    if base == "en":
        return word.lower() in ENGLISH_FUNCTION_WORDS
    if len(word) == 3 and base in _THREE_LETTERS and word.islower():
        return word in _THREE_LETTERS[base].split()
    return (len(word) < 4 and word.islower()) or word.lower() in _LONG_FUNCTION_WORDS.get(base, ())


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


def english_verb_lemmas(word: str, lemma_of: Callable[[str], str]) -> list[str]:
    """List the verbs of which a word in lower case could be the past or the participle."""
    if not (stem := _VERB_STEM.fullmatch(word)):
        return [] if word.endswith("s") else [lemma_of(word)]  # an irregular verb: sent, chosen
    if (lemma := lemma_of(word)) != word:
        return [lemma]
    regular = [
        f"{stem[1]}e",
        stem[1],
        re.sub(r"(.)\1$", r"\1", stem[1]),
        re.sub("i$", "y", stem[1]),
    ]
    return [] if word in _NOT_PARTICIPLES else regular


def is_used_as_verb(text: str, start: int, end: int) -> bool:
    """Tell whether the words round an English phrase leave no doubt that it is a verb."""
    before = text[max(0, start - 30) : start].lower()
    takes_object = _BEFORE_INFINITIVE.search(before) and _DETERMINER.match(text, end)
    return bool(takes_object or _BEFORE_VERB.search(before))


def is_used_as_noun(text: str, start: int, end: int) -> bool:
    """Tell the same of a noun. After an article, a capital marks a label: the Save button."""
    if text.endswith("s", start, end) and _AFTER_PLURAL.match(text, end):
        is_plural = not text.endswith("ss", start, end)
        if is_plural and not _SUBJECT.search(text[max(0, start - 30) : start].lower()):
            return True
    return text[start].islower() and bool(_ARTICLE.search(text[max(0, start - 30) : start].lower()))
