"""The values that go into a `Translator`, pass between its steps, and come out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

from termweave.config.networks import Match
from termweave.errors import InputError
from termweave.glossary import Glossary
from termweave.limits import MAX_CONTEXT_CHARACTERS, MAX_LINE_BYTES, MAX_PLACEHOLDERS_PER_RECORD
from termweave.syntax.rules import PLAIN, Syntax
from termweave.terms.matching import Span
from termweave.terms.term import Term, parse_terms
from termweave.terms.violations import Violation
from termweave.text.placeholders import find_placeholders

# What wrote a text. Of a record's sentences, the one whose stage comes last here names the whole.
Stage = Literal[
    "empty",
    "draft",
    "memory",
    "adapted",
    "edit",
    "leca",
    "pretrained",
    "chat",
    "retry",
    "grammar",
    "substitution",
    "mslevt",
    "search",
    "review",
    "failed",
]


class Hints(NamedTuple):
    """What a chat model is told about a text."""

    context: str = ""
    examples: tuple[tuple[str, str], ...] = ()  # close matches from a memory


NO_HINTS = Hints()


class Record(NamedTuple):
    """One input. `draft` is somebody else's translation, to be post-edited."""

    source: str
    terms: tuple[Term, ...] = ()
    draft: str | None = None
    second_draft: str | None = None
    syntax: Syntax = PLAIN
    hints: Hints = NO_HINTS

    @property
    def has_draft(self) -> bool:
        return bool(self.draft and self.draft.strip())


@dataclass(frozen=True)
class Segment:
    """One sentence of a record, with its terms and its translation so far."""

    source: str
    terms: tuple[Term, ...] = ()
    text: str = ""
    stage: Stage = "empty"
    from_draft: bool = False  # if so, a repair changes as little of `text` as it can
    before: str = ""  # whitespace and layout
    after: str = ""
    violations: tuple[Violation, ...] = ()
    hints: Hints = NO_HINTS
    error: str = ""  # why the model gave no text


class Alternative(NamedTuple):
    translation: str
    score: float | None  # None for a text that the model did not write


class Outcome(NamedTuple):
    """What the steps made of a record, before it is checked as a whole."""

    text: str
    stage: Stage
    draft: str
    alternatives: tuple[Alternative, ...] = ()


def latest(stages: Iterable[Stage]) -> Stage:
    return max(stages, key=get_args(Stage).index)


class TermSpan(NamedTuple):
    term: str
    span: Span | None  # None if the term is missing


@dataclass(frozen=True)
class Translation:
    text: str
    terms: tuple[TermSpan, ...]
    stage: Stage
    draft: str  # the text before any repair
    required: tuple[Term, ...] = ()  # what each of `terms` was asked for as
    violations: tuple[Violation, ...] = ()  # of a draft that is left for review
    alternatives: tuple[Alternative, ...] = ()  # with `n_best`; the first is `text`


def as_rows(**columns: Iterable[Any] | None) -> list[tuple[Any, ...]]:
    """Pair the arguments of a call by position. The first is the sources; others may be None."""
    lists: list[list[Any]] = []
    for name, given in columns.items():
        if given is None and lists:
            given = [None] * len(lists[0])
        elif isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
            raise InputError(f"`{name}` must be a list with an entry for each sentence")
        lists.append(list(given))
        if len(lists[-1]) != len(lists[0]):
            cause = f"there are {len(lists[0])} sources, but {len(lists[-1])} entries in `{name}`"
            raise InputError(cause)
    return list(zip(*lists, strict=True))


def checked_record(row: tuple[Any, ...], glossary: Glossary | None, match: Match) -> Record:
    """Check a row: a source, its terms, its format, its context and any drafts."""
    source, terms = _checked_text(row[0], "source"), parse_terms(row[1])
    if glossary:
        terms = parse_terms(glossary.terms(source, terms, match == "inflected"))
    draft, second, *_ = *(_checked_text(own, "draft") for own in row[4:]), None, None
    context = "" if row[3] is None else _checked_text(row[3], "context")[:MAX_CONTEXT_CHARACTERS]
    return Record(source, terms, draft, second, Syntax.parse(row[2]), Hints(context))


def _checked_text(text: object, name: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"the {name} must be a string, not {text!r:.40}")
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise InputError("the text is not valid Unicode") from None
    if size > MAX_LINE_BYTES:
        raise InputError(f"the text is longer than {MAX_LINE_BYTES:,} bytes")
    if size > MAX_PLACEHOLDERS_PER_RECORD < len(find_placeholders(text)):
        raise InputError(f"the text has more than {MAX_PLACEHOLDERS_PER_RECORD:,} placeholders")
    return str(text)
