"""A model's target pieces as plain text, so that an output is its tokens' spellings, joined."""

import html
import re
import unicodedata
from typing import Any, NamedTuple

import numpy as np

from termweave.text.subwords import SPACE_MARK

_BYTE = re.compile(r"<0x[0-9A-F]{2}>")
_CLOSES = re.compile(r"[,.?!:;%)\]}]+|'[a-z]+")
_OPENS = re.compile(r"[(\[{¿¡$£]+")
_WORD_END, _HYPHEN = "</w>", "@-@"


class Pieces(NamedTuple):
    """Which spelling suits a piece may depend on the text so far: that is the state, 0 at first."""

    texts: list[str]
    model_ids: list[int]
    usual: np.ndarray  # [state, piece]: whether this spelling suits
    following: np.ndarray  # [state, piece]: the next state


def target_pieces(tokenizer: Any, size: int) -> Pieces:
    """List the pieces that spell text. `size` is the number of the model's outputs."""
    names = dict(enumerate(tokenizer.convert_ids_to_tokens(list(range(size)))))
    special = {*tokenizer.all_special_tokens, *tokenizer.get_added_vocab()}
    special |= set(getattr(tokenizer, "lang_token_to_id", ()))
    special |= set(getattr(tokenizer, "supported_language_codes", ()))
    known = getattr(tokenizer, "decoder", None)  # Marian makes up names for ids that it lacks
    pieces = {
        number: name
        for number, name in names.items()
        if name and name not in special and _is_text(name)
        if not isinstance(known, dict) or number in known
    }
    if any(name.endswith(_WORD_END) for name in pieces.values()):
        return _detokenised(pieces)
    texts = [name.replace(SPACE_MARK, " ") for name in pieces.values()]
    shape = 1, len(texts)
    return Pieces(texts, list(pieces), np.ones(shape, bool), np.zeros(shape, int))


def _is_text(name: str) -> bool:
    is_control = not name.isprintable() and any(
        unicodedata.category(character) in ("Cc", "Zl", "Zp") for character in name
    )
    return not (is_control or _BYTE.fullmatch(name))


def _detokenised(pieces: dict[int, str]) -> Pieces:
    """FSMT writes Moses's tokens. Each piece gets two spellings: with a space before, and without.

    The state is 1 where the next piece joins on, plus 2 inside quotation marks.
    """
    texts, model_ids, usual, following = [], [], [], []
    for number, name in pieces.items():
        token = name.removesuffix(_WORD_END)
        text = "-" if token == _HYPHEN else html.unescape(token)
        if not text or not _is_text(text):
            continue
        moves = [_moses_move(token, text, name != token, state) for state in range(4)]
        for spaced in (True, False):
            texts.append(" " * spaced + text)
            model_ids.append(number)
            usual.append([has_space == spaced for has_space, _ in moves])
            following.append([state for _, state in moves])
    return Pieces(texts, model_ids, np.array(usual).T, np.array(following).T)


def _moses_move(token: str, text: str, ends_word: bool, state: int) -> tuple[bool, int]:
    """Whether Moses's detokeniser would put a space before this piece, and the next state."""
    quoted, joins = divmod(state, 2)
    is_quote = text == '"'
    closes = token == _HYPHEN or _CLOSES.fullmatch(text) or (is_quote and quoted)
    opens = token == _HYPHEN or _OPENS.fullmatch(text) or (is_quote and not quoted)
    return not (joins or closes), 2 * (quoted ^ is_quote) + bool(opens or not ends_word)
