"""The scores that need nothing but translations, references and terms."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from termweave.errors import InputError
from termweave.files import StrPath, read_in_step
from termweave.formats.term_lists import read_term_list
from termweave.metrics.consistency import TermLists, emptied, holds_terms
from termweave.metrics.ribes import corpus_ribes
from termweave.metrics.sacrebleu_scorer import SacrebleuScorer
from termweave.text.placeholders import find_placeholders

Scores = dict[str, Any]
PRIVATE_CHARACTERS = range(0xF0000, 0xFFFFE)


def score(
    hypotheses: Sequence[str],
    references: Sequence[str] | None,
    terms: TermLists | None,
    language: str,
    tokenize: str | None = None,
) -> Scores:
    """BLEU as it is and masked, chrF, TER, RIBES, CS and FS, as far as the inputs allow."""
    _check_lengths(hypotheses, references, terms)
    complete = None if terms is None else holds_terms(hypotheses, terms, language)
    consistency = {} if complete is None else {"cs": fmean(complete)}
    if references is None:
        return consistency
    scorer = SacrebleuScorer(language, tokenize)
    scores = _quality(hypotheses, references, scorer) | consistency
    if complete is not None:
        scores["fs"] = scorer.bleu(emptied(hypotheses, complete), references)
    return scores | {"signature": scorer.signature()}


def score_files(hypotheses: StrPath, references: StrPath, terms: StrPath, language: str) -> Scores:
    lines, wanted = read_translations(hypotheses, references)
    return score(lines, wanted, read_term_list(terms, expected=len(lines)), language)


def read_translations(path: StrPath, *parallel: StrPath) -> list[list[str]]:
    """The lines of each file. An empty translation counts, the last one too."""
    if not (rows := list(read_in_step([path, *parallel]))):
        raise InputError("there are no translations to score", path)
    return list(map(list, zip(*rows, strict=True)))


def _quality(
    hypotheses: Sequence[str], references: Sequence[str], scorer: SacrebleuScorer
) -> Scores:
    return {
        "bleu": scorer.bleu(hypotheses, references),
        "bleu_masked": scorer.bleu(*_masked(hypotheses, references)),
        "chrf": scorer.chrf(hypotheses, references),
        "ter": scorer.ter(hypotheses, references),
        "ribes": corpus_ribes(
            [scorer.words(line) for line in hypotheses],
            [scorer.words(line) for line in references],
        ),
    }


def _masked(*columns: Sequence[str]) -> list[list[str]]:
    """Write each distinct placeholder as a private character, which no tokenizer cuts."""
    codes: dict[str, int] = {}

    def masked(line: str) -> str:
        for own in reversed(find_placeholders(line)):
            code = PRIVATE_CHARACTERS[
                codes.setdefault(own.text, len(codes)) % len(PRIVATE_CHARACTERS)
            ]
            line = f"{line[: own.start]} {chr(code)} {line[own.end :]}"
        return line

    return [list(map(masked, lines)) for lines in columns]


def _check_lengths(
    hypotheses: Sequence[str], references: Sequence[str] | None, terms: TermLists | None
) -> None:
    if not hypotheses:
        raise InputError("there are no translations to score")
    for name, given in (("references", references), ("term lists", terms)):
        if given is not None and len(given) != len(hypotheses):
            raise InputError(f"{len(hypotheses)} translations, but {len(given)} {name}")
