"""What a translation must carry over from its source, apart from the terms."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import regex

from termweave.errors import InputError
from termweave.syntax.directives import (
    GRAMMARS,
    Grammar,
    directive_faults,
    has_numbers,
    with_numbers,
)
from termweave.syntax.literals import Literal, find_literals, is_kept
from termweave.syntax.numbers import MOST_REPORTED, NumberCheck
from termweave.text.placeholders import Placeholder, differences, find_placeholders

_FLAG = regex.compile(r"(no-)?(?:possible-)?([\w+-]+)-format")
_BARE_TAG = regex.compile(r"<[A-Za-z][\w:.-]*>")
# HTML's elements that need no closing tag, and the tags that stand for XLIFF's.
_LONE_TAG = regex.compile(r"(?i)<(?:br|hr|p|li|td|tr|th|dd|dt|wbr|[biu]|em|strong|span|div|g\d+)>")
_ARGUMENT_NUMBER = regex.compile(r"(?<=%)\d+\$")
_SUPERSCRIPT = regex.compile(r"<sup>(\w{1,4})</sup>")
_OPTION = regex.compile(r"""(?<![^\s'"\[(])--?[A-Za-z]|\n\Z""")
_IN_BRACKETS = regex.compile(r"<[^<>\n]{1,80}>")


class Syntax(NamedTuple):
    """What a file says about one text."""

    flags: tuple[str, ...] = ()  # gettext's, such as `c-format` and `no-c-format`
    keeps_newlines: bool = False  # at the start and the end, as gettext demands
    may_omit_count: bool = False  # in a plural form that serves one or two numbers
    count_field: str = ""  # the placeholder that chooses a plural form
    sample: int = 0  # a number that has this form

    @classmethod
    def parse(cls, given: object) -> "Syntax":
        """Read an entry of `formats`, as the API takes it."""
        if given is None or isinstance(given, cls):
            return given or cls()
        flags = tuple(str(given).replace(",", " ").split())
        for flag in flags:
            if not (match := _FLAG.fullmatch(flag)) or match[2] not in GRAMMARS:
                raise InputError(f"{flag} is not a format flag, such as c-format")
        return cls(flags)

    @property
    def grammars(self) -> list[Grammar]:
        return [grammar for is_denied, grammar in self._stated() if not is_denied]

    @property
    def signs(self) -> tuple[str, ...]:
        """The characters whose meaning the flags settle, one way or the other."""
        return tuple(sign for _, grammar in self._stated() for sign in grammar.signs)

    def _stated(self) -> list[tuple[bool, Grammar]]:
        matches = filter(None, map(_FLAG.fullmatch, self.flags))
        return [(bool(m[1]), GRAMMARS[m[2]]) for m in matches if m[2] in GRAMMARS]


PLAIN = Syntax()


def format_faults(source: str, translation: str, syntax: Syntax = PLAIN) -> list[str]:
    """List what a translation does wrong with the source's placeholders, tags and line ends."""
    faults = [f for own in syntax.grammars for f in directive_faults(own, source, translation)]
    faults += _placeholder_faults(source, translation, syntax)
    if syntax.may_omit_count and faults == [f"missing placeholder {syntax.count_field}"]:
        faults = []
    for end, has in (("begin", str.startswith), ("end", str.endswith)):
        if syntax.keeps_newlines and has(source, "\n") != has(translation, "\n"):
            faults.append(f"the source and the translation do not both {end} with a line break")
    return faults


def _placeholder_faults(source: str, translation: str, syntax: Syntax) -> list[str]:
    if "%" not in syntax.signs and has_numbers(source) != has_numbers(translation):
        source, translation = with_numbers(source), with_numbers(translation)
    if "<sup>" not in source:  # French ordinals need it
        translation = _SUPERSCRIPT.sub(r"\1", translation)
    wanted, found = (_unsettled(text, syntax) for text in (source, translation))
    if not (faults := differences(wanted, found, checks_order=not syntax.grammars)):
        return faults
    # A word in angle brackets, as in a usage line, may be translated.
    words = _words_in_brackets(wanted)
    if not _IN_BRACKETS.search(translation if words else source):
        return faults
    tags = {own.tag for own in wanted if own not in words}
    prose = {own for own in _words_in_brackets(found) if own.tag not in tags}
    wanted, found = [p for p in wanted if p not in words], [p for p in found if p not in prose]
    return differences(wanted, found, checks_order=not syntax.grammars)


def _unsettled(text: str, syntax: Syntax) -> list[Placeholder]:
    """List the placeholders on which the flags are silent. A tag may hold a directive."""
    if not (signs := syntax.signs):
        return find_placeholders(text)
    kept = (own for own in find_placeholders(text) if not own.text.startswith(signs))
    return [replace(own, text=_ARGUMENT_NUMBER.sub("", own.text)) for own in kept]


def _words_in_brackets(placeholders: Sequence[Placeholder]) -> set[Placeholder]:
    closed = {own.tag for own in placeholders if own.kind == "close"}
    return {
        own
        for own in placeholders
        if _BARE_TAG.fullmatch(own.text) and not (own.tag in closed or _LONE_TAG.match(own.text))
    }


def missing_literals(source: str, translation: str, language: str) -> list[Literal]:
    """List the literals and numbers of the source that a translation lacks."""
    same = {own.text for own in find_literals(translation)} if find_literals(source) else ()
    distinct = {own.text: own for own in find_literals(source) if own.text not in same}
    lacking = (own for own in distinct.values() if not is_kept(own, translation))
    due = islice((own for own in lacking if not _may_be_translated(own, source)), MOST_REPORTED)
    return [*due, *NumberCheck(source, translation, language).missing()]


def _may_be_translated(literal: Literal, source: str) -> bool:
    """People translate a key's name, `Page_Down`, and a usage text's argument, `PAGE_WIDTH`."""
    if literal.category != "identifier" or not regex.fullmatch(r"[A-Z]\w*", literal.text):
        return False
    return bool(_OPTION.search(source)) if literal.text.isupper() else literal.text == source
