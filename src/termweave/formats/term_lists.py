"""WAT term lists: a term a line, and a blank line after each sentence's block."""

from collections.abc import Iterable, Iterator

from termweave.errors import InputError
from termweave.files import StrPath, read_lines, write_lines
from termweave.limits import MAX_TERMS_PER_RECORD
from termweave.terms.term import checked_wording


def read_term_list(path: StrPath, expected: int | None = None) -> list[list[str]]:
    """Each sentence's terms. `expected` is the number of sentences, where that is known."""
    return list(stream_term_list(path, expected))


def stream_term_list(path: StrPath, expected: int | None = None) -> Iterator[list[str]]:
    count = 0
    for count, terms in enumerate(_blocks(path), 1):
        if expected is None or count <= expected:
            yield terms
    if expected is not None and count != expected:
        raise wrong_length(path, count, expected)


def wrong_length(path: StrPath, blocks: int, sentences: int) -> InputError:
    return InputError(
        f"has terms for {blocks:,} sentences, but there are {sentences:,}; "
        "a blank line ends each sentence's terms, and stands alone for a sentence without any",
        path,
    )


def write_term_list(path: StrPath, lists: Iterable[Iterable[str]]) -> None:
    write_lines(
        path, (line for terms in lists for line in (*(checked_wording(t) for t in terms), ""))
    )


def _blocks(path: StrPath) -> Iterator[list[str]]:
    block: list[str] = []
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            yield block
            block = []
            continue
        try:
            block.append(checked_wording(line))
        except InputError as error:
            raise InputError(error.cause, path, number) from error
        if len(block) > MAX_TERMS_PER_RECORD:
            raise InputError(f"a sentence has more than {MAX_TERMS_PER_RECORD} terms", path, number)
    if block:
        yield block
