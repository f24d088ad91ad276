"""Telling from their scripts that the two sides of a corpus are swapped."""

from collections.abc import Sequence

import regex
from langcodes import Language, LanguageTagError

from termweave.errors import InputError
from termweave.files import StrPath
from termweave.text.languages import language_tag

PAIRS_FOR_SCRIPTS = 1000
# Codes of ISO 15924 that are not one script of Unicode.
MIXTURES = {
    "Jpan": {"Hani", "Hira", "Kana"},
    "Kore": {"Hani", "Hang"},
    "Hans": {"Hani"},
    "Hant": {"Hani"},
}


def refuse_swapped(pairs: Sequence[Sequence[str]], languages: Sequence[str], path: StrPath) -> None:
    """Refuse the pairs if in most of them a script of one language is on the other's side alone."""
    scripts = list(map(_scripts, languages))
    for own, other in ((0, 1), (1, 0)):
        letters = _letters(scripts[own] - scripts[other]) if all(scripts) else None
        if letters is None:
            continue
        swapped = [p for p in pairs if letters.search(p[other]) and not letters.search(p[own])]
        if 2 * len(swapped) > sum(map(all, pairs)):
            cause = (
                f"the two sides look swapped: {len(swapped):,} of the first {len(pairs):,} pairs "
                f"have {languages[own]} text, such as {swapped[0][other][:40]!r}, "
                f"where {languages[other]} should be"
            )
            raise InputError(cause, path)


def _scripts(language: str) -> set[str]:
    try:
        tag = Language.get(language_tag(language))
    except LanguageTagError:
        return set()
    script = tag.maximize().script if tag.is_valid() else None
    return MIXTURES.get(script, {script}) if script else set()


def _letters(scripts: set[str]) -> regex.Pattern[str] | None:
    try:
        return regex.compile("|".join(rf"\p{{sc={s}}}" for s in scripts)) if scripts else None
    except regex.error:  # a script that Unicode does not have
        return None
