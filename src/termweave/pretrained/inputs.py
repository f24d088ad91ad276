"""What a pretrained encoder reads: the source, then terms or translations after separators."""

from collections.abc import Sequence
from itertools import chain

from termweave.decoding.query import Query, output_lengths
from termweave.model_folder import Seq2SeqManifest
from termweave.pretrained.codec import PretrainedCodec
from termweave.pretrained.hub import load_tokenizer
from termweave.pretrained.network import TARGET_SIDE, PretrainedNetwork, Seq2SeqExample
from termweave.pretrained.prompts import make_prompt
from termweave.pretrained.vocabulary import PretrainedVocabulary
from termweave.text.slots import Slot

LENGTH_RATIO = 1.5  # of output to source tokens; it sets the length limit, so it is generous


class InputBuilder:
    """Makes a sentence into the model's input, alike for training and for decoding."""

    def __init__(self, manifest: Seq2SeqManifest, network: PretrainedNetwork) -> None:
        tokenizer = load_tokenizer(manifest.base)
        languages = manifest.source_lang, manifest.target_lang
        self.prompt = make_prompt(network.config, tokenizer, *languages, manifest.any_pair)
        end = network.config.eos_token_id
        vocabulary = PretrainedVocabulary(tokenizer, network.outputs, end)
        self.codec = PretrainedCodec(vocabulary, languages, manifest.placeholders)
        self._reads, self._positions = manifest.reads, network.positions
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
        tokens = [*tokens[: self._positions - len(self.prompt.after)], *self.prompt.after]
        # The model writes a number for a slot, and may repeat it, so even a free search is ordered.
        return Query(tokens, output_lengths(LENGTH_RATIO * len(source), shown), slots, True)

    def editing_query(self, source: str, drafts: Sequence[str]) -> Query:
        return self.query(*self.codec.encode_for_draft(source, drafts[0]), drafts=drafts)

    def example(self, query: Query, target: str) -> Seq2SeqExample:
        room = self._positions - len(self.prompt.start)
        tokens = self._target_ids(target, query.slots)[:room]
        return Seq2SeqExample(query.inputs, self.prompt.start, tokens)

    def _target_ids(self, text: str, slots: Sequence[Slot]) -> list[int]:
        return self.codec.model_ids(chain(*self.codec.encode_draft(text, slots)), slots)
