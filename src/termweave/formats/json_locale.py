"""Nested JSON locale files: i18next, ARB, and the message files of FormatJS and browsers."""

import json
import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from termweave.errors import InputError
from termweave.files import StrPath, read_text
from termweave.formats.documents import Document, Passage, Written, joined
from termweave.text.languages import language_tag

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_PLURAL_KEY = re.compile(r"(?!.*_ordinal_)(.+)_(zero|one|two|few|many|other)")
# An object with one of these keys is a message, and its other strings are notes for translators.
_MESSAGE_KEY, _BROWSER_MESSAGE_KEY = "defaultMessage", "message"


class _Object(tuple[tuple[str, Any], ...]):
    """The members of a JSON object, in order, with any that repeat a key."""


class _String(NamedTuple):
    path: tuple[str | int, ...]
    is_text: bool
    is_key: bool = False


def read_json_locale(path: StrPath) -> Document:
    text, encoding = read_text(path)
    try:
        content = json.loads(text.removeprefix("\ufeff"), object_pairs_hook=_Object)
        strings = list(_strings(content, (), True, _message_key(content)))
    except json.JSONDecodeError as error:
        hint = "; for JSON Lines, give --format jsonl" * (error.msg == "Extra data")
        raise InputError(f"broken JSON: {error.msg}{hint}", path, error.lineno) from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"cannot read this JSON: {error}", path) from error
    document = Document(path, text, [], encoding, write_language=_locale_string)
    breaks, key = [match.start() for match in re.finditer("\n", text)], (0, 0)
    notes = _descriptions(strings, text)
    # The parser gives no positions, but the nth string that it read is the nth in the text.
    for string, match in zip(strings, _STRING.finditer(text), strict=True):
        if string.is_key:
            key = match.span()
        elif string.path == ("@@locale",):
            document.language, document.language_span = json.loads(match[0]), match.span()
        elif string.is_text:
            line = bisect(breaks, match.start()) + 1
            passage = Passage(
                [json.loads(match[0])],
                match.span(),
                line,
                _write,
                key=string.path,
                note=_note(notes, string.path),
            )
            document.passages.append(_with_plural(passage, string.path, key, text))
    return document


def _descriptions(strings: list[_String], text: str) -> dict[tuple[str | int, ...], str]:
    pairs = zip(strings, _STRING.findall(text), strict=True)
    return {
        own.path[:-1]: json.loads(s)
        for own, s in pairs
        if own.path[-1:] == ("description",) and not (own.is_text or own.is_key)
    }


def _note(notes: dict[tuple[str | int, ...], str], path: tuple[str | int, ...]) -> str:
    """ARB describes `key` under `@key`, and other formats beside the message."""
    return notes.get((f"@{path[0]}",), notes.get(path[:-1], "")) if path else ""


def _message_key(content: Any) -> str:
    """In a browser extension's file, every member is an object with a `message`."""
    members = [member for _, member in content] if isinstance(content, _Object) else [None]
    allowed = {_BROWSER_MESSAGE_KEY, "description", "placeholders"}
    keys = [{key for key, _ in own} if isinstance(own, _Object) else set() for own in members]
    is_browsers = all(_BROWSER_MESSAGE_KEY in own and own <= allowed for own in keys)
    return _BROWSER_MESSAGE_KEY if is_browsers else _MESSAGE_KEY


def _strings(
    value: Any, path: tuple[str | int, ...], is_text: bool, message_key: str
) -> Iterator[_String]:
    if isinstance(value, str):
        yield _String(path, is_text)
    elif isinstance(value, _Object):
        is_message = bool(path) and any(key == message_key for key, _ in value)
        for key, member in value:
            is_note = key.startswith("@") or key == "$schema" or (is_message and key != message_key)
            yield _String(path, False, True)
            yield from _strings(member, (*path, key), is_text and not is_note, message_key)
    elif isinstance(value, list):
        for index, member in enumerate(value):
            yield from _strings(member, (*path, index), is_text, message_key)


def _with_plural(
    passage: Passage, path: tuple[str | int, ...], key: tuple[int, int], text: str
) -> Passage:
    if not (path and (match := _PLURAL_KEY.fullmatch(str(path[-1])))):
        return passage
    group = (*path[:-1], match[1])
    before = text[max(0, key[0] - 200) : key[0]]
    gap, colon = before[len(before.rstrip()) :], text[key[1] : passage.span[0]]

    def sibling(category: str) -> Passage:
        name = f"{match[1]}_{category}"
        write = partial(
            _write, before=json.dumps(name, ensure_ascii=False) + colon, after=f",{gap}"
        )
        span, own = (key[0], key[0]), (*path[:-1], name)
        return replace(passage, span=span, write=write, key=own, plural=(group, category))

    return replace(passage, plural=(group, match[2]), sibling=sibling)


def _write(pieces: Written, before: str = "", after: str = "") -> str:
    return before + json.dumps(joined(pieces, str), ensure_ascii=False) + after


def _locale_string(language: str) -> str:
    return json.dumps(language_tag(language).replace("-", "_"))
