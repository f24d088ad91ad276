"""Sentences cut into stretches, with their terms and the words that a repair changed marked."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate, groupby
from typing import Any

from rapidfuzz.distance import Indel

from termweave.metrics.consistency import locate, missing_terms
from termweave.metrics.details import Detail
from termweave.metrics.repairs import is_dumped, is_repeated
from termweave.metrics.sacrebleu_scorer import SacrebleuScorer
from termweave.report.results import ScoredSplit
from termweave.terms.matching import Span
from termweave.text.words import WordSplitter

TERM, CHANGED = 1, 2  # The bits of a stretch's marks; sentences.js reads them.

# The page gets text already cut, since JavaScript counts a string's length differently.
Stretches = list[tuple[str, int]]


def sentence_data(scored: ScoredSplit) -> dict[str, Any]:
    source_lang, target_lang = scored.languages
    marker, references = Marker(target_lang), scored.references()
    details = {row["system"]: scored.details(row["system"]) for row in scored.rows}
    terms = [detail.terms for detail in details[scored.featured_system]]
    return {
        "direction": scored.direction,
        "sourceLang": source_lang.replace("_", "-"),
        "targetLang": target_lang.replace("_", "-"),
        "featured": scored.featured_system,
        "sources": scored.sources(),
        "terms": terms,
        "references": list(map(marker.mark, references, terms)),
        "systems": [
            {"name": system, "outputs": list(map(marker.output, records, references))}
            for system, records in details.items()
        ],
    }


class Marker:
    def __init__(self, language: str) -> None:
        self._language = language
        self._scorer = SacrebleuScorer(language)
        # Most systems of an experiment share most of their sentences.
        self._split = cache(WordSplitter(language).split)
        self._locate = cache(locate)

    def mark(self, text: str, terms: Iterable[str], changed: Iterable[Span] = ()) -> Stretches:
        marks = [0] * len(text)
        found = filter(None, (self._locate(term, text, self._language) for term in terms))
        for bit, spans in ((TERM, found), (CHANGED, changed)):
            for start, end in spans:
                marks[start:end] = [mark | bit for mark in marks[start:end]]
        runs = groupby(zip(text, marks, strict=True), key=lambda pair: pair[1])
        return [("".join(character for character, _ in run), mark) for mark, run in runs]

    def output(self, detail: Detail, reference: str) -> dict[str, Any]:
        """One translation as the page shows it. What does not apply is left out."""
        text, draft, terms = detail.translation, detail.draft, detail.terms
        record: dict[str, Any] = {}
        added: list[Span] = []
        if detail.is_repaired:
            record |= {"repair": detail.stage, "defects": self._defects(detail, reference)}
            if draft is not None and draft != text:
                removed, added = changed_spans(self._split(draft), self._split(text))
                record["draft"] = self.mark(draft, terms, removed)
        if missing := missing_terms(text, terms, self._language):
            record["missing"] = missing
        return record | {"text": self.mark(text, terms, added)}

    def _defects(self, detail: Detail, reference: str) -> list[str]:
        found = {
            "term dumped at the end": is_dumped(detail, reference, self._language),
            "phrase said twice": is_repeated(detail, reference, self._scorer),
        }
        return [defect for defect, is_found in found.items() if is_found]


def changed_spans(before: Sequence[str], after: Sequence[str]) -> tuple[list[Span], list[Span]]:
    """The characters of the words that only the first has, and of those only the second has."""
    old, new = ([0, *accumulate(map(len, words))] for words in (before, after))
    edits = Indel.opcodes([word.strip() for word in before], [word.strip() for word in after])
    return (
        [(old[edit.src_start], old[edit.src_end]) for edit in edits if edit.tag == "delete"],
        [(new[edit.dest_start], new[edit.dest_end]) for edit in edits if edit.tag == "insert"],
    )
