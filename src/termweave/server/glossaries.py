"""DeepL's routes for glossaries. In v2 a glossary has one language pair, and in v3 several."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, Field

from termweave.server.limits import Refusal
from termweave.server.parameters import documented, parameters
from termweave.server.service import Served
from termweave.server.store import Entries, Pair, Stored, parse_entries
from termweave.text.languages import base_language

router = APIRouter(tags=["DeepL glossaries"])
Language = Annotated[str, Field(pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,4})*$")]
Name = Annotated[str, Field(min_length=1, max_length=1024)]


class Dictionary(BaseModel):
    source_lang: Language
    target_lang: Language
    entries: str
    entries_format: Literal["tsv", "csv"] = "tsv"


class NamedDictionary(Dictionary):
    name: Name


class Change(BaseModel):
    name: Name | None = None
    dictionaries: list[Dictionary] = []


class NewGlossary(BaseModel):
    name: Name
    dictionaries: list[Dictionary] = Field(min_length=1)


@router.post("/v2/glossaries", status_code=201, openapi_extra=documented(NamedDictionary))
def create_v2(
    asked: Annotated[NamedDictionary, Depends(parameters(NamedDictionary))], service: Served
) -> Any:
    return _in_v2(service.store.create(asked.name, _parsed([asked])))


@router.get("/v2/glossaries")
def list_v2(service: Served) -> Any:
    return {"glossaries": [_in_v2(own) for own in service.store.all() if len(own.sizes) == 1]}


@router.get("/v2/glossaries/{glossary_id}")
def get_v2(glossary_id: str, service: Served) -> Any:
    return _in_v2(service.store.get(glossary_id))


@router.get("/v2/glossaries/{glossary_id}/entries")
def entries_v2(glossary_id: str, service: Served) -> PlainTextResponse:
    entries = service.store.entries(glossary_id, _only_pair(service.store.get(glossary_id)))
    return PlainTextResponse(_as_tsv(entries), media_type="text/tab-separated-values")


@router.delete("/v2/glossaries/{glossary_id}", status_code=204)
@router.delete("/v3/glossaries/{glossary_id}", status_code=204)
def delete(glossary_id: str, service: Served) -> None:
    service.store.delete(glossary_id)


@router.post("/v3/glossaries", status_code=201)
def create_v3(asked: NewGlossary, service: Served) -> Any:
    return _in_v3(service.store.create(asked.name, _parsed(asked.dictionaries)))


@router.get("/v3/glossaries")
def list_v3(service: Served) -> Any:
    return {"glossaries": list(map(_in_v3, service.store.all()))}


@router.get("/v3/glossaries/{glossary_id}")
def get_v3(glossary_id: str, service: Served) -> Any:
    return _in_v3(service.store.get(glossary_id))


@router.patch("/v3/glossaries/{glossary_id}")
def add_or_rename(glossary_id: str, asked: Change, service: Served) -> Any:
    return _in_v3(service.store.change(glossary_id, asked.name, _parsed(asked.dictionaries), True))


@router.put("/v3/glossaries/{glossary_id}/dictionaries")
def replace_dictionary(glossary_id: str, asked: Dictionary, service: Served) -> Any:
    (pair,) = dictionaries = _parsed([asked])
    return _dictionary(
        pair, service.store.change(glossary_id, None, dictionaries, False).sizes[pair]
    )


@router.delete("/v3/glossaries/{glossary_id}/dictionaries", status_code=204)
def delete_dictionary(
    glossary_id: str, source_lang: str, target_lang: str, service: Served
) -> None:
    service.store.delete(glossary_id, _pair(source_lang, target_lang))


@router.get("/v3/glossaries/{glossary_id}/entries")
def entries_v3(glossary_id: str, source_lang: str, target_lang: str, service: Served) -> Any:
    source, target = pair = _pair(source_lang, target_lang)
    entries = {
        "entries": _as_tsv(service.store.entries(glossary_id, pair)),
        "entries_format": "tsv",
    }
    return {"dictionaries": [{"source_lang": source, "target_lang": target, **entries}]}


def _pair(source_lang: str, target_lang: str) -> Pair:
    return base_language(source_lang), base_language(target_lang)


def _parsed(dictionaries: Iterable[Dictionary]) -> dict[Pair, Entries]:
    return {
        _pair(own.source_lang, own.target_lang): parse_entries(own.entries, own.entries_format)
        for own in dictionaries
    }


def _as_tsv(entries: Entries) -> str:
    return "\n".join(f"{source}\t{target}" for source, target in entries.items())


def _only_pair(glossary: Stored) -> Pair:
    if len(glossary.sizes) != 1:
        raise Refusal(400, "This glossary does not have exactly one language pair; use v3")
    return next(iter(glossary.sizes))


def _dictionary(pair: Pair, size: int) -> dict[str, Any]:
    return {"source_lang": pair[0], "target_lang": pair[1], "entry_count": size}


def _in_v3(glossary: Stored) -> dict[str, Any]:
    dictionaries = [_dictionary(*own) for own in glossary.sizes.items()]
    names = {"glossary_id": glossary.id, "name": glossary.name, "creation_time": glossary.created}
    return names | {"dictionaries": dictionaries}


def _in_v2(glossary: Stored) -> dict[str, Any]:
    pair, fields = _only_pair(glossary), _in_v3(glossary)
    del fields["dictionaries"]
    return fields | _dictionary(pair, glossary.sizes[pair]) | {"ready": True}
