"""From records to translations: keep what is right, mask what is not prose, run the steps."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import regex

from termweave.alternatives import combined
from termweave.errors import InputError, NoValidTranslation
from termweave.masking import mask
from termweave.masking.base import Mask
from termweave.masking.losses import lost_in_translation, with_literal_terms
from termweave.records import Alternative, Outcome, Record, TermSpan, Translation, latest
from termweave.steps import Steps
from termweave.syntax import icu
from termweave.syntax.prose import readable
from termweave.terms.matching import Span
from termweave.terms.term import Term, required
from termweave.terms.violations import Checker, Violation

Key = TypeVar("Key", bound=Hashable)
_JAVA_CHOICE = regex.compile(r"\{\s*\w+\s*,\s*choice\s*,")


@dataclass(frozen=True)
class Pipeline:
    checker: Checker
    steps: Steps

    def run(self, records: dict[int, Record]) -> dict[int, Translation | InputError]:
        """Translate the records, or mend their drafts. A draft without a violation is kept."""
        results: dict[int, Translation | InputError] = {}
        branches: dict[int, dict[icu.Keys, Record]] = {}
        for index, record in records.items():
            try:
                branches[index] = self._branches(record)
            except InputError as error:
                results[index] = self._unreadable(record, error)
        parts = {(i, keys): own for i in branches for keys, own in branches[i].items()}
        outcomes = self._outcomes(parts)
        for index, own in branches.items():
            joined = _joined(records[index], {keys: outcomes[index, keys] for keys in own})
            results[index] = self._result(records[index], joined)
        return results

    def _branches(self, record: Record) -> dict[icu.Keys, Record]:
        """Give a record for each branch of an ICU message, or else the record itself."""
        checker = self.checker
        if (
            checker.checks_placeholders
            and not record.has_draft
            and _JAVA_CHOICE.search(record.source)
        ):
            raise InputError("a `choice` format is not translated; write it as an ICU plural")
        if not (checker.checks_placeholders and icu.has_choices(record.source)):
            return {(): record}
        if record.draft and record.has_draft:
            pairs = icu.paired_branches(record.source, record.draft, checker.target_lang)
            sources, drafts = [own for own, _ in pairs], [own.text for _, own in pairs]
        else:
            sources = icu.branches_to_translate(record.source, checker.target_lang)
            drafts = [""] * len(sources)
        terms = checker.terms_by_branch([own.text for own in sources], record.terms)
        return {
            own.keys: Record(own.text, own_terms, draft, syntax=own.syntax, hints=record.hints)
            for own, own_terms, draft in zip(sources, terms, drafts, strict=True)
        }

    def _unreadable(self, record: Record, error: InputError) -> Translation | InputError:
        if not record.has_draft:
            return NoValidTranslation(error.cause)
        return self._result(record, Outcome(record.draft or "", "draft", record.draft or ""))

    def _outcomes(self, records: Mapping[Key, Record]) -> dict[Key, Outcome | InputError]:
        """Run the steps, and again for each record that lost a number or a name.

        A model that reads terms is then given those as terms. If that fails, they are masked.
        """
        checker = self.checker
        outcomes: dict[Key, Outcome | InputError] = {
            key: Outcome(own.draft, "draft", own.draft)
            for key, own in records.items()
            if own.draft and own.has_draft and not self._violations(own, own.draft)
        }
        due = {key: own for key, own in records.items() if key not in outcomes}
        outcomes |= self._masked_run(due, {key: mask(own, checker) for key, own in due.items()})
        losses = self._losses(due, outcomes)
        if self.steps.backend.reads_terms:
            guided = {
                key: with_literal_terms(due[key], *own, checker) for key, own in losses.items()
            }
            outcomes |= self._masked_run(
                due, {key: mask(own, checker) for key, own in guided.items()}
            )
            losses = self._losses({key: due[key] for key in guided}, outcomes)
        masks = {key: mask(due[key], checker, names) for key, (_, names) in losses.items()}
        return outcomes | self._masked_run(due, masks)

    def _losses(
        self, records: Mapping[Key, Record], outcomes: Mapping[Key, Outcome | InputError]
    ) -> dict[Key, tuple[str, list[str]]]:
        """Give the text and the garbled names of each translation that lost something."""
        return {
            key: (outcome.text, names)
            for key, record in records.items()
            if isinstance(outcome := outcomes[key], Outcome) and not record.has_draft
            if (names := lost_in_translation(record, outcome.text, self.checker)) is not None
        }

    def _masked_run(
        self, records: Mapping[Key, Record], masks: Mapping[Key, Mask]
    ) -> dict[Key, Outcome | InputError]:
        found = self.steps.run(dict(enumerate(own.record for own in masks.values())))
        return {
            key: own
            if isinstance(own := found[index], InputError)
            else self._unmasked_outcome(records[key], used, own)
            for index, (key, used) in enumerate(masks.items())
        }

    def _unmasked_outcome(self, record: Record, used: Mask, outcome: Outcome) -> Outcome:
        unmasked = partial(self._unmasked, record, used)
        others = tuple(Alternative(unmasked(text), score) for text, score in outcome.alternatives)
        return Outcome(unmasked(outcome.text), outcome.stage, used.unmask(outcome.draft), others)

    def _unmasked(self, record: Record, used: Mask, text: str) -> str:
        """A backtick that the model made up can pair with a code span's, and so hide a term."""
        whole = used.unmask(text)
        if "`" not in text or record.has_draft or not self._violations(record, whole):
            return whole
        mended = used.unmask(text.replace("`", ""))
        return whole if self._violations(record, mended) else mended

    def _result(self, record: Record, outcome: Outcome | InputError) -> Translation | InputError:
        """A draft that could not be mended is returned as it was, with what is wrong with it."""
        if isinstance(outcome, InputError):
            return outcome
        if not (faults := self._violations(record, outcome.text)):
            return self._translation(record, outcome)
        if not (record.draft and record.has_draft):
            return NoValidTranslation(f"no valid translation was found: {faults[0].message}")
        result = self._translation(record, Outcome(record.draft, "review", record.draft))
        return replace(result, violations=tuple(self._violations(record, record.draft)))

    def _violations(self, record: Record, text: str) -> list[Violation]:
        return self.checker.violations(record.source, text, record.terms, record.syntax)

    def _translation(self, record: Record, outcome: Outcome) -> Translation:
        terms, text, language = required(record.terms), outcome.text, self.checker.source_lang
        source, prose = readable(record.source, language, text) if terms else ("", text)
        found = self.checker.occurrences(source, prose, terms)
        spans = (self._term_span(*pair, prose, text) for pair in zip(terms, found, strict=True))
        draft = record.draft if record.draft and record.has_draft else outcome.draft
        others = self._alternatives(record, outcome)
        return Translation(text, tuple(spans), outcome.stage, draft, tuple(terms), (), others)

    def _alternatives(self, record: Record, outcome: Outcome) -> tuple[Alternative, ...]:
        """Keep the translation, and the best others that pass every check as a whole."""
        if not self.steps.n_best:
            return ()
        first, *others = outcome.alternatives or [Alternative(outcome.text, None)]
        kept = {first.translation: first}
        for own in others:
            text, is_needed = own.translation, len(kept) < self.steps.n_best.wanted
            if is_needed and text not in kept and self._is_sound(record, text):
                kept[text] = own
        return tuple(kept.values())

    def _is_sound(self, record: Record, text: str) -> bool:
        has_all = lost_in_translation(record, text, self.checker) is None
        return has_all and not self._violations(record, text)

    def _term_span(self, term: Term, found: dict[Span, str], prose: str, text: str) -> TermSpan:
        if not found:
            return TermSpan(term.text, None)
        span, target = next(iter(found.items()))
        written = prose[slice(*span)]
        if prose != text:  # an access key or ICU's quoting may stand inside the term
            match = regex.search("[&_']?".join(map(regex.escape, written)), text)
            span = match.span() if match else (0, len(text))
        return TermSpan(written if self.checker.matcher.inflects(term) else target, span)


def _joined(record: Record, parts: Mapping[icu.Keys, Outcome | InputError]) -> Outcome | InputError:
    """Put the branches of an ICU message together again."""
    if errors := [own for own in parts.values() if isinstance(own, InputError)]:
        return errors[0]
    outcomes: Sequence[Outcome] = [own for own in parts.values() if isinstance(own, Outcome)]
    stage = latest(own.stage for own in outcomes)
    if stage == "draft":
        return Outcome(record.draft or "", stage, record.draft or "")
    if () in parts and not icu.has_choices(record.source):
        return outcomes[0]

    def assembled(texts: Sequence[str]) -> str:
        return icu.assemble(list(map(icu.Branch, parts, texts)))

    texts, _, drafts, choices = zip(*outcomes, strict=True)
    others = combined(choices, max(map(len, choices)), assembled) if all(choices) else ()
    return Outcome(assembled(texts), stage, assembled(drafts), others)
