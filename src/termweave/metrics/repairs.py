"""Scores of the repairs themselves, from a system's details."""

from collections.abc import Sequence

from termweave.metrics.defects import dumps_term, repeats_phrase
from termweave.metrics.details import Detail
from termweave.metrics.order import mean_rho
from termweave.metrics.sacrebleu_scorer import SacrebleuScorer
from termweave.metrics.scoring import Scores
from termweave.terms.matching import Matcher
from termweave.text.languages import uses_spaces


def score_repairs(
    details: Sequence[Detail], references: Sequence[str], language: str, scorer: SacrebleuScorer
) -> Scores:
    scores: Scores = {"repaired": sum(detail.is_repaired for detail in details)}
    if all(detail.order is not None for detail in details if _has_an_order(detail)):
        scores["rho"] = mean_rho([detail.order or [] for detail in details], references, language)
    pairs = [pair for pair in zip(details, references, strict=True) if pair[0].is_repaired]
    if not pairs:
        return scores
    repaired, wanted = zip(*pairs, strict=True)
    scores |= {
        "bleu_repaired": scorer.bleu([detail.translation for detail in repaired], wanted),
        "dumped": sum(is_dumped(*pair, language) for pair in pairs),
        "repeated": sum(is_repeated(*pair, scorer) for pair in pairs),
    }
    if any(detail.order is not None for detail in repaired):
        scores |= _score_orders([d.order or [] for d in repaired], wanted, language, scorer)
    return scores


def is_dumped(detail: Detail, reference: str, language: str) -> bool:
    matcher = Matcher(language)
    added = [term for term in detail.terms if not matcher.find(term, detail.draft or "")]
    return dumps_term(detail.translation, reference, added)


def is_repeated(detail: Detail, reference: str, scorer: SacrebleuScorer) -> bool:
    terms = [scorer.words(term) for term in detail.terms]
    return repeats_phrase(scorer.words(detail.translation), scorer.words(reference), terms)


def _has_an_order(detail: Detail) -> bool:
    return len(detail.terms) > 1 and detail.stage != "empty"


def _score_orders(
    orders: Sequence[Sequence[str]],
    references: Sequence[str],
    language: str,
    scorer: SacrebleuScorer,
) -> Scores:
    joiner = " " if uses_spaces(language) else ""
    return {
        "rho_repaired": mean_rho(orders, references, language),
        "bleu_terms_alone": scorer.bleu([joiner.join(order) for order in orders], references),
    }
