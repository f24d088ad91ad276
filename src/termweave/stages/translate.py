"""Translating a split with one system, and tuning MSLevT on dev."""

import json
import logging
import time
from dataclasses import replace
from itertools import chain, product
from typing import Any

from termweave.config.networks import Repair
from termweave.decoding.engine import Sentence
from termweave.decoding.leca_engine import LecaEngine
from termweave.decoding.refinement import EditBiases
from termweave.errors import InputError
from termweave.files import StrPath, read_lines, write_lines
from termweave.formats.term_lists import read_term_list
from termweave.hardware import choose_device
from termweave.loading import AnyBundle, varied
from termweave.metrics.sacrebleu_scorer import SacrebleuScorer
from termweave.models.folder import Bundle
from termweave.records import TermSpan, Translation
from termweave.terms.matching import as_term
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
}
INSERTION_BIASES, DELETION_BIASES = (0, 1, 2, 3), (0, 1.5, 4)
MIN_TUNING_SENTENCES = 50  # other drafts make up the number


def translate_split(
    bundle: AnyBundle,
    system: str,
    source: StrPath,
    term_list: StrPath,
    output: StrPath,
    details: StrPath,
    meta: StrPath,
) -> None:
    sources = list(read_lines(source))
    terms = read_term_list(term_list, len(sources))
    translator = Translator(varied(bundle, REPAIRS[system]), edits_all=system == "mslevt")
    started = time.perf_counter()
    try:
        translations = translator.translate(sources, terms)
    except InputError as error:
        raise InputError(error.cause, source, error.line) from error
    seconds = time.perf_counter() - started
    rows = [_details(translation, translator, system) for translation in translations]
    if isinstance(engine := translator.engine, LecaEngine) and translator.repair == "mslevt":
        for row, order in zip(rows, _orders(engine, sources, translations), strict=True):
            row["order"] = order
    write_lines(details, (json.dumps(row, ensure_ascii=False) for row in rows))
    write_lines(meta, [json.dumps({"seconds": seconds})])
    write_lines(output, (row["translation"] for row in rows))


def _details(translation: Translation, translator: Translator, system: str) -> dict[str, Any]:
    text, stage, spans = translation.text, str(translation.stage), translation.terms
    terms = [term for term, _ in spans]
    if system == "leca+paste" and (missing := [term for term, span in spans if span is None]):
        text, stage = " ".join([text, *missing]), "paste"
        spans = tuple(TermSpan(term, translator.matcher.find(term, text)) for term in terms)
    return {
        "translation": text,
        "draft": translation.draft,
        "stage": stage,
        "terms": [span._asdict() for span in spans],
        "order": None,
    }


def _orders(
    engine: LecaEngine, sources: list[str], translations: list[Translation]
) -> list[list[str]]:
    """The ordering is scored on every draft, also on those that needed no repair."""
    drafts = []
    for source, translation in zip(sources, translations, strict=True):
        terms = [as_term(term) for term, _ in translation.terms]
        words = engine.codec.encode_draft(translation.draft, engine.codec.encode_source(source)[1])
        drafts.append(Sentence(source, terms, translation.draft, list(chain(*words))))
    return engine.orders(drafts)


def tune_mslevt(
    bundle: Bundle, source: StrPath, reference: StrPath, term_list: StrPath, output: StrPath
) -> None:
    """Choose the biases that give the best BLEU on the dev drafts that miss a term."""
    engine = LecaEngine(replace(bundle, repair="mslevt"), choose_device())
    sources, references = list(read_lines(source)), list(read_lines(reference))
    terms = read_term_list(term_list, len(sources))
    drafts = [Sentence(s, list(map(as_term, t))) for s, t in zip(sources, terms, strict=True)]
    engine.draft(drafts)
    right = list(map(engine.is_right, drafts))
    count = max(right.count(False), MIN_TUNING_SENTENCES)
    chosen = sorted(range(len(drafts)), key=right.__getitem__)[:count]
    scorer, scores = SacrebleuScorer(bundle.target_lang), {}
    for inserting, deleting in product(INSERTION_BIASES, DELETION_BIASES):
        engine.biases = EditBiases(against_inserting_nothing=inserting, against_deleting=deleting)
        edited = [replace(drafts[index]) for index in chosen]
        engine.edit(edited)
        texts = [engine.requirements.normalise(s.text, s.terms) for s in edited]
        scores[engine.biases] = scorer.bleu(texts, [references[index] for index in chosen])
        logger.info(f"{engine.biases}: BLEU {scores[engine.biases]:.2f}")
    write_lines(output, [max(scores, key=scores.__getitem__).model_dump_json()])
