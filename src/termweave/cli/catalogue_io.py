"""Translating or post-editing a file that is read whole: a catalogue or a document."""

import logging

from termweave.cli import streams
from termweave.cli.batches import BatchTranslator
from termweave.cli.inputs import Job
from termweave.errors import InputError
from termweave.formats.catalogues import catalogue_reader, document_reader
from termweave.formats.document_pairs import DocumentPair
from termweave.formats.records import InputLine
from termweave.formats.units import Catalogue, Unit
from termweave.progress import Progress
from termweave.text.languages import base_language

logger = logging.getLogger(__name__)


def translate_catalogue(batches: BatchTranslator, job: Job) -> None:
    catalogue = _read(batches, job)
    _check_languages(batches, catalogue.units)
    units = [unit for unit in catalogue.units if _is_due(unit, batches.from_drafts)]
    records = (_input_line(unit, batches) for unit in units)
    with streams.open_output(job.output) as output:
        with Progress("translating", len(units), "texts") as progress:
            results = batches.run(streams.chunks(records), progress)
            translations = [translation for chunk in results for _, translation in chunk]
        # A document has no mark for review, so a draft that is left for it is not written again.
        unchanged = {"draft", "failed", *["review"] * (job.format == "document")}
        pairs = list(zip(units, translations, strict=True))
        approved = {unit for unit, own in pairs if own.stage == "memory"}
        targets = {unit: own.text for unit, own in pairs if own.stage not in unchanged}
        output.write(catalogue.render(targets, batches.translator.target_lang, approved))
    for line, problem in catalogue.problems if batches.from_drafts else ():
        batches.fail(problem, line)
    changed = sum(own.stage not in ("draft", "failed", "review", "memory") for own in translations)
    unmended = sum(own.stage == "review" for own in translations)
    marks = job.format == "catalogue"
    logger.info(
        f"{batches.path}: {changed:,} of {len(catalogue.units):,} texts "
        f"{'changed' if batches.from_drafts else 'translated'}{' and marked for review' * marks}"
        + f"; {len(approved):,} more taken from the memory" * bool(approved)
        + f"; {unmended:,} more need a person{', and are marked too' * marks}" * bool(unmended)
    )


def _read(batches: BatchTranslator, job: Job) -> Catalogue:
    language = batches.translator.target_lang
    if reader := catalogue_reader(job.input):
        return reader(job.input, language)
    read = document_reader(job.input)
    assert read
    translation = read(job.draft) if job.draft else None
    pair = DocumentPair(read(job.input), translation, language, batches.from_drafts)
    if job.draft and batches.from_drafts:
        batches.path = job.draft
    elif job.draft and pair.unpaired_count:
        logger.warning(f"{job.draft}: left out {pair.unpaired_count:,} texts that the source lacks")
    return pair


def _input_line(unit: Unit, batches: BatchTranslator) -> InputLine:
    """An accepted exception goes in as the entry's own term, which outranks the glossary's."""
    terms = batches.glossary.terms(unit.source) if batches.glossary and unit.accepted else []
    own = tuple(term for term in unit.with_exceptions(terms) if term not in terms)
    draft = unit.target * batches.from_drafts
    return InputLine(unit.source, own, unit.line, draft, syntax=unit.syntax, context=unit.context)


def _is_due(unit: Unit, from_drafts: bool) -> bool:
    if not unit.source:
        return False
    return bool(unit.target.strip()) if from_drafts else unit.status == "open"


def _check_languages(batches: BatchTranslator, units: list[Unit]) -> None:
    model = batches.translator.source_lang, batches.translator.target_lang
    for unit in units:
        stated = unit.source_lang or model[0], unit.target_lang or model[1]
        if list(map(base_language, stated)) != list(map(base_language, model)):
            cause = (
                f"the file is {' to '.join(stated)}, but the model translates {' to '.join(model)}"
            )
            raise InputError(cause, batches.path, unit.line)
