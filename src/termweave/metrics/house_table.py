"""house.tsv: how each system does when a term is not the word that it would choose."""

import json
from collections.abc import Iterable
from pathlib import Path

from termweave.files import StrPath, write_lines
from termweave.metrics.columns import COLUMNS, ScoreColumn

HOUSE_COLUMNS = {
    **{name: COLUMNS[name] for name in ("direction", "system", "split", "sentences")},
    "glossary_bleu": ScoreColumn("Usual wordings", "BLEU with the reference's words as terms", 2),
    "house_bleu": ScoreColumn(
        "House wording", "BLEU after one is swapped, in the reference too", 2
    ),
    "bleu_lost": ScoreColumn("BLEU lost", "The first less the second", 2),
    "usual_stays": ScoreColumn(
        "Usual word stays", "Share of sentences that keep the word swapped out", 4
    ),
}


def gather_house_scores(rows: Iterable[StrPath], output: StrPath) -> None:
    records = (json.loads(Path(row).read_bytes()) for row in rows)
    cells = (
        [column.show(own.get(name)) for name, column in HOUSE_COLUMNS.items()] for own in records
    )
    write_lines(output, map("\t".join, [list(HOUSE_COLUMNS), *cells]))
