"""Reading what the workflow left in results/<name>/."""

import csv
import json
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from termweave.files import StrPath, read_lines
from termweave.metrics.details import Detail, read_details
from termweave.metrics.scoring import Scores
from termweave.metrics.table import read_scores

HOUSE_EXAMPLES = 20


@dataclass(frozen=True)
class ScoredSplit:
    """Every system's scores and translations for one direction and split."""

    folder: Path
    direction: str
    split: str
    rows: list[Scores]

    @property
    def languages(self) -> list[str]:
        return self.direction.split("-")

    @property
    def featured_system(self) -> str:
        """The one whose translations are shown first: the highest FS."""
        return max(self.rows, key=lambda row: row["fs"])["system"]

    def sources(self) -> list[str]:
        return list(read_lines(self.folder / f"{self.split}.src"))

    def references(self) -> list[str]:
        return list(read_lines(self.folder / f"{self.split}.ref"))

    def house_examples(self) -> list[dict[str, Any]]:
        """List the featured system's first translations with a house wording."""
        path = self.folder / "house" / f"{self.featured_system}.{self.split}.jsonl"
        return (
            list(map(json.loads, islice(read_lines(path), HOUSE_EXAMPLES))) if path.exists() else []
        )

    def details(self, system: str) -> list[Detail]:
        return read_details(self.folder / "details" / f"{system}.{self.split}.jsonl")


def read_splits(results: StrPath) -> tuple[list[ScoredSplit], list[ScoredSplit]]:
    """For each direction the main split, which is test if it was scored; and then the others."""
    groups: dict[tuple[str, str], list[Scores]] = {}
    for row in read_scores(Path(results, "scores.tsv")):
        groups.setdefault((row["direction"], row["split"]), []).append(row)
    splits = [ScoredSplit(Path(results, key[0]), *key, rows) for key, rows in groups.items()]
    main = "test" if any(scored.split == "test" for scored in splits) else "dev"
    return [s for s in splits if s.split == main], [s for s in splits if s.split != main]


def read_house_scores(results: StrPath, split: str) -> list[dict[str, str]]:
    """Read the rows of house.tsv for one split. A post-editing experiment has none."""
    path = Path(results, "house.tsv")
    rows = read_table(path) if path.exists() else []
    return [row for row in rows if row["split"] == split and row["house_bleu"]]


def read_table(path: StrPath) -> list[dict[str, str]]:
    return list(csv.DictReader(read_lines(path), delimiter="\t"))
