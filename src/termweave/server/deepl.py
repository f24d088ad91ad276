"""DeepL's routes for translating text, and for its languages and usage."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from termweave.errors import InputError
from termweave.formats.document_pairs import DocumentPair
from termweave.server.limits import MAX_TEXTS, Refusal
from termweave.server.parameters import documented, parameters
from termweave.server.service import Served
from termweave.server.tags import as_document
from termweave.server.worker import Item
from termweave.text.languages import english_name

router = APIRouter(tags=["DeepL"])
NO_LIMIT = 10**12  # what DeepL reports for an account without one
# Clients offer only the targets that are listed, and some know these only with a variant.
_VARIANTS = {"en": ["en-US", "en-GB"], "pt": ["pt-BR", "pt-PT"], "zh": ["zh-Hans"]}


class Translating(BaseModel):
    """DeepL's other parameters are accepted, and have no effect."""

    text: list[str] = Field(min_length=1)
    target_lang: str
    source_lang: str | None = None
    glossary_id: str | None = None
    context: str | None = None
    tag_handling: Literal["xml", "html", ""] | None = None
    ignore_tags: list[str] = []
    splitting_tags: list[str] = []


class Listing(BaseModel):
    type: Literal["source", "target"] = "source"


@router.post("/v2/translate", openapi_extra=documented(Translating))
async def translate(
    asked: Annotated[Translating, Depends(parameters(Translating))], service: Served
) -> Any:
    if len(asked.text) > MAX_TEXTS:
        raise Refusal(413, f"A request may have {MAX_TEXTS:,} texts")
    pair = service.pair(asked.source_lang, asked.target_lang)
    item = Item(
        pair, "", context=asked.context or "", revision=service.revision(asked.glossary_id, pair)
    )
    documents = await run_in_threadpool(_documents, asked) if asked.tag_handling else []
    sources = [unit.source for own in documents for unit in own.units] if documents else asked.text
    results = iter(await service.translate([item._replace(source=own) for own in sources]))
    texts = [
        own.render({unit: next(results).text for unit in own.units}, pair[1]).decode()
        for own in documents
    ]
    rows = zip(texts or (own.text for own in results), asked.text, strict=True)
    language = pair[0].upper()
    return {
        "translations": [
            {"detected_source_language": language, "text": text, "billed_characters": len(source)}
            for text, source in rows
        ]
    }


def _documents(asked: Translating) -> list[DocumentPair]:
    tags = [
        ",".join(own).replace(" ", "").split(",")
        for own in (asked.ignore_tags, asked.splitting_tags)
    ]
    try:
        return [as_document(text, asked.tag_handling or "", *tags) for text in asked.text]
    except (InputError, UnicodeError) as error:
        raise Refusal(400, f"Tag handling parsing failed: {error}") from None


@router.get("/v2/languages")
@router.post("/v2/languages")
async def languages(
    asked: Annotated[Listing, Depends(parameters(Listing))], service: Served
) -> Any:
    codes = _targets(service) if asked.type == "target" else _sources(service)
    extra = {"supports_formality": False} if asked.type == "target" else {}
    return [{"language": code.upper(), "name": english_name(code), **extra} for code in codes]


@router.get("/v3/languages")
async def languages_by_resource(service: Served, resource: str = "translate_text") -> Any:
    sources, targets = _sources(service), _targets(service)
    codes = dict.fromkeys(sources + targets) if resource in ("translate_text", "glossary") else ()
    return [
        {
            "lang": code,
            "name": english_name(code),
            "usable_as_source": code in sources,
            "usable_as_target": code in targets,
            "features": {"glossary": {"status": "stable"}, "tag_handling": {"status": "stable"}},
        }
        for code in codes
    ]


@router.get("/v2/glossary-language-pairs")
async def glossary_language_pairs(service: Served) -> Any:
    return {"supported_languages": [{"source_lang": a, "target_lang": b} for a, b in service.pairs]}


@router.get("/v2/usage")
@router.post("/v2/usage")
async def usage(service: Served) -> Any:
    return {"character_count": service.characters, "character_limit": NO_LIMIT}


def _sources(service: Served) -> list[str]:
    return list(dict.fromkeys(source for source, _ in service.pairs))


def _targets(service: Served) -> list[str]:
    codes = (own for _, target in service.pairs for own in (target, *_VARIANTS.get(target, ())))
    return list(dict.fromkeys(codes))
