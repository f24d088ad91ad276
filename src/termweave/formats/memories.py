"""Translation memories and finished catalogues, as sentence pairs."""

from collections.abc import Iterable, Iterator

from termweave.errors import InputError
from termweave.files import StrPath
from termweave.formats.catalogues import CATALOGUE_READERS, catalogue_reader
from termweave.formats.tmx import read_tmx
from termweave.formats.units import Unit
from termweave.text.languages import base_language

Entry = tuple[str, str, str]  # a source, its translation, and its context
MEMORY_SUFFIXES = (".tmx", *CATALOGUE_READERS)


def read_memory(path: StrPath, source_lang: str, target_lang: str) -> Iterator[tuple[str, str]]:
    return ((source, target) for source, target, _ in read_entries(path, source_lang, target_lang))


def read_entries(path: StrPath, source_lang: str, target_lang: str) -> Iterator[Entry]:
    """The finished translations between two languages, whichever way the file has them."""
    count = 0
    for unit in _units(path, source_lang, target_lang):
        if unit.status != "finished" or not (unit.source.strip() and unit.target.strip()):
            continue
        if pair := _oriented(unit, base_language(source_lang), base_language(target_lang)):
            count += 1
            yield *pair, unit.context
    if not count:
        cause = f"holds no finished translation between {source_lang} and {target_lang}"
        raise InputError(cause, path)


def _units(path: StrPath, source_lang: str, target_lang: str) -> Iterable[Unit]:
    reader = catalogue_reader(path)
    return reader(path, None).units if reader else read_tmx(path, source_lang, target_lang)


def _oriented(unit: Unit, source_lang: str, target_lang: str) -> tuple[str, str] | None:
    forward = (source_lang, target_lang), (unit.source, unit.target)
    backward = (target_lang, source_lang), (unit.target, unit.source)
    # A catalogue that states neither language was written in English.
    options = [backward, forward] if target_lang == "en" else [forward, backward]
    for languages, pair in options:
        stated = zip((unit.source_lang, unit.target_lang), languages, strict=True)
        if all(code is None or base_language(code) == wanted for code, wanted in stated):
            return pair
    return None
