"""The engine of pretrained models."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from termweave.decoding.engine import Engine, Sentence
from termweave.decoding.scoring import Scoring
from termweave.decoding.searcher import Query
from termweave.errors import TermweaveError
from termweave.pretrained.editor import Case, Editor
from termweave.pretrained.folder import PretrainedBundle
from termweave.pretrained.inputs import InputBuilder
from termweave.pretrained.network import PretrainedNetwork
from termweave.pretrained.searcher import PretrainedSearcher
from termweave.records import Record
from termweave.terms.matching import Matcher, Term
from termweave.text.proposals import Edit, apply_edits
from termweave.text.words import WordSplitter

LONGEST_SOURCE = 150  # tokens; translators learn from sentences, and drop parts of longer text
SMALLEST_REPAIR_BEAM = 4
# Dividing by length would reward rambling on, with the term at the end. And a large model finds an
# unexpected term so unlikely that the hypotheses which have placed it need more shelter.
FORCING = Scoring(
    length_reward=1, repeat_cost=2, cost_of_work_left=8, cost_of_crowding=3, urgency=30
)


class PretrainedEngine(Engine):
    drafting_stage = "pretrained"

    def __init__(self, bundle: PretrainedBundle, device: torch.device) -> None:
        self.description = description = bundle.description
        weights: Sequence[Path | None] = bundle.weights or [None]
        self.models = [PretrainedNetwork.load(description.base, w, device) for w in weights]
        self.reader = InputBuilder(description, self.models[0])
        super().__init__(self.reader.codec, description.decoding)
        self._scoring = replace(self._scoring, forced_tokens=len(self.reader.prompt.start) - 1)
        self._searcher = searcher = PretrainedSearcher(self.models, self.reader, self._patterns)
        beam = description.decoding.beam
        self._repair_beam, self._repair_scoring = max(beam, SMALLEST_REPAIR_BEAM), FORCING
        self.editor = Editor(self.models, self.reader, searcher, beam, self._scoring)

    def fits(self, source: str) -> bool:
        longest = min(LONGEST_SOURCE, self.models[0].positions // 3)
        return len(source) < longest or len(self.codec.encode_source(source)[0]) <= longest

    def check_task(self, has_drafts: bool, has_second_drafts: bool) -> None:
        if self.description.post_edits and not has_drafts:
            raise TermweaveError("this model is a post-editor, and needs drafts: use post-edit")
        if self.description.reads != "drafts":
            super().check_task(has_drafts, has_second_drafts)
        elif not has_second_drafts:
            raise TermweaveError("this post-editor needs a second draft of each sentence")

    def improve(self, records: Sequence[Record]) -> list[str]:
        if not self.description.post_edits:
            return super().improve(records)
        cases = [Case(r.source, r.draft or "", r.second_draft) for r in records]
        return [
            self.requirements.edited(proposals, self.description.margin, record.terms)
            for record, proposals in zip(records, self.editor.propose(cases), strict=True)
        ]

    def _query(self, sentence: Sentence, repairing: bool = False) -> Query:
        source, draft, reader = sentence.source, sentence.given_draft, self.reader
        if repairing and self.description.reads == "source":
            source = with_targets(source, sentence.terms, self.codec.source)
        terms = [term.text for term in sentence.terms]
        # A draft has settled which of the source's unknown characters to carry over.
        tokens, slots = reader.codec.encode_source(source, terms, keeps_lacking=draft is None)
        query = reader.query(tokens, slots, terms, [draft or ""])
        return replace(query, expected=len(sentence.tokens))


def with_targets(source: str, terms: Sequence[Term], splitter: WordSplitter) -> str:
    """The source with each term's target in place of its source side, for the model to copy."""
    matcher, folded = Matcher(splitter.language), "".join(c.lower()[0] for c in source)
    edits = [Edit(p.start, p.end, p.text) for p in splitter.placeholders(source)]
    for term in sorted(terms, key=lambda term: -len(term.source or "")):
        for start, end in matcher.spans(term.source.lower(), folded) if term.source else ():
            if all(end <= edit.start or start >= edit.end for edit in edits):
                edits.append(Edit(start, end, term.text))
    return apply_edits(source, edits)
