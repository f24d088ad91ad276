"""Post-editing: rewrite a draft, and weigh each of the edits against leaving the draft alone."""

from collections.abc import Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING

from termweave.decoding.query import Query
from termweave.records import Record
from termweave.terms.proposals import Proposal, accepted_edits, apply_edits, edits_between
from termweave.terms.violations import Checker
from termweave.text.sentences import split_sentences

if TYPE_CHECKING:
    from termweave.backends.seq2seq import Seq2SeqBackend

RULED_OUT = -1e9


class PostEditor:
    def __init__(self, backend: "Seq2SeqBackend", margin: float) -> None:
        self._backend, self._margin = backend, margin

    def __call__(self, records: Sequence[Record], checker: Checker, beam: int) -> list[str]:
        """Return each draft with the edits that beat the margin."""
        pairs = zip(records, self.propose(records, beam), strict=True)
        return [accepted_edits(own, self._margin, checker, record.terms) for record, own in pairs]

    def propose(self, records: Sequence[Record], beam: int) -> list[list[Proposal]]:
        """For each record, propose edits to each sentence of its draft."""
        sentences = list(map(self._sentences, records))
        proposals = iter(self._propose(list(chain(*sentences)), beam))
        return [list(islice(proposals, len(own))) for own in sentences]

    def _sentences(self, record: Record) -> list[Record]:
        """Split a paragraph, if its sentences and the source's pair up."""
        language, draft = self._backend.target.language, record.draft or ""
        sources = split_sentences(record.source, self._backend.source.language)
        drafts = split_sentences(draft, language)
        seconds = split_sentences(record.second_draft or draft, language)
        if len(sources) == len(drafts) == len(seconds):
            return list(map(Record, sources, [()] * len(sources), drafts, seconds))
        return [record]

    def _propose(self, records: list[Record], beam: int) -> list[Proposal]:
        """What is empty, or longer than the model can read, stays as it is."""
        backend, proposals = self._backend, [Proposal(record.draft or "") for record in records]
        filled = (i for i, own in enumerate(proposals) if records[i].source and own.draft.strip())
        queries = {index: self._query(records[index]) for index in filled}
        queries = {i: q for i, q in queries.items() if len(q.inputs) < backend.inputs.positions}
        found = backend.search(list(queries.values()), beam, backend.scoring)
        for (index, query), (best, *_) in zip(queries.items(), found, strict=True):
            draft = proposals[index].draft
            rewrite = draft.replace(draft.strip(), backend.codec.decode(best, query.slots), 1)
            proposals[index] = Proposal(draft, edits_between(draft, rewrite))
        edited = [index for index in queries if proposals[index].edits]
        variants = [[(queries[i], text) for text in _variants(proposals[i])] for i in edited]
        pairs = [(query, text.strip()) for query, text in chain(*variants)]
        scores = (float(logs.sum()) for logs in backend.score_characters(pairs))
        for index, own in zip(edited, variants, strict=True):
            proposals[index] = _weighed(
                proposals[index], queries[index], [*islice(scores, len(own))]
            )
        return proposals

    def _query(self, record: Record) -> Query:
        drafts = [text.strip() for text in (record.draft, record.second_draft) if text]
        return self._backend.inputs.editing_query(record.source.strip(), drafts)


def _variants(proposal: Proposal) -> list[str]:
    """List the draft, the rewrite, and the draft with each edit alone."""
    alone = (apply_edits(proposal.draft, [edit]) for edit in proposal.edits)
    return [proposal.draft, proposal.rewrite, *alone]


def _weighed(proposal: Proposal, query: Query, scores: list[float]) -> Proposal:
    """Set the gains. Half of a move would lose a slot, so such an edit is ruled out."""
    draft, *texts = _variants(proposal)
    kept = (all(text.count(s.text) >= draft.count(s.text) for s in query.slots) for text in texts)
    gains = [s - scores[0] if ok else RULED_OUT for ok, s in zip(kept, scores[1:], strict=True)]
    edits = (edit._replace(gain=gain) for edit, gain in zip(proposal.edits, gains[1:], strict=True))
    return Proposal(draft, tuple(edits), gains[0])
