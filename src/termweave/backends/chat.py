"""A chat model from the Hugging Face hub, run in this process, as a backend."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch

from termweave.backends.base import ScoringBackend, Tokens
from termweave.chat.causal import CausalRunner, common_prefix
from termweave.chat.prompt import LONGEST_SOURCE, Prompt
from termweave.chat.vocabulary import ChatVocabulary
from termweave.decoding.constraints import Stepper
from termweave.decoding.query import Query, output_lengths
from termweave.decoding.scoring import Scoring
from termweave.errors import InputError
from termweave.hardware import has_fast_bfloat16
from termweave.model_folder import ModelFiles
from termweave.pretrained.codec import PretrainedCodec
from termweave.pretrained.hub import load_chat_model, load_tokenizer
from termweave.pretrained.stepper import PretrainedStepper, TokenMap
from termweave.records import Segment
from termweave.runtime.placement import Placement
from termweave.terms.term import required

LENGTH_RATIO = 1.6  # of output to source tokens: these vocabularies favour English
SMALLEST_REPAIR_BEAM = 2  # on dev, 4 took half as long again and gained 0.1 chrF
# As for other pretrained models. A small chat model also likes to repeat itself.
REPAIR_SCORING = Scoring(
    length_reward=0.5, repeat_cost=3, cost_of_work_left=8, cost_of_crowding=3, urgency=30
)
_MARK = "\ue000"


class ChatBackend(ScoringBackend):
    """Its first translation reads placeholders as they are, and a repair reads stand-ins."""

    stage = "chat"
    reads_terms = reads_hints = True
    codec: PretrainedCodec

    def __init__(self, model: ModelFiles, placement: Placement) -> None:
        manifest, languages = (
            model.manifest,
            (model.manifest.source_lang, model.manifest.target_lang),
        )
        self.prompt = Prompt(*languages, manifest.prompt)
        self._tokenizer = tokenizer = load_tokenizer(manifest.base)
        if not tokenizer.chat_template:
            raise InputError("this language model has no chat template", manifest.base.name)
        network = load_chat_model(manifest.base).to(placement.device)
        network = network.to(_dtype(network.dtype, placement))
        endings = _endings(network, tokenizer)
        vocabulary = ChatVocabulary(
            tokenizer, len(network.get_output_embeddings().weight), endings[0]
        )
        runner = CausalRunner(network, list(dict.fromkeys([*endings, *vocabulary.line_breaks])))
        codec = PretrainedCodec(vocabulary, languages, manifest.placeholders)
        super().__init__(codec, manifest.decoding, runner, placement)
        self.repair_scoring, self._tokens, self.smallest_share = REPAIR_SCORING, TokenMap(codec), 0
        self._before, self._after = self._frame()
        self.start = [self._after.pop()]
        runner.share_prefix(common_prefix([self._inputs(Segment(own)) for own in ("a", "1")]))

    def fits(self, source: str) -> bool:
        return len(source) <= LONGEST_SOURCE

    def repair_beam(self, beam: int) -> int:
        return max(beam, SMALLEST_REPAIR_BEAM)

    def translate(self, segments: Sequence[Segment], beam: int) -> list[str]:
        texts = zip(super().translate(segments, beam), segments, strict=True)
        return [self.prompt.translation_in(text, segment.source) for text, segment in texts]

    def query(self, segment: Segment, inline: bool) -> Query:
        is_first = segment.stage == "empty" and not segment.from_draft
        source, slots = (
            (segment.source, []) if is_first else self.codec.with_stand_ins(segment.source)
        )
        terms = [self.codec.encode_target(term.text) for term in required(segment.terms)]
        lengths = output_lengths(LENGTH_RATIO * len(self._encode(source)), terms)
        return Query(self._inputs(replace(segment, source=source)), lengths, slots, True)

    def stepper(self, batch: Sequence[Query]) -> Stepper:
        return PretrainedStepper(super().stepper(batch), self._tokens, batch)

    def network_ids(self, tokens: Tokens, query: Query) -> Tokens:
        return self.codec.model_ids(tokens, query.slots)

    def _frame(self) -> tuple[Tokens, Tokens]:
        """Return the tokens round a question, up to the label that the reply must begin with."""
        text = self._tokenizer.apply_chat_template(
            [{"role": "user", "content": _MARK}],
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
        )
        before, after = (text + self.prompt.label).split(_MARK)
        return self._encode(before, is_text=False), self._encode(after, is_text=False)

    def _inputs(self, segment: Segment) -> Tokens:
        return [*self._before, *self._encode(self.prompt.question(segment)), *self._after]

    def _encode(self, text: str, is_text: bool = True) -> Tokens:
        """In a user's text, what looks like a control token is spelt out."""
        return self._tokenizer.encode(text, add_special_tokens=False, split_special_tokens=is_text)


def _dtype(own: torch.dtype, placement: Placement) -> torch.dtype:
    """Keep the model's own precision, unless another is asked for or the hardware is slow at it."""
    if placement.precision.startswith("float"):
        return getattr(torch, placement.precision)
    device = torch.device(placement.device)
    is_fast = has_fast_bfloat16(device) if own == torch.bfloat16 else device.type == "cuda"
    return own if is_fast else torch.float32


def _endings(network: Any, tokenizer: Any) -> list[int]:
    stated = network.generation_config.eos_token_id
    others = stated if isinstance(stated, list) else [stated]
    return [own for own in (tokenizer.eos_token_id, *others) if own is not None]
