"""Translating a split with one system, and tuning MSLevT on dev."""

import logging
import time
from itertools import product
from pathlib import Path
from typing import Any

from termweave.config.networks import Repair
from termweave.config.systems import CHAT_BASES
from termweave.errors import InputError, NoValidTranslation
from termweave.files import StrPath, read_lines, write_lines
from termweave.formats.term_lists import read_term_list
from termweave.metrics.details import write_scored
from termweave.metrics.sacrebleu_scorer import SacrebleuScorer
from termweave.model_folder import ModelFiles
from termweave.records import Segment, TermSpan, Translation
from termweave.repairs.refinement import EditBiases
from termweave.stages.drafts import share_drafts
from termweave.terms.matching import Matcher
from termweave.translator import Translator

logger = logging.getLogger(__name__)
REPAIRS: dict[str, Repair] = {
    "leca": "none",
    "leca+paste": "none",
    "leca+search": "search",
    "leca+mslevt": "mslevt",
    "mslevt": "mslevt",
    "pretrained": "none",
    "pretrained+search": "search",
    "adapted": "none",
    "adapted+search": "search",
    "chat": "none",
    "chat+search": "search",
}
INSERTION_BIASES, DELETION_BIASES = (0, 1, 2, 3), (0, 1.5, 4)
MIN_TUNING_SENTENCES = 50  # other drafts make up the number


def translate_split(
    model: ModelFiles,
    system: str,
    source: StrPath,
    term_list: StrPath,
    output: StrPath,
    details: StrPath,
    meta: StrPath,
    drafts: StrPath | None = None,
) -> None:
    """`drafts` is the folder in which the jobs of a run share their drafts."""
    sources = list(read_lines(source))
    terms = read_term_list(term_list, len(sources))
    translator = Translator.load(model, repair=REPAIRS[system])
    shared, started = share_drafts(model, translator.backend, drafts), time.perf_counter()
    with translator.backend.resuming(str(Path(output).resolve())):
        results = translator.translate(
            sources, terms, edits_all=system == "mslevt", return_errors=True
        )
    translations = [or_empty(result, source, system) for result in results]
    seconds = time.perf_counter() - started + (shared.saved_seconds if shared else 0)
    checker = translator.pipeline().checker
    rows = [_details(translation, checker.matcher, system) for translation in translations]
    if translator.repair == "mslevt":
        # The ordering is scored on every sentence, also on those that needed no repair.
        segments = [
            Segment(s, t.required, t.draft) for s, t in zip(sources, translations, strict=True)
        ]
        starts = translator.mslevt().starts.make(segments, checker, edits_draft=False)
        for row, start in zip(rows, starts, strict=True):
            row["order"] = start.order
    write_scored([row["translation"] for row in rows], rows, seconds, (output, details, meta))


def or_empty(result: Translation | InputError, path: StrPath, system: str) -> Translation:
    """A chat model may fail on a record, which is then named, and scored as empty."""
    if isinstance(result, Translation):
        return result
    error = InputError(result.cause, path, result.line)
    if not (isinstance(result, NoValidTranslation) and system in CHAT_BASES):
        raise error
    logger.warning(error)
    return Translation("", (), "failed", "")


def pasted(translation: Translation, system: str) -> str:
    """Return the text, to which `leca+paste` appends the terms that it misses."""
    missing = [term for term, span in translation.terms if span is None and system == "leca+paste"]
    return " ".join([translation.text, *missing])


def _details(translation: Translation, matcher: Matcher, system: str) -> dict[str, Any]:
    text, stage, spans = pasted(translation, system), str(translation.stage), translation.terms
    if text != translation.text:
        stage, spans = "paste", tuple(TermSpan(term, matcher.find(term, text)) for term, _ in spans)
    return {
        "translation": text,
        "draft": translation.draft,
        "stage": stage,
        "terms": [span._asdict() for span in spans],
        "order": None,
    }


def tune_mslevt(
    model: ModelFiles,
    source: StrPath,
    reference: StrPath,
    term_list: StrPath,
    output: StrPath,
    drafts: StrPath | None = None,
) -> None:
    """Choose the biases that give the best BLEU on the dev sentences where LeCA misses a term."""
    translator = Translator.load(model, repair="mslevt")
    share_drafts(model, translator.backend, drafts)
    sources, references = list(read_lines(source)), list(read_lines(reference))
    terms = read_term_list(term_list, len(sources))
    free = translator.translate(sources, terms, repair="none")
    right = [all(term.span for term in translation.terms) for translation in free]
    chosen = sorted(range(len(free)), key=right.__getitem__)
    chosen = chosen[: max(right.count(False), MIN_TUNING_SENTENCES)]
    inputs = [sources[i] for i in chosen], [terms[i] for i in chosen]
    scorer, scores = SacrebleuScorer(translator.target_lang), {}
    for inserting, deleting in product(INSERTION_BIASES, DELETION_BIASES):
        biases = EditBiases(against_inserting_nothing=inserting, against_deleting=deleting)
        translator.mslevt().biases = biases
        texts = [result.text for result in translator.translate(*inputs, edits_all=True)]
        scores[biases] = scorer.bleu(texts, [references[index] for index in chosen])
        logger.info(f"{biases}: BLEU {scores[biases]:.2f}")
    write_lines(output, [max(scores, key=scores.__getitem__).model_dump_json()])
