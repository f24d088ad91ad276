"""Masking a draft and its source alike, so that no repair touches what is not prose."""

from collections import Counter
from collections.abc import Sequence

from termweave.masking.base import MarkerMask, replaced
from termweave.records import Record
from termweave.syntax.access_keys import without_access_key
from termweave.syntax.directives import Directive, has_numbers, with_numbers
from termweave.syntax.rules import format_faults
from termweave.terms.violations import Checker
from termweave.text.placeholders import Placeholder, find_placeholders, placeholder_faults


class DraftMask(MarkerMask):
    def __init__(self, record: Record, checker: Checker) -> None:
        super().__init__(record, checker)
        self._markers: dict[str, str] = {}
        draft = self._prepared(record.draft or "")
        is_right = not format_faults(self.source, draft, self.syntax)
        source = with_numbers(self.source) if has_numbers(draft) else self.source
        in_source, in_draft = self._shared_spans(source, draft)
        terms = self.terms_outside(draft, in_draft)
        source, draft = self._masked(source, in_source), self._masked(draft, in_draft)
        if is_right and placeholder_faults(source, draft):  # they differ in a way that is allowed
            prose = replaced(source, dict.fromkeys(find_placeholders(source), " "))
            source = " ".join([prose, *(own.text for own in find_placeholders(draft))])
        self.record = Record(source, terms, draft, hints=record.hints)

    def unmask(self, text: str) -> str:
        fills = {own: self.fills.get(own.text, own.text) for own in find_placeholders(text)}
        return self.with_access_key(replaced(text, fills))

    def _prepared(self, draft: str) -> str:
        """Take out the access key, and mend the line breaks at the two ends."""
        if self.key:
            draft, own_key = without_access_key(draft, self.key.sign)
            self.key = own_key or self.key
        begins, ends = self.source.startswith("\n"), self.source.endswith("\n")
        if self.syntax.keeps_newlines and begins != draft.startswith("\n"):
            draft = "\n" * begins + draft.lstrip("\n")
        if self.syntax.keeps_newlines and ends != draft.endswith("\n"):
            draft = draft.rstrip("\n") + "\n" * ends
        return draft

    def _shared_spans(self, source: str, draft: str) -> list[list[Placeholder]]:
        """A literal that only one side has stays text, which no repair puts in or takes out."""
        sides = [self.free_of_terms(text, self.spans(text)) for text in (source, draft)]
        first, second = (Counter(own.text for own in side) for side in sides)
        return [
            [p for p in side if isinstance(p, Directive) or first[p.text] == second[p.text]]
            for side in sides
        ]

    def _masked(self, text: str, spans: Sequence[Placeholder]) -> str:
        for own in spans:
            marker = self.marker("unnumbered" if own.is_positional else "named", len(self._markers))
            self.fills[self._markers.setdefault(own.text, marker)] = own.text
        return replaced(text, {own: self._markers[own.text] for own in spans})
