"""The glossaries that clients upload, in SQLite, so that they outlive a crash."""

import csv
import json
import sqlite3
import uuid
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from termweave.errors import InputError
from termweave.formats.concepts import Concept
from termweave.glossary import Glossary
from termweave.server.limits import MAX_GLOSSARIES, MAX_GLOSSARY_BYTES, Refusal
from termweave.terms.term import checked_wording

Pair = tuple[str, str]
Entries = dict[str, str]
_SCHEMA = """
CREATE TABLE IF NOT EXISTS glossaries (id TEXT PRIMARY KEY, name TEXT, created TEXT);
CREATE TABLE IF NOT EXISTS dictionaries (
    revision INTEGER PRIMARY KEY AUTOINCREMENT, glossary TEXT, source TEXT, target TEXT,
    size INTEGER, entries TEXT, UNIQUE (glossary, source, target)
);
"""
QUOTA_EXCEEDED = 456


class Stored(NamedTuple):
    id: str
    name: str
    created: str
    sizes: dict[Pair, int]  # of each of its dictionaries


class GlossaryStore:
    """A dictionary holds one language pair's entries. Changing it gives it a new revision."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "glossaries.sqlite"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            with self._transaction() as base:
                base.executescript(_SCHEMA)
        except sqlite3.Error as error:
            raise InputError(f"cannot keep glossaries here: {error}", self._path) from error

    def create(self, name: str, dictionaries: Mapping[Pair, Entries]) -> Stored:
        key, now = str(uuid.uuid4()), datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        with self._transaction() as base:
            base.execute("INSERT INTO glossaries VALUES (?, ?, ?)", (key, name, now))
            if base.execute("SELECT count(*) FROM glossaries").fetchone()[0] > MAX_GLOSSARIES:
                raise Refusal(QUOTA_EXCEEDED, f"There are {MAX_GLOSSARIES:,} glossaries already")
            _write(base, key, dictionaries)
        return self.get(key)

    def change(
        self, key: str, name: str | None, dictionaries: Mapping[Pair, Entries], merges: bool
    ) -> Stored:
        """Rename a glossary, and replace some of its dictionaries or add to them."""
        with self._transaction() as base:
            if not base.execute(
                "UPDATE glossaries SET name = coalesce(?, name) WHERE id = ?", (name, key)
            ).rowcount:
                raise Refusal(404, "Glossary not found")
            old = {pair: _entries(base, key, pair) if merges else {} for pair in dictionaries}
            _write(base, key, {pair: old[pair] | own for pair, own in dictionaries.items()})
        return self.get(key)

    def delete(self, key: str, pair: Pair | None = None) -> None:
        """Delete a glossary, or one of its dictionaries."""
        revision = self.revision(key, pair) if pair else self.get(key) and None
        with self._transaction() as base:
            if revision:
                base.execute("DELETE FROM dictionaries WHERE revision = ?", (revision,))
            else:
                base.execute("DELETE FROM dictionaries WHERE glossary = ?", (key,))
                base.execute("DELETE FROM glossaries WHERE id = ?", (key,))

    def all(self, key: str | None = None) -> list[Stored]:
        query = (
            "SELECT id, name, created, source, target, size FROM glossaries LEFT JOIN dictionaries "
            "ON glossary = id WHERE id = coalesce(?, id) ORDER BY created, source, target"
        )
        found: dict[str, Stored] = {}
        with self._transaction() as base:
            for own, name, created, source, target, size in base.execute(query, (key,)):
                sizes = found.setdefault(own, Stored(own, name, created, {})).sizes
                sizes.update({(source, target): size} if source else {})
        return list(found.values())

    def get(self, key: str) -> Stored:
        if not (found := self.all(key)):
            raise Refusal(404, "Glossary not found")
        return found[0]

    def entries(self, key: str, pair: Pair) -> Entries:
        self.revision(key, pair)
        with self._transaction() as base:
            return _entries(base, key, pair)

    def revision(self, key: str, pair: Pair) -> int:
        query = "SELECT revision FROM dictionaries WHERE (glossary, source, target) = (?, ?, ?)"
        with self._transaction() as base:
            row = base.execute(query, (key, *pair)).fetchone()
        if not row:
            raise Refusal(404, f"Glossary not found for {' to '.join(pair)}")
        return row[0]

    def load(self, revision: int) -> Glossary:
        query = "SELECT source, target, entries FROM dictionaries WHERE revision = ?"
        with self._transaction() as base:
            row = base.execute(query, (revision,)).fetchone()
        if not row:
            raise InputError("the glossary was changed or deleted while the request waited")
        entries = json.loads(row[2]).items()
        return Glossary((Concept(n, [a], [b]) for n, (a, b) in enumerate(entries, 1)), *row[:2])

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, timeout=30)) as base, base:
            yield base


def parse_entries(text: str, format_name: str) -> Entries:
    """Read DeepL's TSV or CSV: a source and a target on each line."""
    lines = text.removeprefix("\ufeff").replace("\r", "\n").split("\n")
    rows = csv.reader(lines) if format_name == "csv" else (line.split("\t") for line in lines)
    entries, number = {}, 0
    try:
        for number, cells in enumerate(rows, 1):  # noqa: B007
            if len(cells) < 2 or (len(cells) > 2 and format_name != "csv"):
                if "".join(cells).strip():
                    raise InputError("expected a source and a target")
            else:
                entries[checked_wording(cells[0])] = checked_wording(cells[1])
    except (InputError, csv.Error) as error:
        raise Refusal(400, f"Invalid glossary entry on line {number}: {error}") from error
    if not entries:
        raise Refusal(400, "The glossary has no entries")
    return entries


def _entries(base: sqlite3.Connection, key: str, pair: Pair) -> Entries:
    query = "SELECT entries FROM dictionaries WHERE (glossary, source, target) = (?, ?, ?)"
    row = base.execute(query, (key, *pair)).fetchone()
    return json.loads(row[0]) if row else {}


def _write(base: sqlite3.Connection, key: str, dictionaries: Mapping[Pair, Entries]) -> None:
    for pair, entries in dictionaries.items():
        row = key, *pair, len(entries), json.dumps(entries, ensure_ascii=False)
        base.execute("REPLACE INTO dictionaries VALUES (NULL, ?, ?, ?, ?, ?)", row)
    query = "SELECT total(length(CAST(entries AS BLOB))) FROM dictionaries WHERE glossary = ?"
    if base.execute(query, (key,)).fetchone()[0] > 2 * MAX_GLOSSARY_BYTES:
        raise Refusal(413, f"The glossary would be larger than {2 * MAX_GLOSSARY_BYTES:,} bytes")
