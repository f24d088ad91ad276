"""What a pretrained encoder reads: the source, then terms or translations after separators."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from termweave.decoding.query import Query, output_lengths
from termweave.model_folder import Seq2SeqManifest
from termweave.pretrained.codec import PretrainedCodec
from termweave.pretrained.description import describe
from termweave.pretrained.prompts import make_prompt
from termweave.pretrained.vocabulary import PretrainedVocabulary
from termweave.text.slots import Slot

LENGTH_RATIO = 1.5  # of output to source tokens; it sets the length limit, so it is generous
TARGET_SIDE = 1 << 24  # added to an input token that belongs to the target vocabulary


class Seq2SeqExample(NamedTuple):
    """In the model's own token ids."""

    inputs: list[int]
    start: Sequence[int]
    target: list[int]  # without the end mark


class InputBuilder:
    """Makes a sentence into the model's input, alike for training and for decoding."""

    def __init__(self, manifest: Seq2SeqManifest) -> None:
        config, tokenizer = base = describe(manifest.base)
        languages, end = (manifest.source_lang, manifest.target_lang), config.eos_token_id
        self.prompt = make_prompt(config, tokenizer, *languages, manifest.any_pair)
        vocabulary = PretrainedVocabulary(tokenizer, base.outputs, end)
        self.codec = PretrainedCodec(vocabulary, languages, manifest.placeholders)
        self._reads, self.positions = manifest.reads, base.positions
        # The paper's <s>, where the model has one.
        bos = tokenizer.bos_token_id
        self._separator = end if bos is None else bos

    def query(
        self,
        source: list[int],
        slots: Sequence[Slot],
        terms: Sequence[str] = (),
        drafts: Sequence[str] = (),
    ) -> Query:
        """Append the terms or drafts that the model reads, as far as its positions allow."""
        shown = list(map(self.codec.encode_target, terms))
        if self._reads == "terms":
            parts = list(map(self.codec.model_ids, shown))
        else:
            read = {"source": [], "draft": drafts[:1], "drafts": [*drafts[:1], *drafts[-1:]]}
            parts = [self._target_ids(draft, slots) for draft in read[self._reads]]
        appended = ([self._separator, *(TARGET_SIDE + token for token in part)] for part in parts)
        tokens = [*self.prompt.before, *source, *chain(*appended)]
        tokens = [*tokens[: self.positions - len(self.prompt.after)], *self.prompt.after]
        # The model writes a number for a slot, and may repeat it, so even a free search is ordered.
        return Query(tokens, output_lengths(LENGTH_RATIO * len(source), shown), slots, True)

    def editing_query(self, source: str, drafts: Sequence[str]) -> Query:
        return self.query(*self.codec.encode_for_draft(source, drafts[0]), drafts=drafts)

    def example(self, query: Query, target: str) -> Seq2SeqExample:
        room = self.positions - len(self.prompt.start)
        tokens = self._target_ids(target, query.slots)[:room]
        return Seq2SeqExample(query.inputs, self.prompt.start, tokens)

    def _target_ids(self, text: str, slots: Sequence[Slot]) -> list[int]:
        return self.codec.model_ids(chain(*self.codec.encode_draft(text, slots)), slots)
