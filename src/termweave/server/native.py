"""Our own routes: terms and drafts for each sentence in, and spans, stages and violations out."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from termweave.errors import InputError
from termweave.records import Stage, Translation
from termweave.server.limits import MAX_TEXTS, Refusal
from termweave.server.service import Served
from termweave.server.worker import Item
from termweave.terms.term import parse_terms
from termweave.version import __version__

router = APIRouter(tags=["termweave"])


class Sentence(BaseModel):
    model_config = ConfigDict(extra="forbid")

    source: str
    terms: list[Any] | dict[str, Any] = Field([], description="As in JSON Lines")
    draft: str = Field("", description="A translation to post-edit")
    context: str = Field("", description="A note for a chat model, or a memory entry's context")


class Asked(BaseModel):
    model_config = ConfigDict(extra="forbid")

    records: list[Sentence]
    target_lang: str
    source_lang: str | None = None
    glossary_id: str | None = None


class FoundTerm(BaseModel):
    term: str
    span: tuple[int, int] | None


class Fault(BaseModel):
    kind: str
    message: str
    span: tuple[int, int] | None


class Answer(BaseModel):
    translation: str
    stage: Stage
    terms: list[FoundTerm]
    violations: list[Fault] = Field(description="Of a draft that is left for review")


class Answers(BaseModel):
    results: list[Answer]


@router.post("/translate")
async def translate(asked: Asked, service: Served) -> Answers:
    if len(asked.records) > MAX_TEXTS:
        raise Refusal(413, f"A request may have {MAX_TEXTS:,} records")
    pair = service.pair(asked.source_lang, asked.target_lang)
    revision, items = service.revision(asked.glossary_id, pair), []
    for number, own in enumerate(asked.records, 1):
        try:
            items.append(
                Item(pair, own.source, parse_terms(own.terms), own.draft, own.context, revision)
            )
        except InputError as error:
            raise Refusal(400, f"Text {number}: {error.cause}") from None
    return Answers(results=list(map(_answer, await service.translate(items))))


@router.get("/health")
async def health(service: Served) -> dict[str, Any]:
    return {"status": "ok", "version": __version__, "pairs": list(map("-".join, service.pairs))}


def _answer(result: Translation) -> Answer:
    terms = [FoundTerm(term=term, span=span) for term, span in result.terms]
    faults = [Fault(kind=v.kind, message=v.message, span=v.span) for v in result.violations]
    return Answer(translation=result.text, stage=result.stage, terms=terms, violations=faults)
