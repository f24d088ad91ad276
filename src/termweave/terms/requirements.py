"""All that a translation must meet: its terms, their forbidden wordings, and its placeholders."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from termweave.terms.matching import Matcher, Term
from termweave.text.placeholders import PLACEHOLDER_SIGNS, find_placeholders, placeholder_faults
from termweave.text.proposals import Proposal
from termweave.text.width import to_full_width


@dataclass(frozen=True)
class Requirements:
    """A required term outranks the other two."""

    matcher: Matcher
    keeps_placeholders: bool
    widens: bool

    def normalise(self, text: str, terms: Sequence[Term]) -> str:
        """Widen the text where that is asked for, but never a term or a placeholder."""
        if not self.widens:
            return text
        kept = [span for term in terms if (span := self.matcher.find(term, text))]
        if self.keeps_placeholders:
            kept += [
                (placeholder.start, placeholder.end) for placeholder in find_placeholders(text)
            ]
        return to_full_width(text, kept)

    def faults(self, source: str, text: str, terms: Sequence[Term], enforced: bool) -> list[str]:
        """What breaks the guarantee; that covers the terms only if they are `enforced`."""
        missing = self.matcher.missing(terms, text) if enforced else []
        faults = [f"missing term {term.text}" for term in missing]
        return faults + self._placeholder_faults(source, text, terms)

    def are_met(self, source: str, text: str, terms: Sequence[Term], enforced: bool = True) -> bool:
        forbidden = self.forbidden(terms) if enforced else []
        return not (
            self.faults(source, text, terms, enforced)
            or any(self.matcher.find(wording, text) for wording in forbidden)
        )

    def edited(
        self, proposals: Sequence[Proposal], margin: float, terms: Sequence[Term] = ()
    ) -> str:
        """The draft with the edits that win, but for any that cost it a term or a placeholder."""
        parts = []
        for proposal in proposals:
            held = [term for term in terms if self.matcher.find(term, proposal.draft)]
            parts.append(proposal.text(margin, partial(self.are_met, proposal.draft, terms=held)))
        return "".join(parts)

    def forbidden(self, terms: Sequence[Term]) -> list[str]:
        """The forbidden wordings, but for those that a required term holds."""
        required = [target for term in terms for target in term.targets]
        return [
            wording
            for term in terms
            for wording in term.forbidden
            if not any(self.matcher.find(wording, target) for target in required)
        ]

    def stray_signs(self, prose: str, terms: Sequence[Term]) -> list[str]:
        """Signs of a placeholder that neither the source's prose nor a term calls for."""
        wanted = " ".join([prose, *(target for term in terms for target in term.targets)])
        return [
            sign for sign in PLACEHOLDER_SIGNS if self.keeps_placeholders and sign not in wanted
        ]

    def _placeholder_faults(self, source: str, text: str, terms: Sequence[Term]) -> list[str]:
        if not self.keeps_placeholders:
            return []
        spelt = _counted(*(target for term in terms for target in term.targets))
        if not spelt:
            return placeholder_faults(source, text)
        # A term may bring placeholders of its own, in its own order.
        wanted, found = _counted(source), _counted(text)
        missing, extra = wanted - found, found - (wanted | spelt)
        return [f"wrong count of the placeholder {text}" for text in [*missing, *extra]]


def _counted(*texts: str) -> Counter[str]:
    return Counter(placeholder.text for text in texts for placeholder in find_placeholders(text))


def could_join_a_placeholder(term: Term) -> bool:
    """Whether text beside the term can make a placeholder of it, as an `s` does of `%`."""
    return any(sign in target for target in term.targets for sign in PLACEHOLDER_SIGNS)
