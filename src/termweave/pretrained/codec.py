"""Between text and a pretrained model's tokens.

The model knows no slots. It reads a number in place of each placeholder, since translators copy
numbers, and its unknown token in place of characters that it lacks. Where it would write such a
stand-in, the search places the slot.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, cycle, groupby
from typing import Any

from termweave.config.text import TextSettings
from termweave.pretrained.vocabulary import PretrainedVocabulary
from termweave.text.codec import Codec
from termweave.text.placeholders import Placeholder
from termweave.text.slots import Slot, plan_slots
from termweave.text.tokens import FIRST_BYTE, FIRST_SLOT, UNK, as_bytes, is_slot

NUMBERS = [str(number) for number in range(23, 100) if number % 10]
LETTERS = [*"XYZQWVJKHGFP"]
_CLOSING_MARKS = tuple(".,:;!?)]\"'”’“»«")


class Lacking(Placeholder):
    """Characters that the model lacks. They all look alike to it, so they keep their order."""


@dataclass(frozen=True)
class StandIn(Slot):
    number: str = ""  # empty for characters that the model lacks
    space_before: bool = False
    joins_next: bool = False


class PretrainedCodec(Codec):
    vocabulary: PretrainedVocabulary

    def __init__(
        self, vocabulary: PretrainedVocabulary, languages: tuple[str, str], placeholders: bool
    ) -> None:
        super().__init__(vocabulary, *languages, TextSettings(placeholders=placeholders))
        self.tokenizer = tokenizer = vocabulary.tokenizer
        # Many chat models have no token for two digits.
        spaced = ([n for n in own if f" {n}" in vocabulary.token_of] for own in (NUMBERS, LETTERS))
        self._numbers = next(
            filter(None, spaced if vocabulary.has_bytes else [next(spaced)]), NUMBERS
        )
        unknown = tokenizer.unk_token_id
        self._is_unknown = lru_cache(100_000)(lambda text: unknown in self._source_ids(text))

    def encode_source(
        self, text: str, terms: Iterable[str] = (), keeps_lacking: bool = True
    ) -> tuple[list[int], list[Slot]]:
        """Return the source in the model's own token ids, and its slots."""
        text = self.source.normalise(text)
        suspects = "".join(filter(self._is_unknown, text.split())) if keeps_lacking else ""
        lacking = set(filter(self._is_unknown, suspects))
        slots = self._slots(text, lambda character: character not in lacking, terms)
        return self._with_stand_ins(text, slots), slots

    def encode_for_draft(self, source: str, draft: str) -> tuple[list[int], list[Slot]]:
        """The source's tokens, with the slots that an edit of the draft must keep."""
        slots = self._slots(draft, self.vocabulary.can_spell, ())
        return self._with_stand_ins(self.source.normalise(source), slots), slots

    def with_stand_ins(self, text: str) -> tuple[str, list[Slot]]:
        """Return the text with a number for each placeholder, and its slots."""
        slots = self._slots(text, lambda _: True, ())
        return self._shown(text, slots), slots

    def _with_stand_ins(self, text: str, slots: Sequence[Slot]) -> list[int]:
        return self._source_ids(self._shown(text, slots))

    def _shown(self, text: str, slots: Sequence[Slot]) -> str:
        written, space = "", ""
        for part in self._cut(text, slots):
            if isinstance(part, StandIn):
                written, space = f"{written} {part.number}", " "
            else:
                written += part if part.startswith(_CLOSING_MARKS) else space + part
        return " ".join(written.split())

    def encode_target(self, text: str, slots: Sequence[Slot] = ()) -> list[int]:
        return self.vocabulary.encode_text(self.space + text)

    def encode_draft(self, text: str, slots: Sequence[Slot]) -> list[Sequence[int]]:
        """The words of a translation, without the placeholders that have no slot."""
        words: list[Sequence[int]] = []
        parts = list(self._cut(self.space + text, slots, all_slots=True))
        for part, following in zip(parts, [*parts[1:], None], strict=True):
            if isinstance(part, StandIn):
                words.append([FIRST_SLOT + part.symbol])
                continue
            if isinstance(following, StandIn) and following.number and following.space_before:
                part = part.removesuffix(" ")  # the number's own token has it
            words += self._words(self.target.prose(part))
        return words

    def decode(self, tokens: Sequence[int], slots: Sequence[Slot] = ()) -> str:
        """A placeholder is spaced as it was in the text that it came from."""
        turns = {key: cycle(group) for key, group in _grouped(slots, lambda s: s.symbol).items()}
        spellings = self.vocabulary.spellings
        written: list[int] = []
        filled: list[Slot] = []
        joins = False
        for token in tokens:
            if not is_slot(token):
                spelling = spellings[token]
                # The model takes an opening tag for a number, and may write "23-Leitfaden".
                unspaced = joins and spelling.startswith((b" ", b"-"))
                written += [FIRST_BYTE + byte for byte in spelling[1:]] if unspaced else [token]
                joins = False
                continue
            slot = next(turns[token - FIRST_SLOT])
            if slot.space_before and not joins and written[-1:] and spellings[written[-1]] != b" ":
                written += as_bytes(" ")
            written += [token] if slot.number else as_bytes(slot.text)
            filled += [slot] if slot.number else []
            joins = slot.joins_next
        return super().decode(written, filled)

    def stand_in_tokens(self, slot: Slot) -> tuple[int, int]:
        """The token that the model writes for a slot: after a space, and without one."""
        if not (isinstance(slot, StandIn) and slot.number):
            return UNK, UNK
        spaced = self.vocabulary.encode_word(f" {slot.number}")[-1]
        return spaced, self.vocabulary.token_of.get(slot.number, spaced)

    def model_ids(self, tokens: Iterable[int], slots: Sequence[Slot] = ()) -> list[int]:
        stand_ins = {FIRST_SLOT + s.symbol: self.stand_in_tokens(s)[0] for s in reversed(slots)}
        return self.vocabulary.model_ids[[stand_ins.get(t, t) for t in tokens]].tolist()

    def _source_ids(self, text: str) -> list[int]:
        return self.tokenizer.convert_tokens_to_ids(self.tokenizer.tokenize(text))

    def _words(self, text: str) -> Iterator[list[int]]:
        """Cut where MeCab or Moses cuts, as far as the model's pieces allow."""
        tokens, word = self.vocabulary.encode_text(text), []
        ends, position = _byte_ends(self.target.split(text)), 0
        for token in tokens:
            word.append(token)
            position += len(self.vocabulary.spellings[token])
            if position in ends:
                yield word
                word = []

    def _slots(self, text: str, knows: Callable[[str], bool], terms: Iterable[str]) -> list[Slot]:
        """Plan the stand-ins. Lacking characters that a term spells out get none."""
        marks = self._marks(text, knows)
        for spelt in (mark for term in terms if marks for mark in self._marks(term, knows)):
            same = [mark for mark in marks if isinstance(mark, Lacking) and mark.text == spelt.text]
            marks = [mark for mark in marks if mark not in same[:1]]
        numbers = cycle([n for n in self._numbers if n not in text] or self._numbers)
        number_of: defaultdict[int, str] = defaultdict(lambda: next(numbers))
        return [
            StandIn(
                **vars(slot),
                number="" if isinstance(mark, Lacking) else number_of[slot.symbol],
                space_before=text[: mark.start][-1:] in ("", " "),
                joins_next=mark.kind == "open" and text[mark.end : mark.end + 1] != " ",
            )
            for mark, slot in zip(marks, plan_slots(marks), strict=True)
        ]

    def _marks(self, text: str, knows: Callable[[str], bool]) -> list[Placeholder]:
        """The placeholders, and each run of characters outside them that the model lacks."""
        marks = self.target.placeholders(text)
        if all(map(knows, set(text))):
            return marks
        inside = {index for mark in marks for index in range(mark.start, mark.end)}
        for lacking, run in groupby(
            range(len(text)), lambda i: not (i in inside or knows(text[i]))
        ):
            indices = list(run)
            if lacking:
                characters = text[indices[0] : indices[-1] + 1]
                marks.append(Lacking(characters, indices[0], "unnumbered"))
        return sorted(marks, key=lambda mark: mark.start)

    def _cut(
        self, text: str, slots: Sequence[Slot], all_slots: bool = False
    ) -> Iterator[str | StandIn]:
        """Text and slots, in turn. Without `all_slots`, lacking characters stay text."""
        unused, position = _grouped(slots, lambda slot: slot.text), 0
        lacking = {c for own in unused.values() if not own[0].number for c in own[0].text}
        for mark in self._marks(text, lambda c: not (all_slots and c in lacking)) if slots else ():
            if unused.get(mark.text):
                yield text[position : mark.start]
                yield unused[mark.text].popleft()
                position = mark.end
        yield text[position:]


def _grouped(slots: Sequence[Slot], key: Callable[[Slot], object]) -> dict[Any, deque[StandIn]]:
    groups: defaultdict[object, deque[StandIn]] = defaultdict(deque)
    for slot in slots:
        assert isinstance(slot, StandIn)
        groups[key(slot)].append(slot)
    return groups


def _byte_ends(words: Iterable[str]) -> set[int]:
    return set(accumulate(len(word.encode()) for word in words))
