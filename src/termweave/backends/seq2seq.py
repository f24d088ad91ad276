"""A pretrained encoder and decoder from the Hugging Face hub, as a backend."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from termweave.backends.base import ScoringBackend, Tokens
from termweave.decoding.constraints import Stepper
from termweave.decoding.query import Query
from termweave.decoding.scoring import Scoring
from termweave.model_folder import Base, ModelFiles
from termweave.pretrained.description import local_files
from termweave.pretrained.inputs import InputBuilder
from termweave.pretrained.stepper import PretrainedStepper, TokenMap
from termweave.records import Segment
from termweave.runtime import open_runner
from termweave.runtime.placement import Placement
from termweave.terms.inline import with_terms_inline
from termweave.terms.term import required

if TYPE_CHECKING:
    from termweave.pretrained.transformer import PretrainedTransformer

LONGEST_SOURCE = 150  # tokens; translators learn from sentences, and drop parts of longer text
SMALLEST_REPAIR_BEAM = 4
PATIENCE = 0.7  # of the expected length: a shorter output has often left something out
# Dividing by length would reward rambling on, with the term at the end. And a large model finds an
# unexpected term so unlikely that the hypotheses which have placed it need more shelter.
REPAIR_SCORING = Scoring(
    length_reward=1, repeat_cost=2, cost_of_work_left=8, cost_of_crowding=3, urgency=30
)


class Seq2SeqBackend(ScoringBackend):
    prunes_after = 12  # a made-up stock phrase often leads at first

    def __init__(self, model: ModelFiles, placement: Placement) -> None:
        manifest = model.manifest
        self.inputs = InputBuilder(manifest)
        files = [*local_files(manifest.base), *model.weights]
        runner = open_runner(partial(_networks, manifest.base, model.weights), files, placement)
        super().__init__(self.inputs.codec, manifest.decoding, runner, placement)
        self.start = self.inputs.prompt.start
        self.reads_terms, self.reads_inline_terms = manifest.reads == "terms", manifest.inline_terms
        self.drafts_read = {"draft": 1, "drafts": 2}.get(manifest.reads, 0)
        self.scoring = replace(
            self.scoring,
            forced_tokens=len(self.start) - 1,
            patience=math.inf if placement.precision.startswith("float") else PATIENCE,
        )
        self.repair_scoring, self._tokens = REPAIR_SCORING, TokenMap(self.inputs.codec)

    def fits(self, source: str) -> bool:
        longest = min(LONGEST_SOURCE, self.inputs.positions // 3)
        return len(source) < longest or len(self.codec.encode_source(source)[0]) <= longest

    def repair_beam(self, beam: int) -> int:
        return max(beam, SMALLEST_REPAIR_BEAM)

    def query(self, segment: Segment, inline: bool) -> Query:
        source, terms = segment.source, required(segment.terms)
        if inline and not self.drafts_read:  # a translator copies what it cannot translate
            source = with_terms_inline(source, terms, self.source.language, self.target.language)
        texts, draft = [term.text for term in terms], segment.text if segment.from_draft else ""
        # A draft has settled which of the source's unknown characters to carry over.
        tokens, slots = self.inputs.codec.encode_source(source, texts, keeps_lacking=not draft)
        query = self.inputs.query(tokens, slots, texts, [draft])
        if segment.stage == "empty":
            return query
        expected = sum(map(len, self.codec.encode_draft(segment.text, slots)))
        return replace(query, lengths=query.lengths._replace(expected=expected))

    def stepper(self, batch: Sequence[Query]) -> Stepper:
        return PretrainedStepper(super().stepper(batch), self._tokens, batch)

    def network_ids(self, tokens: Tokens, query: Query) -> Tokens:
        return self.inputs.codec.model_ids(tokens, query.slots)


def _networks(base: Base, adapters: Sequence[Path]) -> list["PretrainedTransformer"]:
    from termweave.pretrained.network import PretrainedNetwork
    from termweave.pretrained.transformer import PretrainedTransformer

    paths: Sequence[Path | None] = adapters or [None]
    return [PretrainedTransformer(PretrainedNetwork.load(base, path)) for path in paths]
