"""A dev or test set for one direction: sources, references and required terms."""

from collections.abc import Sequence

from termweave.config.corpus import TermSettings
from termweave.config.text import TextSettings
from termweave.formats.term_lists import read_term_list
from termweave.glossary import Glossary
from termweave.terms.sampling import sample_term_list
from termweave.terms.term import required


def term_file(terms: TermSettings, split: str, target_lang: str) -> str | None:
    """The user's file that the terms come from, if there is one."""
    if terms.lists:
        return terms.lists.replace("{split}", split).replace("{lang}", target_lang)
    return terms.glossary


def required_terms(
    sources: Sequence[str],
    references: list[str],
    direction: str,
    split: str,
    terms: TermSettings,
    text: TextSettings,
) -> list[list[str]]:
    source_lang, target_lang = direction.split("-")
    path = term_file(terms, split, target_lang)
    if path is None:
        return sample_term_list(references, target_lang, text, terms)
    if terms.lists:
        return read_term_list(path, expected=len(sources))
    glossary = Glossary.load(path, source_lang, target_lang)
    return [
        [_target_used(term.targets, reference) for term in required(glossary.terms(source))]
        for source, reference in zip(sources, references, strict=True)
    ]


def _target_used(targets: Sequence[str], reference: str) -> str:
    """A term list has no alternatives: take the reference's choice, or else the preferred one."""
    return max((target for target in targets if target in reference), key=len, default=targets[0])
