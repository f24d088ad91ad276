"""A process that holds the models, and translates the batches that it is sent."""

import logging
import traceback
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from termweave.errors import InputError, TermweaveError
from termweave.glossary import Glossary
from termweave.memory import Memory
from termweave.records import Translation
from termweave.server.store import GlossaryStore, Pair
from termweave.terms.term import Term
from termweave.text.languages import base_language
from termweave.translator import Translator
from termweave.workers import become_worker

logger = logging.getLogger(__name__)
LOADED_GLOSSARIES = 16
Result = Translation | TermweaveError


@dataclass(frozen=True)
class Setup:
    """What the command was given."""

    models: Sequence[dict[str, Any]]  # the arguments of `Translator.load`
    data: Path
    glossaries: Sequence[str] = ()
    memories: Sequence[str] = ()


class Item(NamedTuple):
    """One text of a request."""

    pair: Pair
    source: str
    terms: tuple[Term, ...] = ()
    draft: str = ""
    context: str = ""
    revision: int = 0  # of an uploaded glossary's dictionary


@dataclass
class Engine:
    translator: Translator
    glossaries: list[Glossary] = field(default_factory=list)
    memory: Memory | None = None


class Engines:
    def __init__(self, setup: Setup) -> None:
        self.by_pair: dict[Pair, Engine] = {}
        for options in setup.models:
            translator = Translator.load(**options)
            translator.check_drafts(0)
            pair = base_language(translator.source_lang), base_language(translator.target_lang)
            if pair in self.by_pair:
                raise InputError(f"a second model for {' to '.join(pair)}", options["model"])
            self.by_pair[pair] = Engine(translator)
        self._uploaded = lru_cache(LOADED_GLOSSARIES)(GlossaryStore(setup.data).load)
        for path in setup.glossaries:
            for pair, glossary in self._read_for_pairs(Glossary.load, path):
                self.by_pair[pair].glossaries.append(glossary)
        self._load_memories(setup.memories)

    def translate(self, items: Sequence[Item]) -> list[Result]:
        results: dict[int, Result] = {}
        groups: dict[Pair, dict[int, Item]] = defaultdict(dict)
        for index, item in enumerate(items):
            try:
                groups[item.pair][index] = self._with_terms(item)
            except InputError as error:
                results[index] = error
        for pair, group in groups.items():
            results |= zip(
                group, self._translate_group(self.by_pair[pair], [*group.values()]), strict=True
            )
        return [results[index] for index in range(len(items))]

    def _translate_group(self, engine: Engine, items: list[Item]) -> list[Result]:
        _, sources, terms, drafts, contexts, _ = zip(*items, strict=True)
        options = {"tm": engine.memory, "contexts": contexts, "return_errors": True}
        try:  # an empty draft is translated afresh
            return engine.translator.post_edit(sources, drafts, terms, **options)  # type: ignore[arg-type]
        except TermweaveError as error:  # an endpoint is down
            return [error] * len(items)
        except Exception as error:
            if len(items) > 1:  # so that one record's fault fails no other
                return [self._translate_group(engine, [item])[0] for item in items]
            # The message could hold the text, so only the place is logged.
            logger.error(
                f"{type(error).__name__} in\n{''.join(traceback.format_tb(error.__traceback__))}"
            )
            return [TermweaveError("internal error")]

    def _with_terms(self, item: Item) -> Item:
        """A record's own terms outrank an uploaded glossary's, and those the server's."""
        engine, terms = self.by_pair[item.pair], item.terms
        uploaded = [self._uploaded(item.revision)] if item.revision else []
        for glossary in (*uploaded, *engine.glossaries):
            terms = tuple(
                glossary.terms(item.source, terms, engine.translator.options.match == "inflected")
            )
        return item._replace(terms=terms)

    def _load_memories(self, paths: Sequence[str]) -> None:
        files: dict[Pair, list[str]] = defaultdict(list)
        for path in paths:
            fitting = (
                self._read_for_pairs(Memory.load, path)
                if len(self.by_pair) > 1
                else self.by_pair.items()
            )
            for pair, _ in fitting:
                files[pair].append(path)
        for pair, own in files.items():
            self.by_pair[pair].memory = Memory.load(own, *pair)

    def _read_for_pairs(self, read: Any, path: str) -> list[tuple[Pair, Any]]:
        """A file serves each pair that it has, and must have one."""
        found, errors = [], []
        for pair, engine in self.by_pair.items():
            try:
                found.append(
                    (pair, read(path, engine.translator.source_lang, engine.translator.target_lang))
                )
            except InputError as error:
                errors.append(error)
        if not found:
            raise errors[0]
        if len(found) > 1 and _reads_as_any_pair(read, path):
            raise InputError("with several models, the file must name its languages", path)
        return found


def _reads_as_any_pair(read: Any, path: str) -> bool:
    try:
        return bool(read(path, "en", "tlh"))  # no file here is meant for Klingon
    except InputError:
        return False


def work(setup: Setup, connection: Connection, parent: int, threads: int) -> None:
    """Send the pairs and whether more workers would help, then answer each batch."""
    become_worker(parent, threads, outlasts_sigterm=True)
    logging.basicConfig(format="%(message)s")
    try:
        engines = Engines(setup)
    except (TermweaveError, OSError) as error:
        connection.send(error)
        return
    backends = (engine.translator.backend for engine in engines.by_pair.values())
    connection.send((list(engines.by_pair), all(own.smallest_share for own in backends)))
    while batch := connection.recv():
        connection.send(engines.translate(batch))
