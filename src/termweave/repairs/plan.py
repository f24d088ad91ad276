"""Which steps a call takes, for each kind of model."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from termweave.backends.base import Backend, ScoringBackend, TextBackend
from termweave.chat.quotes import unquoted
from termweave.config.networks import Options
from termweave.errors import InputError
from termweave.records import Segment
from termweave.repairs.glosses import Glosses
from termweave.repairs.insertion import Insertion, missing_bare_term
from termweave.repairs.n_best import NBest
from termweave.repairs.substitution import Substitution
from termweave.repairs.term_search import TermSearch, may_search
from termweave.repairs.usual_wordings import UsualWordings
from termweave.steps import Run, Step, Steps
from termweave.terms.violations import Checker


class Planner:
    """`mslevt` loads that repair when it is first needed."""

    def __init__(self, backend: Backend, mslevt: Callable[[], Run]) -> None:
        self._backend, self._mslevt = backend, mslevt
        self._usual = None
        if isinstance(backend, ScoringBackend):
            self._glosses = Glosses(backend)
            # A chat model needs no help to build a sentence round an unusual word.
            if backend.reads_terms and not backend.reads_hints:
                self._usual = UsualWordings(backend, self._glosses)

    def steps(self, options: Options, checker: Checker, edits_all: bool) -> Steps:
        """With `edits_all`, MSLevT edits every sentence."""
        backend = self._backend
        first_pass: Run = partial(_first_pass, backend, options.beam)
        if self._usual and checker.checks_terms:
            first_pass = partial(self._usual.translate, beam=options.beam)
        if options.n_best and not isinstance(backend, ScoringBackend):
            raise InputError("this model gives no scores, so it cannot give the n best")
        if isinstance(backend, TextBackend):
            forcing = Step(
                backend.force, lambda s: bool(s.violations or s.error) and not s.from_draft
            )
            asking = Step(backend.ask_again, lambda s: bool(s.violations) and not s.error)
            return Steps(backend, checker, first_pass, [asking, forcing], None)
        if not isinstance(backend, ScoringBackend):
            return Steps(backend, checker, first_pass, [], None)
        search = TermSearch(backend, options.beam)
        repairs = self._repairs(backend, search, options, edits_all)
        repairs.append(Step(search, lambda s: bool(s.violations) and may_search(s, checker)))
        if backend.reads_hints:
            repairs.append(
                Step(_without_added_quotes, lambda s: _is_ours(s) and s.stage == "search")
            )
        last_resort = Step(replace(search, strict=True), _is_ours)
        n_best = NBest(search, options.n_best) if options.n_best else None
        return Steps(backend, checker, first_pass, repairs, last_resort, n_best)

    def _repairs(
        self, backend: ScoringBackend, search: TermSearch, options: Options, edits_all: bool
    ) -> list[Step]:
        """List the repairs that come before term search."""
        is_chat = backend.reads_hints  # scoring would read its long prompt many times over
        steps = [
            Step(
                Substitution(backend, self._glosses),
                lambda s: _breaks_term(s) and (s.from_draft or not is_chat),
            )
        ]
        steps.append(Step(Insertion(backend), lambda s: bool(missing_bare_term(s))))
        if options.repair == "mslevt":
            # MSLevT adds bare terms. It adds no placeholder, and would stray from a given draft.
            steps += [
                Step(search, lambda s: _is_ours(s) and _breaks_placeholder(s), with_terms=False),
                Step(self._mslevt(), lambda s: _is_ours(s) and (edits_all or _misses_bare_term(s))),
            ]
        if not backend.reads_terms:
            steps.append(Step(search.decode_freely, lambda s: _is_ours(s) and _breaks_term(s)))
        return steps


def _first_pass(
    backend: Backend, beam: int, segments: Sequence[Segment], _: Checker
) -> list[Segment]:
    return backend.first_pass(segments, beam)


def _without_added_quotes(segments: Sequence[Segment], checker: Checker) -> list[Segment]:
    texts = ((own, unquoted(own.text, own.source)) for own in segments)
    return [
        own if checker.violations(own.source, text, own.terms) else replace(own, text=text)
        for own, text in texts
    ]


def _breaks_term(segment: Segment) -> bool:
    """Tell whether a term is wrong whose place is known, by its source side or a forbidden word."""
    return any(own.term and (own.term.source or own.span) for own in segment.violations)


def _misses_bare_term(segment: Segment) -> bool:
    return bool(segment.violations) and not _breaks_term(segment)


def _is_ours(segment: Segment) -> bool:
    return segment.stage != "empty" and not segment.from_draft


def _breaks_placeholder(segment: Segment) -> bool:
    return any(violation.kind == "placeholder" for violation in segment.violations)
