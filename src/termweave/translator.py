"""`Translator`, which the rules, the command and the API all call."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NoReturn, Self

from termweave.backends.base import Backend, ScoringBackend
from termweave.config.networks import Match, Options, Repair
from termweave.errors import InputError, TermweaveError
from termweave.files import StrPath
from termweave.glossary import Glossary
from termweave.model_folder import MSLEVT, ModelFiles
from termweave.pipeline import Pipeline
from termweave.records import Record, Segment, Translation, as_rows, checked_record
from termweave.repairs.post_editor import PostEditor
from termweave.repairs.substitution import Substitution
from termweave.repairs.term_search import TermSearch, may_search
from termweave.repairs.usual_wordings import UsualWordings
from termweave.runtime.placement import Precision, choose_placement
from termweave.steps import Run, Step, Steps
from termweave.syntax.rules import Syntax
from termweave.terms.term import GivenTerms
from termweave.terms.violations import Checker
from termweave.workers import map_in_processes, process_count

if TYPE_CHECKING:
    from termweave.repairs.mslevt import MslevtRepair

# By the `kind` of a manifest. A class is imported when it is needed, as transformers is slow to.
BACKENDS = {
    "leca": "termweave.backends.leca:LecaBackend",
    "seq2seq": "termweave.backends.seq2seq:Seq2SeqBackend",
}


def no_mslevt() -> NoReturn:
    raise InputError("this model has no MSLevT; use the repair `search`")


def _load_mslevt(model: ModelFiles, backend: ScoringBackend) -> "MslevtRepair":
    from termweave.repairs.mslevt import MslevtRepair  # imports torch

    return MslevtRepair(model, backend)


class Translator:
    """Translates with every required term in the output, unless the repair is `none`."""

    def __init__(
        self,
        backend: Backend,
        repair: Repair = "search",
        mslevt: Callable[[], "MslevtRepair"] = no_mslevt,
        post_editor: PostEditor | None = None,
    ) -> None:
        """`mslevt` loads that repair when it is first needed."""
        self.backend, self.mslevt, self.post_editor = backend, mslevt, post_editor
        self.source_lang, self.target_lang = backend.source.language, backend.target.language
        decoding = backend.decoding
        self.options = Options(repair=repair, match=decoding.match, beam=decoding.beam)

    @classmethod
    def load(
        cls,
        model: StrPath | ModelFiles,
        *,
        source_lang: str | None = None,
        target_lang: str | None = None,
        repair: Repair | None = None,
        match: Match | None = None,
        beam: int | None = None,
        device: str | None = None,
        precision: Precision | None = None,
        int8: bool = False,
        any_pair: bool = False,
    ) -> Self:
        """Open a model folder, or a Hugging Face name or folder, which needs the two languages.

        An option that is not given stays as the model has it. `precision` is int8 on a CPU
        and bfloat16 on a GPU, unless it is given; `int8=True` gives it too.
        `any_pair` accepts languages that a Hugging Face model's own files do not name.
        """
        if not isinstance(model, ModelFiles):
            model = ModelFiles.open(model, source_lang, target_lang, any_pair)
        manifest, placement = (
            model.manifest,
            choose_placement(device, "int8" if int8 else precision),
        )
        backend = resolve_name(BACKENDS[manifest.kind])(model, placement)
        has_mslevt = MSLEVT in model.others
        mslevt = cache(partial(_load_mslevt, model, backend)) if has_mslevt else no_mslevt
        post_editor = PostEditor(backend, manifest.margin) if backend.drafts_read else None
        translator = cls(backend, manifest.repair, mslevt, post_editor)
        translator.options = translator.options.changed(repair=repair, match=match, beam=beam)
        translator.pipeline()  # so that a missing or damaged MSLevT is reported now
        return translator

    @property
    def repair(self) -> Repair:
        return self.options.repair

    def translate(
        self,
        sources: Iterable[str],
        terms: Iterable[GivenTerms] | None = None,
        *,
        glossary: Glossary | None = None,
        formats: Iterable[str | Syntax | None] | None = None,
        return_errors: bool = False,
        **options: Any,
    ) -> list[Any]:
        """Return a `Translation` for each source, in order. `terms` has an entry for each.

        `formats` has each source's gettext flag, such as `c-format`, where that is known.
        `options` are `repair`, `match` and `beam`, for this call. A record that cannot be
        translated raises `InputError`. With `return_errors`, the error takes its place in the list.
        """
        self.check_drafts(0)
        rows = as_rows(sources=sources, terms=terms, formats=formats)
        return self._run(rows, glossary, self.pipeline(**options), return_errors)

    def post_edit(
        self,
        sources: Iterable[str],
        drafts: Iterable[str],
        terms: Iterable[GivenTerms] | None = None,
        second_drafts: Iterable[str] | None = None,
        *,
        glossary: Glossary | None = None,
        formats: Iterable[str | Syntax | None] | None = None,
        return_errors: bool = False,
        **options: Any,
    ) -> list[Any]:
        """Mend the drafts that miss a term or break a placeholder, and change little else.

        A post-editor first makes the edits that it is sure of, in any draft.
        """
        seconds = {} if second_drafts is None else {"second_drafts": second_drafts}
        self.check_drafts(1 + len(seconds))
        rows = as_rows(sources=sources, terms=terms, formats=formats, drafts=drafts, **seconds)
        return self._run(rows, glossary, self.pipeline(**options), return_errors)

    def check_drafts(self, count: int) -> None:
        """Refuse a call that gives the model another number of drafts than it reads."""
        read = self.backend.drafts_read
        if read and not count:
            raise TermweaveError("this model is a post-editor, and needs drafts: use post-edit")
        if count < read:
            raise TermweaveError("this post-editor needs a second draft of each sentence")
        if count > max(read, 1):
            raise TermweaveError("this model was not trained to read a second draft")

    def pipeline(self, edits_all: bool = False, **changes: Any) -> Pipeline:
        """Compose the steps for these options. With `edits_all`, MSLevT edits every sentence."""
        options, backend = self.options.changed(**changes), self.backend
        rules = options.match, backend.target.finds_placeholders, options.repair != "none"
        checker = Checker(self.source_lang, self.target_lang, *rules)
        return Pipeline(checker, self._steps(options, replace(checker, is_masked=True), edits_all))

    def _steps(self, options: Options, checker: Checker, edits_all: bool) -> Steps:
        backend = self.backend
        first_pass: Run = partial(_translate, backend, options.beam)
        if not isinstance(backend, ScoringBackend):
            return Steps(backend, checker, first_pass, [], None)
        if checker.checks_terms and backend.reads_terms:
            first_pass = partial(self._usual_wordings.translate, beam=options.beam)
        search = TermSearch(backend, options.beam)
        steps = [Step(Substitution(backend), _breaks_term)]
        if options.repair == "mslevt":
            # MSLevT adds bare terms. It adds no placeholder, and would stray from a given draft.
            steps += [
                Step(search, lambda s: _is_ours(s) and _breaks_placeholder(s), with_terms=False),
                Step(self.mslevt(), lambda s: _is_ours(s) and (edits_all or _misses_bare_term(s))),
            ]
        if not backend.reads_terms:
            steps.append(Step(search.decode_freely, lambda s: _is_ours(s) and _breaks_term(s)))
        steps.append(Step(search, lambda s: bool(s.violations) and may_search(s, checker)))
        last_resort = Step(replace(search, strict=True), _is_ours)
        return Steps(backend, checker, first_pass, steps, last_resort)

    @cached_property
    def _usual_wordings(self) -> UsualWordings:
        assert isinstance(self.backend, ScoringBackend)
        return UsualWordings(self.backend)

    def _run(
        self, rows: list[Any], glossary: Glossary | None, pipeline: Pipeline, return_errors: bool
    ) -> list[Any]:
        records: dict[int, Record] = {}
        results: dict[int, Translation | InputError] = {}
        for index, row in enumerate(rows):
            try:
                records[index] = checked_record(row, glossary, pipeline.checker.match)
            except InputError as error:
                if not return_errors:
                    raise InputError(error.cause, line=index + 1) from None
                results[index] = error
        work, items = partial(self._run_share, pipeline), list(records.items())
        if (processes := process_count(len(items), self.backend.smallest_share)) > 1:
            self.backend.prepare_to_fork()
        results.update(map_in_processes(work, items, processes))
        for index, result in sorted(results.items()):
            if isinstance(result, InputError):
                results[index] = numbered = type(result)(result.cause, line=index + 1)
                if not return_errors:
                    raise numbered
        return [results[index] for index in range(len(rows))]

    def _run_share(
        self, pipeline: Pipeline, items: list[tuple[int, Record]]
    ) -> list[tuple[int, Translation | InputError]]:
        records = dict(items)
        if not self.post_editor:
            return list(pipeline.run(records).items())
        checker = replace(pipeline.checker, checks_terms=True)
        edited = self.post_editor(list(records.values()), checker, self.options.beam)
        drafts = dict(zip(records, edited, strict=True))
        results = pipeline.run({i: own._replace(draft=drafts[i]) for i, own in records.items()})
        for index, result in results.items():
            if isinstance(result, Translation) and drafts[index] != records[index].draft:
                stage = "edit" if result.stage == "draft" else result.stage
                results[index] = replace(result, stage=stage, draft=records[index].draft or "")
        return list(results.items())


def _translate(
    backend: Backend, beam: int, segments: Sequence[Segment], _: Checker
) -> list[Segment]:
    texts = zip(segments, backend.translate(segments, beam), strict=True)
    return [replace(segment, text=text, stage=backend.stage) for segment, text in texts]


def _breaks_term(segment: Segment) -> bool:
    """Tell whether a term is wrong whose place is known, by its source side or a forbidden word."""
    return any(own.term and (own.term.source or own.span) for own in segment.violations)


def _misses_bare_term(segment: Segment) -> bool:
    return bool(segment.violations) and not _breaks_term(segment)


def _is_ours(segment: Segment) -> bool:
    return segment.stage != "empty" and not segment.from_draft


def _breaks_placeholder(segment: Segment) -> bool:
    return any(violation.kind == "placeholder" for violation in segment.violations)
