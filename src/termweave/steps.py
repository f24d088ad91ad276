"""The steps from masked records to their texts: split, translate, check, repair, join."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Protocol

from termweave import segments as split
from termweave.alternatives import combined
from termweave.backends.base import Backend
from termweave.errors import InputError, NoValidTranslation
from termweave.records import Alternative, Outcome, Record, Segment, latest
from termweave.segments import Passages
from termweave.terms.violations import Checker, Violation

Run = Callable[[Sequence[Segment], Checker], list[Segment]]


@dataclass(frozen=True)
class Step:
    """Rewrites the segments for which `applies` is true."""

    run: Run
    applies: Callable[[Segment], bool] = lambda segment: bool(segment.violations)
    with_terms: bool = True  # or it sees only the placeholders


class Ranker(Protocol):
    """Lists alternatives for each segment: about `count`, of which `wanted` are kept in the end."""

    @property
    def wanted(self) -> int: ...
    @property
    def count(self) -> int: ...
    def __call__(
        self, segments: Sequence[Segment], checker: Checker
    ) -> list[list[Alternative]]: ...


@dataclass(frozen=True)
class Steps:
    backend: Backend
    checker: Checker
    first_pass: Run
    repairs: Sequence[Step]
    last_resort: Step | None  # for sentences that are each right, but wrong once joined
    n_best: Ranker | None = None

    def run(self, records: dict[int, Record]) -> dict[int, Outcome | InputError]:
        """Translate the records, or mend their drafts, as well as the steps can."""
        results: dict[int, Outcome | InputError] = {}
        passages: Passages = {}
        for index, record in records.items():
            if record.draft and record.has_draft and not self._violations(record, record.draft):
                results[index] = Outcome(record.draft, "edit", record.draft)  # masking mended it
                continue
            try:
                passages[index] = split.split_record(record, self.backend, self.checker)
            except InputError as error:
                results[index] = error
        passages = self._first_pass(records, passages)
        drafts = {i: self._text(records[i], own) for i, own in passages.items()}
        for step in self.repairs:
            passages = self._apply(step, passages)
        faulty = {i: own for i, own in passages.items() if self._faults(records[i], own)}
        passages |= self._apply(self.last_resort, faulty) if self.last_resort else {}
        alternatives = self._alternatives(records, passages)
        for index, own in passages.items():
            stage = latest(segment.stage for segment in own)
            text, others = self._text(records[index], own), alternatives.get(index, ())
            results[index] = Outcome(text, stage, drafts[index], others)
            if errors := [segment.error for segment in own if segment.error]:
                results[index] = NoValidTranslation(errors[0])
        return results

    def _first_pass(self, records: dict[int, Record], passages: Passages) -> Passages:
        backend, checker = self.backend, self.checker
        passages = split.place_other_terms(records, passages, backend)
        for index, own in passages.items():
            passages[index] = [split.checked(s, checker) if s.from_draft else s for s in own]
        step = Step(self.first_pass, partial(split.needs_translating, backend=backend))
        return {
            i: split.move_found_terms(s, checker) for i, s in self._apply(step, passages).items()
        }

    def _apply(self, step: Step, passages: Passages) -> Passages:
        """Run a step on the segments of all records at once, and check what it returns."""
        places = [
            (i, n) for i, own in passages.items() for n, s in enumerate(own) if step.applies(s)
        ]
        if not places:
            return passages
        checker = self.checker if step.with_terms else replace(self.checker, checks_terms=False)
        results = step.run([passages[index][number] for index, number in places], checker)
        passages = {index: list(own) for index, own in passages.items()}
        for (index, number), segment in zip(places, results, strict=True):
            passages[index][number] = split.finished(segment, self.backend, self.checker)
        return passages

    def _alternatives(
        self, records: dict[int, Record], passages: Passages
    ) -> dict[int, tuple[Alternative, ...]]:
        if not self.n_best:
            return {}
        ours = {index: own for index, own in passages.items() if not records[index].has_draft}
        found = iter(self.n_best([*chain(*ours.values())], self.checker))
        return {
            i: combined(
                islice(found, len(own)), self.n_best.count, partial(self._with, records[i], own)
            )
            for i, own in ours.items()
        }

    def _with(self, record: Record, segments: list[Segment], texts: Sequence[str]) -> str:
        return self._text(
            record, [replace(s, text=t) for s, t in zip(segments, texts, strict=True)]
        )

    def _text(self, record: Record, segments: list[Segment]) -> str:
        text = split.join_segments(segments, self.backend.target.language)
        is_ours = not segments[0].from_draft
        return split.widened(text, record.terms, self.backend, self.checker) if is_ours else text

    def _faults(self, record: Record, segments: list[Segment]) -> Sequence[Violation]:
        text, first = self._text(record, segments), segments[0]
        is_whole = (first.source, first.text, first.terms) == (record.source, text, record.terms)
        return first.violations if is_whole else self._violations(record, text)

    def _violations(self, record: Record, text: str) -> list[Violation]:
        return self.checker.violations(record.source, text, record.terms)
