"""What a pretrained encoder reads: the source, then terms or translations after separators."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from termweave.decoding.beam import Lengths
from termweave.decoding.patterns import Demand
from termweave.decoding.searcher import Query
from termweave.pretrained.codec import PretrainedCodec
from termweave.pretrained.folder import Description
from termweave.pretrained.hub import load_tokenizer
from termweave.pretrained.network import TARGET_SIDE, PretrainedNetwork, Seq2SeqExample
from termweave.pretrained.prompts import make_prompt
from termweave.pretrained.vocabulary import PretrainedVocabulary
from termweave.text.slots import Slot


@dataclass(frozen=True)
class PromptedQuery(Query):
    prompted: Sequence[int] = ()
    expected: int = 0  # tokens, where a free translation has told

    @property
    def inputs(self) -> list[int]:
        return list(self.prompted)

    def lengths(self, ratio: float) -> Lengths:
        guessed = super().lengths(ratio)
        return guessed._replace(expected=self.expected or guessed.expected)


class InputBuilder:
    """Makes a sentence into the model's input, alike for training and for decoding."""

    def __init__(self, description: Description, network: PretrainedNetwork) -> None:
        tokenizer = load_tokenizer(description.base)
        languages = description.source_lang, description.target_lang
        self.prompt = make_prompt(network.config, tokenizer, *languages)
        end = network.config.eos_token_id
        vocabulary = PretrainedVocabulary(tokenizer, network.outputs, end)
        self.codec = PretrainedCodec(vocabulary, languages, description.placeholders)
        self._reads, self._positions = description.reads, network.positions
        # The paper's <s>, where the model has one.
        bos = tokenizer.bos_token_id
        self._separator = end if bos is None else bos

    def query(
        self,
        source: list[int],
        slots: Sequence[Slot],
        terms: Sequence[str] = (),
        drafts: Sequence[str] = (),
    ) -> PromptedQuery:
        """Cut to the model's positions; the search places the terms that it did not read."""
        shown = list(map(self.codec.encode_target, terms))
        if self._reads == "terms":
            parts = list(map(self.codec.model_ids, shown))
        else:
            read = {"source": [], "draft": drafts[:1], "drafts": [*drafts[:1], *drafts[-1:]]}
            parts = [self.target_ids(draft, slots) for draft in read[self._reads]]
        appended = ([self._separator, *(TARGET_SIDE + token for token in part)] for part in parts)
        tokens = [*self.prompt.before, *source, *chain(*appended)]
        tokens = [*tokens[: self._positions - len(self.prompt.after)], *self.prompt.after]
        # Only the rules tell a slot from its stand-in, so they hold in the free search too.
        return PromptedQuery(source, shown, slots, Demand([]), prompted=tokens)

    def editing_query(self, source: str, drafts: Sequence[str]) -> PromptedQuery:
        return self.query(*self.codec.encode_for_draft(source, drafts[0]), drafts=drafts)

    def target_ids(self, text: str, slots: Sequence[Slot]) -> list[int]:
        return self.codec.model_ids(chain(*self.codec.encode_draft(text, slots)), slots)

    def example(self, query: Query, target: str) -> Seq2SeqExample:
        room = self._positions - len(self.prompt.start)
        return Seq2SeqExample(
            query.inputs, self.prompt.start, self.target_ids(target, query.slots)[:room]
        )
