"""`Translator`, which the rules, the command and the API all call."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NoReturn, Self

from termweave.backends.base import Backend, ScoringBackend
from termweave.config.networks import Match, Options, Repair
from termweave.errors import InputError, TermweaveError
from termweave.files import StrPath
from termweave.glossary import Glossary
from termweave.memory import Memory
from termweave.model_folder import MSLEVT, ModelFiles
from termweave.opening import open_model
from termweave.pipeline import Pipeline
from termweave.records import NO_HINTS, Record, Translation, as_rows, checked_record
from termweave.repairs.plan import Planner
from termweave.repairs.post_editor import PostEditor
from termweave.reuse import Results, with_examples, with_memory
from termweave.runtime.placement import Precision, choose_placement
from termweave.syntax.rules import Syntax
from termweave.terms.term import GivenTerms
from termweave.terms.violations import Checker
from termweave.text.languages import base_language
from termweave.workers import map_in_processes, process_count

if TYPE_CHECKING:
    from termweave.repairs.mslevt import MslevtRepair

# By the `kind` of a manifest. A class is imported when it is needed, as transformers is slow to.
BACKENDS = {
    "leca": "termweave.backends.leca:LecaBackend",
    "seq2seq": "termweave.backends.seq2seq:Seq2SeqBackend",
    "chat": "termweave.backends.chat:ChatBackend",
    "endpoint": "termweave.backends.endpoint:EndpointBackend",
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
        self._planner, decoding = Planner(backend, lambda: self.mslevt()), backend.decoding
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
        model_name: str | None = None,
        prompt: StrPath | None = None,
    ) -> Self:
        """Open a model folder; or, with the two languages, a Hugging Face model or an endpoint.

        An option that is not given stays as the model has it. `precision` is int8 on a CPU
        and bfloat16 on a GPU, unless it is given; `int8=True` gives it too.
        `any_pair` accepts languages that a Hugging Face model's own files do not name.
        `model_name` is the model at an endpoint, and `prompt` a file that replaces a chat model's.
        """
        if not isinstance(model, ModelFiles):
            model = open_model(model, source_lang, target_lang, any_pair, model_name, prompt)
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
        tm: Memory | StrPath | Sequence[StrPath] | None = None,
        formats: Iterable[str | Syntax | None] | None = None,
        contexts: Iterable[str | None] | None = None,
        return_errors: bool = False,
        **options: Any,
    ) -> list[Any]:
        """Return a `Translation` for each source, in order. `terms` has an entry for each.

        `formats` has each source's gettext flag, such as `c-format`, where that is known, and
        `contexts` a note on it. `tm` is a translation memory, or its files.
        `options` are `repair`, `match` and `beam`, for this call, and `n_best`, the number of
        `alternatives`. A record that cannot be translated raises `InputError`.
        With `return_errors`, the error takes its place in the list.
        """
        self.check_drafts(0)
        rows = as_rows(sources=sources, terms=terms, formats=formats, contexts=contexts)
        return self._run(rows, glossary, self._memory(tm), self.pipeline(**options), return_errors)

    def post_edit(
        self,
        sources: Iterable[str],
        drafts: Iterable[str],
        terms: Iterable[GivenTerms] | None = None,
        second_drafts: Iterable[str] | None = None,
        *,
        glossary: Glossary | None = None,
        tm: Memory | StrPath | Sequence[StrPath] | None = None,
        formats: Iterable[str | Syntax | None] | None = None,
        contexts: Iterable[str | None] | None = None,
        return_errors: bool = False,
        **options: Any,
    ) -> list[Any]:
        """Mend the drafts that miss a term or break a placeholder, and change little else.

        A post-editor first makes the edits that it is sure of, in any draft.
        """
        seconds = {} if second_drafts is None else {"second_drafts": second_drafts}
        self.check_drafts(1 + len(seconds))
        rows = as_rows(
            sources=sources,
            terms=terms,
            formats=formats,
            contexts=contexts,
            drafts=drafts,
            **seconds,
        )
        return self._run(rows, glossary, self._memory(tm), self.pipeline(**options), return_errors)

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
        return Pipeline(
            checker, self._planner.steps(options, replace(checker, is_masked=True), edits_all)
        )

    def _run(
        self,
        rows: list[Any],
        glossary: Glossary | None,
        memory: Memory | None,
        pipeline: Pipeline,
        return_errors: bool,
    ) -> list[Any]:
        """Equal records are translated once, so that they come out alike."""
        first_of: dict[Record, int] = {}
        results: dict[int, Translation | InputError] = {}
        firsts = list(range(len(rows)))
        for index, row in enumerate(rows):
            try:
                record = checked_record(row, glossary, pipeline.checker.match)
            except InputError as error:
                if not return_errors:
                    raise InputError(error.cause, line=index + 1) from None
                results[index] = error
                continue
            is_heeded = self.backend.reads_hints or (memory and memory.has_contexts)
            firsts[index] = first_of.setdefault(
                record if is_heeded else record._replace(hints=NO_HINTS), index
            )
        records, run = (
            {index: own for own, index in first_of.items()},
            partial(self._run_all, pipeline, memory),
        )
        results |= with_memory(run, records, memory) if memory else run(records)
        ordered = [results[first] for first in firsts]
        for index, result in enumerate(ordered):
            if isinstance(result, InputError):
                ordered[index] = numbered = type(result)(result.cause, line=index + 1)
                if not return_errors:
                    raise numbered
        return ordered

    def _memory(self, memory: Memory | StrPath | Sequence[StrPath] | None) -> Memory | None:
        if not isinstance(memory, Memory):
            return Memory.load(memory, self.source_lang, self.target_lang) if memory else None
        theirs, ours = ((own.source_lang, own.target_lang) for own in (memory, self))
        if list(map(base_language, theirs)) != list(map(base_language, ours)):
            raise InputError(
                f"the memory is {' to '.join(theirs)}, and the model {' to '.join(ours)}"
            )
        return memory

    def _run_all(
        self, pipeline: Pipeline, memory: Memory | None, records: dict[int, Record]
    ) -> Results:
        if memory and self.backend.reads_hints:
            records = {
                i: own if own.has_draft else with_examples(own, memory)
                for i, own in records.items()
            }
        if (processes := process_count(len(records), self.backend.smallest_share)) > 1:
            self.backend.prepare_to_fork()
        # The processes take turns, so in this order each gets as much work.
        items = sorted(records.items(), key=lambda item: len(item[1].source))
        return dict(map_in_processes(partial(self._run_share, pipeline), items, processes))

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
