"""Draft, check, repair, normalise: what the rules, the command and the API all call."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from termweave.config.networks import Repair
from termweave.decoding.engine import Sentence
from termweave.decoding.passages import Passage, share_out_terms
from termweave.errors import InputError
from termweave.files import StrPath
from termweave.hardware import choose_device, int8_device
from termweave.loading import AnyBundle, make_engine, open_bundle, varied
from termweave.records import (
    GivenTerms,
    Record,
    TermSpan,
    Translation,
    checked_records,
    naming_record,
)
from termweave.terms.matching import Match
from termweave.terms.requirements import could_join_a_placeholder
from termweave.workers import shared_out


class Translator:
    """Translates with every required term in the output, unless the repair is `none`."""

    def __init__(
        self,
        bundle: AnyBundle,
        device: str | None = None,
        edits_all: bool = False,
        int8: bool = False,
    ) -> None:
        """With `edits_all`, MSLevT also edits the drafts that miss no term."""
        self.repair, self._edits_all = bundle.repair, edits_all
        self._device = int8_device(device) if int8 else choose_device(device)
        self.engine = make_engine(bundle, self._device)
        if int8:
            self.engine.use_int8()
        self.matcher, codec = self.engine.matcher, self.engine.codec
        self.source_lang, self.target_lang = codec.source.language, codec.target.language

    @classmethod
    def load(
        cls,
        model: StrPath,
        *,
        source_lang: str | None = None,
        target_lang: str | None = None,
        repair: Repair | None = None,
        match: Match | None = None,
        beam: int | None = None,
        device: str | None = None,
        int8: bool = False,
    ) -> Self:
        """Open a model folder, or a Hugging Face name or folder, which needs the two languages.

        What is not given stays as the model has it. `int8` is faster on a CPU, and approximate.
        """
        bundle = open_bundle(model, source_lang, target_lang)
        return cls(varied(bundle, repair, match=match, beam=beam), device, int8=int8)

    def translate(
        self, sources: Sequence[str], terms: Sequence[GivenTerms] | None = None
    ) -> list[Translation]:
        """A translation for each source, in order. `terms` has a list or a mapping for each."""
        self.engine.check_task(has_drafts=False, has_second_drafts=False)
        return self._run(checked_records(sources, terms))

    def post_edit(
        self,
        sources: Sequence[str],
        drafts: Sequence[str],
        terms: Sequence[GivenTerms] | None = None,
        second_drafts: Sequence[str] | None = None,
    ) -> list[Translation]:
        """Mend the drafts that miss a term or break a placeholder, and change little else.

        A post-editor first makes the edits that it is sure of, in any draft.
        """
        self.engine.check_task(has_drafts=True, has_second_drafts=second_drafts is not None)
        records = checked_records(sources, terms, drafts, second_drafts)
        improved = self.engine.improve(records)
        mended = self._run([r._replace(draft=d) for r, d in zip(records, improved, strict=True)])
        return list(map(_against_draft, mended, drafts, improved))

    def _run(self, records: list[Record]) -> list[Translation]:
        if self.engine.gains_from_processes and self._device.type == "cpu":
            return shared_out(self._run_here, records)
        return self._run_here(records)

    def _run_here(self, records: list[Record]) -> list[Translation]:
        passages = []
        for number, record in enumerate(records, 1):
            with naming_record(number):
                passages.append(Passage(record, self.engine))
        share_out_terms(passages, self.engine)
        self.engine.draft([s for passage in passages for s in passage.untranslated()])
        for passage in passages:
            passage.close_draft()
        self._repair([s for passage in passages for s in passage.open_sentences()])
        # What is right in a sentence may, rarely, go wrong beside its neighbours.
        broken = [passage for passage in passages if self._faults(passage)]
        retried = [s for passage in broken for s in passage.open_sentences()]
        self.engine.search(retried, with_terms=self.repair != "none", strict=True)
        return [self._verified(passage, number) for number, passage in enumerate(passages, 1)]

    def _repair(self, sentences: list[Sentence]) -> None:
        engine = self.engine
        if self.repair == "none":
            engine.mend_placeholders(sentences)
            return
        if self.repair == "mslevt":
            # Somebody else's draft is left to the search, which keeps to it.
            own = [sentence for sentence in sentences if sentence.given_draft is None]
            engine.mend_placeholders(own)
            engine.edit([s for s in own if self._edits_all or not engine.is_right(s)])
        engine.search([s for s in sentences if not engine.is_right(s)])

    def _faults(self, passage: Passage) -> list[str]:
        source, terms = passage.record[:2]
        return self.engine.requirements.faults(source, passage.text(), terms, self.repair != "none")

    def _verified(self, passage: Passage, number: int) -> Translation:
        text, terms = passage.text(), passage.record.terms
        # Where a term and the placeholders cannot both be right, the term wins.
        excused = any(map(could_join_a_placeholder, terms)) and (
            self.repair == "none" or not self.matcher.missing(terms, text)
        )
        if not excused and (faults := self._faults(passage)):
            raise InputError(f"no valid translation was found: {faults[0]}", line=number)
        wordings = [self.engine.wording(term, text) for term in terms]
        spans = tuple(TermSpan(wording, self.matcher.find(wording, text)) for wording in wordings)
        return Translation(text, spans, passage.stage(), passage.draft)


def _against_draft(translation: Translation, draft: str, improved: str) -> Translation:
    if improved == draft:
        return translation
    stage = "edit" if translation.stage == "draft" else translation.stage
    return replace(translation, stage=stage, draft=draft)
