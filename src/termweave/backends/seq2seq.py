"""A pretrained encoder and decoder from the Hugging Face hub, as a backend."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from termweave.backends.base import ScoringBackend, Tokens
from termweave.decoding.constraints import Ensemble, Stepper
from termweave.decoding.query import Query
from termweave.decoding.scoring import Scoring
from termweave.errors import TermweaveError
from termweave.model_folder import ModelFiles
from termweave.pretrained.inputs import InputBuilder
from termweave.pretrained.network import PretrainedNetwork, Seq2SeqExample
from termweave.pretrained.stepper import PretrainedStepper, TokenMap
from termweave.records import Segment
from termweave.terms.inline import with_terms_inline
from termweave.terms.term import required

LONGEST_SOURCE = 150  # tokens; translators learn from sentences, and drop parts of longer text
SMALLEST_REPAIR_BEAM = 4
# Batches are smaller than LeCA's: each row holds a large cache, and a probability for every token.
SHORTEST_LENGTH, LARGE_VOCABULARY = 16, 64_000
# Dividing by length would reward rambling on, with the term at the end. And a large model finds an
# unexpected term so unlikely that the hypotheses which have placed it need more shelter.
REPAIR_SCORING = Scoring(
    length_reward=1, repeat_cost=2, cost_of_work_left=8, cost_of_crowding=3, urgency=30
)


class Seq2SeqBackend(ScoringBackend):
    def __init__(self, model: ModelFiles, device: torch.device, int8: bool = False) -> None:
        if int8:  # it cost t5-small 3 chrF: a few huge activations leave the others too few bits
            raise TermweaveError("int8 is for models that termweave trained, not pretrained ones")
        manifest = self._manifest = model.manifest
        weights: Sequence[Path | None] = model.weights or [None]
        self.models = [PretrainedNetwork.load(manifest.base, path, device) for path in weights]
        self.inputs = InputBuilder(manifest, self.models[0])
        super().__init__(self.inputs.codec, manifest.decoding, device)
        self.reads_terms, self.reads_inline_terms = manifest.reads == "terms", manifest.inline_terms
        self.drafts_read = {"draft": 1, "drafts": 2}.get(manifest.reads, 0)
        self.scoring = replace(self.scoring, forced_tokens=len(self.inputs.prompt.start) - 1)
        self.repair_scoring, self._tokens = REPAIR_SCORING, TokenMap(self.inputs.codec, device)

    def fits(self, source: str) -> bool:
        longest = min(LONGEST_SOURCE, self.models[0].positions // 3)
        return len(source) < longest or len(self.codec.encode_source(source)[0]) <= longest

    def repair_beam(self, beam: int) -> int:
        return max(beam, SMALLEST_REPAIR_BEAM)

    def batches(self, lengths: Sequence[int], copies: int) -> Iterator[list[int]]:
        copies *= 1 + math.ceil(len(self.codec.vocabulary) / LARGE_VOCABULARY)
        return super().batches([max(length, SHORTEST_LENGTH) for length in lengths], copies)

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
        start = self.inputs.prompt.start
        return Ensemble([PretrainedStepper(m, self._tokens, batch, start) for m in self.models])

    def log_probs(
        self, batch: Sequence[Query], outputs: Sequence[Tokens], wanted: Tensor
    ) -> Tensor:
        """Average over the ensemble. Places past the model's last position score 0."""
        start, places = self.inputs.prompt.start, wanted.shape[1]
        room = self.models[0].positions - len(start)
        examples = [
            Seq2SeqExample(
                query.inputs, start, self.inputs.codec.model_ids(own, query.slots)[:room]
            )
            for query, own in zip(batch, outputs, strict=True)
        ]
        ids = self._tokens.to_model(wanted.flatten(1), self._tokens.stand_ins(batch))
        ids = ids.view(wanted.shape)[:, : room + 1]
        # Several outputs often share one input, which is encoded once.
        distinct: dict[tuple[int, ...], int] = {}
        rows = torch.tensor([distinct.setdefault((*q.inputs,), len(distinct)) for q in batch])
        logs = []
        for model in self.models:
            logits = model.teacher_forced(model.encode(list(distinct)).select(rows), examples)
            logs.append(logits.gather(2, ids) - logits.logsumexp(dim=2, keepdim=True))
        return F.pad(torch.stack(logs).mean(dim=0), (0, 0, 0, places - ids.shape[1]))
