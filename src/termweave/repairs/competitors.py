"""The stretches of a translation that could be its wording for a word of the source."""

from collections.abc import Iterable, Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import regex

from termweave.morphology import morphology
from termweave.morphology.compounds import dictionary_form, possible_joints
from termweave.terms.inflection import Span, capitalised
from termweave.terms.matching import is_joined
from termweave.terms.wording import is_function_word
from termweave.text.languages import uses_spaces
from termweave.text.placeholders import without_placeholders
from termweave.text.words import WordSplitter

SUSPECT_WORDS, SUSPECT_PHRASES = 4, 2
LONGEST_PHRASE = 4  # words, function words included
# A hyphen parts two words, unless one is as short as in E-Mail and Add-on.
_WORD = regex.compile(r"(?:\b\p{L}-)?[\p{L}\p{M}\p{N}]+(?:-\p{Ll}{2}\b)?")
_IDENTIFIER = regex.compile(r"(?a)\b\w+(?:[._]\w{2,})+")  # such as a file's name
_PHRASE = regex.compile(r"[\p{L}\p{M}\p{N} '’・-]+")
_NEGATION = regex.compile(r"(?ri)\b(?:nicht|niet|non|no|não|nie|не)[ -]\Z")
_NEGATIVE_PREFIX = regex.compile(r"(?i)i[nml]|un|non|dis")
_ENGLISH_NEGATION = regex.compile(r"(?i)\b(?:not?|non|cannot|never|unable|fail\w*)\b|n['’]t")
_WORD_BEFORE, _WORD_AFTER = regex.compile(r"(?r)\p{L}+[ -]\Z"), regex.compile(r"[ -]\p{L}+")


class Stretch(NamedTuple):
    span: Span
    loss: float  # in nats, once the source word is hidden
    is_compound: bool = False


def stretches(
    text: str, loss: np.ndarray, held: list[Span], splitter: WordSplitter
) -> list[Stretch]:
    """List the stretches in and round the words that lose most. None touches a span in `held`."""
    words, language = _words(text, splitter), splitter.language
    is_content = [
        not (uses_spaces(language) and is_function_word(text[a:b], language)) for a, b in words
    ]
    losses = [
        loss[a:b].clip(0).sum() if own else -1
        for (a, b), own in zip(words, is_content, strict=True)
    ]
    suspects = [index for index in np.argsort(losses)[::-1][:SUSPECT_WORDS] if is_content[index]]
    found = [part for index in suspects for part in _parts(text, words[index], loss, language)]
    for index in suspects[:SUSPECT_PHRASES]:  # a phrase's first words take most of its loss
        before = next((i for i in (index - 1, index - 2) if i >= 0 and is_content[i]), index)
        for first, last in product({before, index}, range(index, len(words))):
            span = words[first][0], words[last][1]
            is_phrase = is_content[first] and is_content[last] and _PHRASE.fullmatch(text, *span)
            if 0 < last - first < LONGEST_PHRASE and is_phrase:
                found.append(Stretch(span, losses[index]))
    free = _free_spans(text, (own.span for own in found), held)
    return list(dict.fromkeys(own for own in found if own.span in free))


def whole_words(text: str, spans: Iterable[Span], held: list[Span]) -> list[Span]:
    """Keep the free spans that are no part of a longer word, as Bild is of Bildschirm."""
    whole = (span for span in spans if not any(is_joined(text, edge) for edge in span))
    return sorted(_free_spans(text, whole, held))


def _free_spans(text: str, spans: Iterable[Span], held: list[Span]) -> set[Span]:
    """Keep the spans that touch neither an identifier nor one of `held`."""
    taken = [*held, *(match.span() for match in _IDENTIFIER.finditer(text))]
    return {(a, b) for a, b in spans if not any(start < b and a < end for start, end in taken)}


def _words(text: str, splitter: WordSplitter) -> list[Span]:
    spans, position = [], 0
    for word in splitter.split(without_placeholders(text)):
        spans += [(position + own.start(), position + own.end()) for own in _WORD.finditer(word)]
        position += len(word)
    return spans


def _parts(text: str, word: Span, loss: np.ndarray, language: str) -> Iterator[Stretch]:
    """Yield the word, and each run of its parts if it is a compound."""
    joints = [word[0] + cut for cut in possible_joints(morphology(language), text[slice(*word)])]
    for start, end in combinations([word[0], *joints, word[1]], 2):
        if end - start > 2 or (start, end) == word:
            is_compound = any(start + 2 < joint < end - 2 for joint in joints)
            yield Stretch((start, end), loss[start:end].clip(0).sum(), is_compound)


def on_its_own(phrase: str, language: str, is_noun: bool) -> list[str]:
    """Spell a stretch as a translation of one word would have it: as it is, and as its lemma."""
    words = morphology(language)
    if words.capitalises_nouns and is_noun:
        phrase = capitalised(phrase)
    elif phrase[1:].islower():
        phrase = phrase.lower()
    undeclined = regex.sub(r"(?<=t)e[mnrs]?$", "", phrase) if words.capitalises_nouns else phrase
    return list(
        dict.fromkeys([phrase, dictionary_form(words, phrase), *[undeclined] * (not is_noun)])
    )


def with_neighbours(source: str, span: Span, language: str) -> list[str]:
    """List a source word with the content word before it, and with the one after it."""
    start, end = span
    before, after = _WORD_BEFORE.match(source, 0, start), _WORD_AFTER.match(source, end)
    phrases = [(before, slice(before.start(), end))] if before else []
    phrases += [(after, slice(start, after.end()))] if after else []
    return [
        source[part]
        for word, part in phrases
        if not is_function_word(word[0].strip(" -"), language)
    ]


def with_negation(text: str, span: Span, source: str, mention: Span) -> Span:
    """Widen a span over a negation that translates a prefix: "invalid" as "nicht gültig"."""
    negation = _NEGATION.match(text, 0, span[0])
    is_prefix = _NEGATIVE_PREFIX.match(source, mention[0]) and not _ENGLISH_NEGATION.search(source)
    return (negation.start(), span[1]) if negation and is_prefix else span
