"""Scoring a system on house wordings: terms that are not the words it would choose."""

import json
from collections.abc import Mapping
from statistics import fmean
from typing import Any

from termweave.config.systems import System
from termweave.files import StrPath, read_lines, write_lines
from termweave.metrics.sacrebleu_scorer import SacrebleuScorer
from termweave.model_folder import ModelFiles
from termweave.records import Translation
from termweave.stages.drafts import share_drafts
from termweave.stages.translate import REPAIRS, pasted
from termweave.terms.term import Term
from termweave.translator import Translator


def score_house_wordings(
    model: ModelFiles,
    names: Mapping[str, str],
    house_set: StrPath,
    details: StrPath,
    output: StrPath,
    drafts: StrPath | None = None,
) -> None:
    """Translate the set with its usual wordings and with the house wordings, and compare.

    `names` are the row's direction, system and split.
    """
    system = System.parse(names["system"]).base
    translator = Translator.load(model, repair=REPAIRS[system])
    share_drafts(model, translator.backend, drafts)
    records = list(map(json.loads, read_lines(house_set)))
    usual, house = (
        _translate(translator, system, records, key) for key in ("terms", "house_terms")
    )
    checker = translator.pipeline(match="inflected").checker
    for record, text in zip(records, house, strict=True):
        (found,) = checker.occurrences(
            "", text, [Term(record["usual"], next(iter(record["terms"])))]
        )
        record |= {"translation": text, "usual_stays": bool(found)}
    write_lines(details, (json.dumps(record, ensure_ascii=False) for record in records))
    scorer = SacrebleuScorer(translator.target_lang)
    scores: dict[str, object] = {**names, "sentences": len(records)}
    if records:
        before = scorer.bleu(usual, [record["reference"] for record in records])
        after = scorer.bleu(house, [record["house_reference"] for record in records])
        scores |= {"glossary_bleu": before, "house_bleu": after, "bleu_lost": before - after}
        scores["usual_stays"] = fmean(record["usual_stays"] for record in records)
    write_lines(output, [json.dumps(scores)])


def _translate(translator: Translator, system: str, records: list[Any], key: str) -> list[str]:
    """A record without a valid translation counts as an empty one."""
    sources, terms = ([record[name] for record in records] for name in ("source", key))
    results = translator.translate(sources, terms, return_errors=True, edits_all=system == "mslevt")
    return [pasted(own, system) if isinstance(own, Translation) else "" for own in results]
