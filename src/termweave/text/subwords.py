"""The SentencePiece vocabulary. Any text survives encoding and decoding."""

import io
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import sentencepiece

from termweave.config.text import SubwordSettings
from termweave.errors import InputError
from termweave.files import StrPath, write_lines
from termweave.text.placeholders import find_placeholders
from termweave.text.slots import Slot
from termweave.text.tokens import (
    BOS,
    EOS,
    FIRST_PIECE,
    FIRST_SLOT,
    FIXED_SPELLINGS,
    PAD,
    SLOT_NAMES,
    UNK,
    as_bytes,
)
from termweave.text.words import PLACEHOLDER, Words

SPACE_MARK = "▁"


class BaseVocabulary:
    """Control symbols, then slots, then the 256 bytes, then the learnt pieces."""

    spellings: list[bytes]  # the text of each token; control symbols and slots have none
    encode_word: Callable[[str], tuple[int, ...]]

    def __len__(self) -> int:
        return len(self.spellings)

    def encode_words(self, words: Words, slots: Sequence[Slot] = ()) -> list[Sequence[int]]:
        """The tokens of each word. A placeholder takes its slot, or is spelt out if it has none."""
        if not slots:
            return list(map(self.encode_word, words.words))
        unused: defaultdict[str, deque[int]] = defaultdict(deque)
        for slot in slots:
            unused[slot.text].append(FIRST_SLOT + slot.symbol)
        return [
            (unused[word].popleft(),)
            if kind == PLACEHOLDER and unused[word]
            else self.encode_word(word)
            for word, kind in zip(words.words, words.kinds, strict=True)
        ]

    def encode(self, words: Words, slots: Sequence[Slot] = ()) -> list[int]:
        return list(chain.from_iterable(self.encode_words(words, slots)))

    def decode(self, tokens: Iterable[int], slots: Sequence[Slot] = ()) -> str:
        """Slots that share a symbol are filled in turn. Broken UTF-8 is left out."""
        fills: defaultdict[int, deque[str]] = defaultdict(deque)
        for slot in slots:
            fills[FIRST_SLOT + slot.symbol].append(slot.text)
        parts: list[str] = []
        prose = b""
        for token in tokens:
            if token in fills:
                parts += [prose.decode(errors="ignore"), fills[token][0]]
                fills[token].rotate(-1)
                prose = b""
            else:
                prose += self.spellings[token]
        return _join_apart([*parts, prose.decode(errors="ignore")])


class Vocabulary(BaseVocabulary):
    """That of our own networks, learnt by SentencePiece."""

    def __init__(self, model: bytes) -> None:
        self.model = model
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)
        pieces = self._processor.id_to_piece(list(range(FIRST_PIECE, len(self._processor))))
        self.spellings = [*FIXED_SPELLINGS, *(p.replace(SPACE_MARK, " ").encode() for p in pieces)]
        self.encode_word = lru_cache(500_000)(self._encode_word)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        try:
            return cls(Path(path).read_bytes())
        except (OSError, RuntimeError) as error:
            raise InputError("missing, or not a whole SentencePiece model", path) from error

    @classmethod
    def train(cls, counts: Counter[str], settings: SubwordSettings, threads: int = 1) -> Self:
        """Learn pieces from word counts, so that no piece crosses a word boundary."""
        model = io.BytesIO()
        with TemporaryDirectory() as folder:
            table = Path(folder, "counts.tsv")
            learnable = (word for word in sorted(counts) if _is_learnable(word))
            write_lines(table, (f"{word}\t{counts[word]}" for word in learnable))
            _train_sentencepiece(table, model, settings, threads)
        return cls(_without_input_name(model.getvalue(), table))

    def _encode_word(self, word: str) -> tuple[int, ...]:
        # SentencePiece would read a literal ▁ as a space, so that one is spelt in bytes.
        first, *rest = word.split(SPACE_MARK)
        tokens = self._processor.encode(first)
        for part in rest:
            tokens += as_bytes(SPACE_MARK)
            tokens += self._processor.encode(part)
        return tuple(tokens)


def _join_apart(parts: list[str]) -> str:
    """Join prose and placeholders, in turn, with a space where one would run into the next.

    A URL swallows the letters after it, and `%1` is no placeholder beside a digit.
    """
    text = parts[-1]
    for index in range(len(parts) - 2, 0, -2):
        prose, placeholder = parts[index - 1], parts[index]
        before = (prose or parts[max(index - 2, 0)])[-1:]
        for left, right in (("", ""), ("", " "), (" ", ""), (" ", " ")):
            found = find_placeholders(before + left + placeholder + right + text[:200])
            if any((p.start, p.text) == (len(before + left), placeholder) for p in found):
                break
        text = prose + left + placeholder + right + text
    return text


def _is_learnable(word: str) -> bool:
    return word.replace("\u3000", " ").isprintable() and SPACE_MARK not in word and len(word) < 200


def _without_input_name(model: bytes, table: Path) -> bytes:
    """The model records its temporary input's name; blank it, so equal data gives equal bytes."""
    name = bytes(table)
    return model.replace(name, b"-" * len(name))


def _train_sentencepiece(
    table: Path, model: io.BytesIO, settings: SubwordSettings, threads: int
) -> None:
    try:
        sentencepiece.SentencePieceTrainer.train(
            input=[str(table)],
            input_format="tsv",
            model_writer=model,
            model_type=settings.algorithm,
            vocab_size=settings.size,
            hard_vocab_limit=False,
            character_coverage=settings.character_coverage,
            byte_fallback=True,
            normalization_rule_name="identity",
            add_dummy_prefix=False,
            remove_extra_whitespaces=False,
            split_by_unicode_script=False,
            pad_id=PAD,
            unk_id=UNK,
            bos_id=BOS,
            eos_id=EOS,
            control_symbols=["<sep>", "<gap>", *SLOT_NAMES],
            num_threads=threads,
            minloglevel=2,
        )
    except RuntimeError as error:
        if "smaller than required_chars" not in str(error):
            raise
        raise InputError(
            f"{settings.size} subwords cannot hold the corpus's characters: "
            "raise subwords.size or lower subwords.character_coverage"
        ) from error
