"""Recognising a language by its code or its name."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TypeVar

from babel import Locale, localedata

from termweave.text.languages import base_language, language_tag

Item = TypeVar("Item")

# Languages that a glossary's header may be written in, besides its own two.
_HEADER_LANGUAGES = ("en", "de", "es", "fr", "ja", "zh")
_COUNTRY_CODES = {"jp": "ja", "cn": "zh"}
_CODE_IN_NAME = re.compile(r"(?:^|[-_])([a-z]{2})(?:[-_]r?([A-Z]{2}|[A-Z][a-z]{3}))?$")
_CODE = re.compile(r"([a-z]{2,3})((?:-[a-z0-9]{2,4}){0,2})")


def normal_code(code: str) -> str:
    return language_tag(code).lower()


def best_matches(language: str, tagged: Iterable[tuple[str, Item]]) -> list[Item]:
    """The items tagged with this very code, or else those of its language in any region."""
    related = [pair for pair in tagged if base_language(pair[0]) == base_language(language)]
    exact = [pair for pair in related if normal_code(pair[0]) == normal_code(language)]
    return [item for _, item in exact or related]


def language_called(name: str, likely: tuple[str, ...]) -> str | None:
    """The code for `ja`, `jpn`, `Japanese` or `日本語`. The `likely` ones' own names count too."""
    name = _folded(name)
    if code := _CODE.fullmatch(name.replace("_", "-")):
        base = _COUNTRY_CODES.get(code[1]) or base_language(code[1])
        if base in map(base_language, likely) or (len(base) == 2 and localedata.exists(base)):
            return base + code[2]
    return _codes_by_name(likely).get(name)


def language_in_path(path: str) -> str | None:
    """Find the language that a path names: `de.json`, `app_de.arb`, `values-de/`, `pt-BR/`."""
    for part in (Path(path).name.partition(".")[0], Path(path).absolute().parent.name):
        if (code := _CODE_IN_NAME.search(part)) and localedata.exists(base_language(code[1])):
            return "-".join(filter(None, code.groups()))
    return None


@cache
def _codes_by_name(likely: tuple[str, ...]) -> dict[str, str]:
    spoken = [base for base in map(base_language, likely) if base.isalpha()]
    return {
        _folded(name): normal_code(code)
        for language in (*_HEADER_LANGUAGES, *spoken)
        if localedata.exists(language)
        for code, name in Locale(language).languages.items()
        if len(base_language(code)) == 2 or code in spoken
    }


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().strip()
