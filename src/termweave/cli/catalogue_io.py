"""Translating or post-editing a PO or XLIFF file."""

import argparse
import logging

from termweave.cli import streams
from termweave.cli.batches import BatchTranslator
from termweave.errors import InputError
from termweave.formats.records import InputLine
from termweave.formats.units import Catalogue, Unit
from termweave.progress import Progress
from termweave.text.languages import base_language

logger = logging.getLogger(__name__)


def translate_catalogue(
    batches: BatchTranslator, catalogue: Catalogue, args: argparse.Namespace
) -> None:
    _check_languages(batches, catalogue.units)
    due = [unit for unit in catalogue.units if _is_due(unit, batches.from_drafts)]
    # Translated as prose, an ICU message would no longer parse.
    units = [unit for unit in due if not unit.is_icu_choice]
    records = (_input_line(unit, batches) for unit in units)
    with streams.open_output(args.output) as output:
        with Progress("translating", len(units), "texts") as progress:
            results = batches.run(streams.chunks(records), progress)
            translations = [translation for chunk in results for _, translation in chunk]
        targets = {
            unit: translation.text
            for unit, translation in zip(units, translations, strict=True)
            if translation.stage not in ("draft", "failed")
        }
        output.write(catalogue.render(targets, batches.translator.target_lang))
    unmended = sum(translation.stage == "review" for translation in translations)
    logger.info(
        f"{batches.path}: {len(targets) - unmended:,} of {len(catalogue.units):,} texts "
        f"{'changed' if batches.from_drafts else 'translated'} and marked for review"
        + f"; {unmended:,} more need a person, and are marked too"
        * bool(unmended)
    )
    if skipped := [str(unit.line) for unit in due if unit.is_icu_choice]:
        logger.warning(
            f"{batches.path}: left {len(skipped):,} ICU plural or select messages as they were "
            f"(the first on line {skipped[0]})"
        )


def _input_line(unit: Unit, batches: BatchTranslator) -> InputLine:
    """An accepted exception goes in as the entry's own term, which outranks the glossary's."""
    terms = batches.glossary.terms(unit.source) if batches.glossary and unit.accepted else []
    own = tuple(term for term in unit.with_exceptions(terms) if term not in terms)
    return InputLine(unit.source, own, unit.line, unit.target * batches.from_drafts)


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
