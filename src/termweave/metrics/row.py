"""One row of scores.tsv: every score of one system on one split."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from termweave.errors import InputError
from termweave.files import StrPath, write_lines
from termweave.formats.term_lists import read_term_list
from termweave.metrics.amfm import Amfm
from termweave.metrics.details import read_details
from termweave.metrics.halves import held_out_part
from termweave.metrics.repairs import score_repairs
from termweave.metrics.sacrebleu_scorer import SacrebleuScorer
from termweave.metrics.scoring import Scores, read_translations, score
from termweave.metrics.significance import compare


@dataclass(frozen=True)
class RowFiles:
    translation: StrPath
    details: StrPath
    meta: StrPath
    reference: StrPath
    baseline: StrPath
    terms: StrPath | None = None
    amfm: StrPath | None = None


def write_row(
    files: RowFiles, names: Mapping[str, str], language: str, tokenize: str | None, output: StrPath
) -> None:
    """`names` are the row's direction, system and split."""
    scores = score_row(files, language, tokenize, names["split"] == "dev-held-out")
    write_lines(output, [json.dumps({**names, **scores})])


def score_row(
    files: RowFiles, language: str, tokenize: str | None = None, held_out: bool = False
) -> Scores:
    """With `held_out`, only the half that no margin was tuned on."""
    columns = _read_columns(files)
    count, seconds = len(columns[0]), json.loads(Path(files.meta).read_bytes())["seconds"]
    part = held_out_part(count) if held_out else slice(None)
    lines, references, baseline, terms, details = (column[part] for column in columns)
    scorer = SacrebleuScorer(language, tokenize)
    return {
        **score(lines, references, terms, language, tokenize),
        **compare(lines, baseline, references, terms, language, tokenize),
        **score_repairs(details, references, language, scorer),
        "amfm": Amfm.load(files.amfm).score(lines, references) if files.amfm else None,
        "sec_per_sentence": seconds and seconds / count,
        "sentences": len(lines),
    }


def _read_columns(files: RowFiles) -> list[list[Any]]:
    lines, references, baseline = read_translations(
        files.translation, files.reference, files.baseline
    )
    terms = read_term_list(files.terms, expected=len(lines)) if files.terms else [[]] * len(lines)
    details = read_details(files.details)
    if len(details) != len(lines):
        cause = f"has {len(details)} records, but {files.translation} has {len(lines)} lines"
        raise InputError(cause, files.details)
    return [lines, references, baseline, terms, details]
