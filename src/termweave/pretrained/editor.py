"""Post-editing: rewrite a draft, and weigh each of the edits against leaving the draft alone."""

from collections.abc import Sequence
from typing import NamedTuple

import torch

from termweave.decoding.scoring import Scoring
from termweave.decoding.searcher import Query
from termweave.hardware import mixed_precision
from termweave.pretrained.inputs import InputBuilder
from termweave.pretrained.network import PretrainedNetwork
from termweave.pretrained.searcher import PretrainedSearcher
from termweave.text.proposals import Proposal, apply_edits, edits_between
from termweave.text.sentences import split_sentences

SCORING_COPIES = 10  # about the rows that a sentence's variants take, for sizing batches
RULED_OUT = -1e9


class Case(NamedTuple):
    source: str
    draft: str
    second: str | None = None


class Editor:
    def __init__(
        self,
        networks: Sequence[PretrainedNetwork],
        reader: InputBuilder,
        searcher: PretrainedSearcher,
        beam: int,
        scoring: Scoring,
    ) -> None:
        self._networks, self._reader, self._searcher = networks, reader, searcher
        self._beam, self._scoring = beam, scoring

    def propose(self, cases: Sequence[Case]) -> list[list[Proposal]]:
        """For each case, a proposal for each stretch of its draft."""
        stretches = list(map(self._stretches, cases))
        proposals = iter(self._propose([case for own in stretches for case in own]))
        return [[next(proposals) for _ in own] for own in stretches]

    def _stretches(self, case: Case) -> list[Case]:
        """A paragraph goes a sentence at a time, if its sentences and the source's pair up."""
        codec = self._reader.codec
        sources = split_sentences(case.source, codec.source.language)
        drafts = split_sentences(case.draft, codec.target.language)
        seconds = split_sentences(case.second or case.draft, codec.target.language)
        if len(sources) == len(drafts) == len(seconds):
            return list(map(Case, sources, drafts, seconds))
        return [case]

    def _propose(self, cases: list[Case]) -> list[Proposal]:
        """What is empty, or longer than the model can read, stays as it is."""
        proposals = [Proposal(case.draft) for case in cases]
        queries = {i: self._query(c) for i, c in enumerate(cases) if c.source and c.draft.strip()}
        room = self._networks[0].positions
        queries = {index: query for index, query in queries.items() if len(query.inputs) < room}
        found = self._searcher.search(list(queries.values()), self._beam, self._scoring)
        for (index, query), (best, *_) in zip(queries.items(), found, strict=True):
            draft = cases[index].draft
            rewrite = draft.replace(draft.strip(), self._reader.codec.decode(best, query.slots), 1)
            proposals[index] = Proposal(draft, edits_between(draft, rewrite))
        edited = [index for index in queries if proposals[index].edits]
        for batch in self._searcher.batches(
            [len(queries[i].inputs) for i in edited], SCORING_COPIES
        ):
            indices = [edited[number] for number in batch]
            weighed = self._weigh([queries[i] for i in indices], [proposals[i] for i in indices])
            for index, proposal in zip(indices, weighed, strict=True):
                proposals[index] = proposal
        return proposals

    def _query(self, case: Case) -> Query:
        drafts = [case.draft.strip(), (case.second or case.draft).strip()]
        return self._reader.editing_query(case.source.strip(), drafts)

    def _weigh(self, queries: list[Query], proposals: list[Proposal]) -> list[Proposal]:
        variants = [
            [p.draft, p.rewrite, *(apply_edits(p.draft, [edit]) for edit in p.edits)]
            for p in proposals
        ]
        weighed = []
        rows = zip(queries, proposals, variants, self._scores(queries, variants), strict=True)
        for query, proposal, texts, scores in rows:
            together, *alone = (
                score - scores[0] if _keeps_slots(query, proposal.draft, text) else RULED_OUT
                for text, score in zip(texts[1:], scores[1:], strict=True)
            )
            edits = (e._replace(gain=gain) for e, gain in zip(proposal.edits, alone, strict=True))
            weighed.append(Proposal(proposal.draft, tuple(edits), together))
        return weighed

    @torch.inference_mode()
    def _scores(self, queries: list[Query], variants: list[list[str]]) -> list[list[float]]:
        """The log-probability of each text, averaged over the ensemble."""
        keys = list(dict.fromkeys((row, text) for row, own in enumerate(variants) for text in own))
        examples = [self._reader.example(queries[row], text.strip()) for row, text in keys]
        rows, totals = torch.tensor([row for row, _ in keys]), torch.zeros(len(keys)).double()
        for network in self._networks:
            with mixed_precision(network.device):
                encoded = network.encode([query.inputs for query in queries])
                for batch in self._searcher.batches(
                    [len(e.target) for e in examples], SCORING_COPIES
                ):
                    own = [examples[index] for index in batch]
                    totals[batch] -= network.losses(encoded.select(rows[batch]), own, 0.0).cpu()
        scores = dict(zip(keys, (totals / len(self._networks)).tolist(), strict=True))
        return [[scores[row, text] for text in own] for row, own in enumerate(variants)]


def _keeps_slots(query: Query, draft: str, text: str) -> bool:
    """Half of a move would lose a placeholder, or characters that the model cannot spell."""
    return all(text.count(slot.text) >= draft.count(slot.text) for slot in query.slots)
