"""A system's details file: how each of its translations came about."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from termweave.errors import InputError
from termweave.files import StrPath, read_lines, write_lines
from termweave.terms.matching import Matcher

# `constraints` is fairseq's search, which has no draft.
REPAIR_STAGES = frozenset(
    {"search", "substitution", "mslevt", "paste", "constraints", "edit", "retry", "grammar"}
)


@dataclass(frozen=True)
class Detail:
    translation: str
    terms: list[str]
    stage: str
    draft: str | None = None
    order: list[str] | None = None

    @property
    def is_repaired(self) -> bool:
        return self.stage in REPAIR_STAGES


def read_details(path: StrPath) -> list[Detail]:
    details = []
    for number, line in enumerate(read_lines(path), 1):
        try:
            record = json.loads(line)
            terms = [entry["term"] for entry in record["terms"]]
            optional = record.get("draft"), record.get("order")
            details.append(Detail(record["translation"], terms, record["stage"], *optional))
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"not a record of a translation: {error!r}", path, number) from error
    return details


def write_finished(
    texts: Sequence[str],
    terms: Sequence[Sequence[str]],
    stages: Sequence[str],
    matcher: Matcher,
    seconds: float | None,
    outputs: Sequence[StrPath],
) -> None:
    """Write the files that another system is scored by. Its drafts are not known."""
    records = (
        {
            "translation": text,
            "draft": None,
            "stage": stage,
            "terms": [{"term": term, "span": matcher.find(term, text)} for term in own],
            "order": None,
        }
        for text, own, stage in zip(texts, terms, stages, strict=True)
    )
    write_scored(texts, records, seconds, outputs)


def write_edited(
    texts: Sequence[str], drafts: Sequence[str], seconds: float | None, outputs: Sequence[StrPath]
) -> None:
    """Write the files that a post-editor is scored by."""
    records: Iterator[dict[str, object]] = (
        {"translation": new, "draft": old, "stage": "draft" if new == old else "edit", "terms": []}
        for new, old in zip(texts, drafts, strict=True)
    )
    write_scored(texts, records, seconds, outputs)


def write_scored(
    texts: Sequence[str],
    records: Iterable[object],
    seconds: float | None,
    outputs: Sequence[StrPath],
) -> None:
    """Write the three files that any system is scored by: translations, details and time."""
    translation, details, meta = outputs
    write_lines(details, (json.dumps(record, ensure_ascii=False) for record in records))
    write_lines(meta, [json.dumps({"seconds": seconds})])
    write_lines(translation, texts)
