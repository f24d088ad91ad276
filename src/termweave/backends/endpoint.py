"""A chat model behind an endpoint, as a backend. It gives text and no probabilities."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import Any

from rapidfuzz.distance import LCSseq

from termweave.backends.base import TextBackend
from termweave.chat.client import Client, Messages, Reply, RequestFailed
from termweave.chat.grammar import as_gbnf, as_regex, sentences
from termweave.chat.prompt import LONGEST_SOURCE, Prompt, correction
from termweave.config.text import TextSettings
from termweave.model_folder import ModelFiles
from termweave.records import Segment, Stage
from termweave.runtime.placement import Placement
from termweave.terms.violations import Checker

IN_FLIGHT = 8
TOKENS_FOR_REASONING = 4000
WORDS_FOR_A_FAULT = 3  # that correcting it may take from a draft: a word, its article, an adjective
# By the `owned_by` of the server's models.
_FORCING: dict[str, Callable[[Any], dict[str, Any]]] = {
    "llamacpp": lambda options: {"grammar": as_gbnf(options)},
    "vllm": lambda options: {"structured_outputs": {"regex": as_regex(options)}},
}


class EndpointBackend(TextBackend):
    stage = "chat"
    reads_terms = reads_hints = True

    def __init__(self, model: ModelFiles, _placement: Placement) -> None:
        manifest, languages = (
            model.manifest,
            (model.manifest.source_lang, model.manifest.target_lang),
        )
        super().__init__(*languages, TextSettings(placeholders=manifest.placeholders))
        self._prompt = Prompt(*languages, manifest.prompt)
        self._client = Client(manifest.base.name, manifest.model_name)

    def fits(self, source: str) -> bool:
        return len(source) <= LONGEST_SOURCE

    def resuming(self, name: str) -> AbstractContextManager[None]:
        return self._client.resuming(name)

    def translate(self, segments: Sequence[Segment], beam: int) -> list[str]:
        return [own.text for own in self.first_pass(segments, beam)]

    def first_pass(self, segments: Sequence[Segment], beam: int) -> list[Segment]:
        return _in_flight(lambda own: self._answered(own, self._question(own), "chat"), segments)

    def ask_again(self, segments: Sequence[Segment], checker: Checker) -> list[Segment]:
        def ask(segment: Segment) -> Segment:
            turns = ("assistant", segment.text), ("user", correction(segment.violations))
            messages = self._question(segment) + [{"role": r, "content": c} for r, c in turns]
            return self._if_better(segment, self._answered(segment, messages, "retry"), checker)

        return _in_flight(ask, segments)

    def force(self, segments: Sequence[Segment], checker: Checker) -> list[Segment]:
        def ask(write: Callable[[Any], dict[str, Any]], segment: Segment) -> Segment:
            grammar = write(sentences(segment, checker))
            forced = self._answered(segment, self._question(segment), "grammar", grammar)
            return self._if_better(segment, forced, checker)

        write = _FORCING.get(self._client.owner)
        return _in_flight(partial(ask, write), segments) if write else list(segments)

    def _question(self, segment: Segment) -> Messages:
        return [{"role": "user", "content": self._prompt.question(segment)}]

    def _answered(
        self,
        segment: Segment,
        messages: Messages,
        stage: Stage,
        extra: dict[str, Any] | None = None,
    ) -> Segment:
        """An empty or cut-off reply is asked for once more, with more room."""
        terms = "".join(target for own in segment.terms for target in own.targets)
        limit = 64 + len((segment.source + terms).encode())
        try:
            reply = self._client.ask(messages, limit, extra or {})
            if not self._translation_in(reply, segment):
                # A model that merely loops must not be given thousands of tokens to go on.
                is_reasoning = not reply.text.strip() or "<think" in reply.text
                more = TOKENS_FOR_REASONING if is_reasoning else limit
                reply = self._client.ask(messages, limit + more, extra or {})
        except RequestFailed as error:
            return replace(segment, error=str(error))
        if not (text := self._translation_in(reply, segment)):
            cause = "was cut off" if reply.is_cut_off else "is empty"
            return replace(segment, error=f"the endpoint's reply {cause}")
        if self._prompt.is_no_translation(text, segment):
            return replace(segment, error="the endpoint's reply repeats itself or the prompt")
        return replace(segment, text=text, stage=stage, error="")

    def _translation_in(self, reply: Reply, segment: Segment) -> str:
        """A reply that was cut off counts if only the remarks after its translation were cut."""
        whole = reply.text.rpartition("\n")[0] if reply.is_cut_off else reply.text
        return self._prompt.translation_in(whole, segment.source)

    def _if_better(self, old: Segment, new: Segment, checker: Checker) -> Segment:
        """Keep what has fewer faults. In a user's draft, it must also have changed little."""
        faults = checker.violations(new.source, new.text, new.terms)
        if new.error or (not old.error and len(faults) >= len(old.violations)):
            return old
        before, after = (
            [word.strip() for word in self.target.split(own.text)] for own in (old, new)
        )
        changed = max(len(before), len(after)) - LCSseq.similarity(before, after)
        longest = max(
            (len(self.target.split(t)) for own in old.terms for t in own.targets), default=1
        )
        is_sound = changed <= (WORDS_FOR_A_FAULT + longest) * len(old.violations)
        return new if is_sound or not old.from_draft else old


def _in_flight(ask: Callable[[Segment], Segment], segments: Sequence[Segment]) -> list[Segment]:
    pool = ThreadPoolExecutor(IN_FLIGHT)
    try:
        return list(pool.map(ask, segments))
    finally:
        pool.shutdown(cancel_futures=True)
