"""Showing a model a term in the place of its source side."""

from collections.abc import Sequence

from rapidfuzz.distance import Prefix

from termweave.morphology import morphology
from termweave.terms.inflection import capitalised, inflector
from termweave.terms.lookup import find_mentions
from termweave.terms.proposals import Edit, apply_edits
from termweave.terms.term import Term
from termweave.text.languages import base_language
from termweave.text.placeholders import find_placeholders


def inflection_of(mention: str, language: str) -> str:
    """Return the ending of a source word, such as `s` or `ed`, which its term would hide."""
    word = mention.split()[-1].lower()
    lemma = morphology(language).lemma(word).lower()
    if lemma == word:
        return ""
    if base_language(language) == "en":
        return next((ending for ending in ("s", "ing") if word.endswith(ending)), "ed")
    return word[Prefix.similarity(word, lemma) :]


def is_plural(mention: str, language: str) -> bool:
    words, last = morphology(language), mention.split()[-1]
    lemma = words.lemma(last if words.capitalises_nouns else last.lower())
    if base_language(language) == "en":
        return inflection_of(mention, language) == "s"
    return lemma.lower() != last.lower() == words.plural(lemma).lower()


def stand_in(target: str, mention: str, source_lang: str, target_lang: str) -> str:
    """Give a target the number and the capital of the source word that it is to replace."""
    if is_plural(mention, source_lang):
        target = inflector(target_lang).plural(target)
    has_capital = mention[0].isupper() and not morphology(source_lang).capitalises_nouns
    return capitalised(target) if has_capital and target.islower() else target


def with_terms_inline(
    source: str, terms: Sequence[Term], source_lang: str, target_lang: str
) -> str:
    """Replace each term's source side with its target."""
    edits = []
    for term, spans in zip(
        terms, find_mentions(terms, source, source_lang, target_lang), strict=True
    ):
        for start, end in spans if not find_placeholders(term.text) else ():
            form = stand_in(term.text, source[start:end], source_lang, target_lang)
            edits.append(Edit(start, end, form if term.may_inflect else term.text))
    return apply_edits(source, {edit.start: edit for edit in edits}.values())
