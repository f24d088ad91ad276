"""ICU messages with `plural`, `select` or `selectordinal`, as a whole sentence for each branch."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import regex
from babel import Locale, localedata
from pyicumessageformat import Parser

from termweave.errors import InputError
from termweave.limits import MAX_BRANCHES
from termweave.syntax.plural_forms import NUMBERS, count_field, for_form, form_source
from termweave.syntax.rules import PLAIN, Syntax
from termweave.text.languages import base_language, language_tag
from termweave.text.placeholders import find_placeholders

_CHOICE = regex.compile(r"\{\s*[\w.]+\s*,\s*(?:plural|select|selectordinal)\s*,")
_CATEGORIES = ("zero", "one", "two", "few", "many", "other")
# In a branch's text, placeholders that are not valid ICU stand for `#` and for quoted braces.
_BRACES = {"{": "{0:open}", "}": "{0:close}"}
_HASH = regex.compile(r"\{([\w.]+):#\}")
_PARSER = Parser({"include_indices": True})


class Selector(NamedTuple):
    name: str
    type: str
    offset: int


class Choice(NamedTuple):
    selector: Selector
    options: dict[str, list["str | Choice"]]


Message = Sequence[str | Choice]
Keys = tuple[tuple[Selector, str], ...]  # the option that is taken at each choice


class Branch(NamedTuple):
    keys: Keys
    text: str
    syntax: Syntax = PLAIN

    @property
    def place(self) -> str:
        return f" in the branch {' '.join(key for _, key in self.keys)}" * bool(self.keys)


def has_choices(text: str) -> bool:
    return "{" in text and _CHOICE.search(text) is not None


def as_written(text: str) -> str:
    return _HASH.sub("#", text)


def branches(text: str) -> list[Branch]:
    """List the sentences that a message can give."""
    message = _parse(text)
    return [Branch(keys, _sentence(message, dict(keys))) for keys in _paths(message, _own_keys)]


def branches_to_translate(source: str, target_lang: str) -> list[Branch]:
    """List a source sentence for each branch that the target language needs."""

    def needed(choice: Choice) -> list[str]:
        if choice.selector.type == "select":
            return list(choice.options)
        exact = [key for key in choice.options if key.startswith("=")]
        categories = plural_categories(target_lang, choice.selector.type == "selectordinal")
        # A category for 1 alone is never reached after `=1`.
        is_covered = "=1" in exact and "one" not in choice.options and not choice.selector.offset
        return [*exact, *(c for c, own in categories.items() if own != [1] or not is_covered)]

    message = _parse(source)
    return [_source_for(message, keys, target_lang) for keys in _paths(message, needed)]


def paired_branches(source: str, translation: str, language: str) -> list[tuple[Branch, Branch]]:
    """Pair each branch of a translation with the source sentence that it translates."""
    message, own = _parse(source), branches(translation)
    wanted = {key for keys in _paths(message, _own_keys) for key in keys}
    given = {key for branch in own for key in branch.keys}
    for selector, key in sorted(wanted - given):
        # A language with one plural form may do without the choice.
        is_needless = selector.type != "select" and len(plural_categories(language, False)) == 1
        is_due = selector.type == "select" or key[0] == "=" or (key == "other" and not is_needless)
        if is_due and not (key == "=1" and (is_needless or (selector, "one") in given)):
            raise InputError(f"the {selector.type} of {selector.name} lacks the branch {key}")
    if unknown := {selector for selector, _ in given} - {selector for selector, _ in wanted}:
        raise InputError(f"the source has no {min(unknown).type} of {min(unknown).name}")
    return [(_with_count_of(b, _source_for(message, b.keys, language)), b) for b in own]


def _with_count_of(translation: Branch, source: Branch) -> Branch:
    """Write the count as the translation does: `#`, `{n}` or `{n, number}`. It may add one."""
    text, names = source.text, {own.name for own, _ in source.keys if own.type != "select"}
    for name in sorted(names.union(_HASH.findall(text))):
        count = _count_pattern(name)
        if written := count.findall(translation.text):
            text = (
                count.sub(written[0], text, count=1)
                if count.search(text)
                else f"{text} {written[0]}"
            )
    return source._replace(text=text)


def assemble(translated: Sequence[Branch], depth: int = 0) -> str:
    """Write the message that has these branches."""
    if len(translated[0].keys) == depth:
        return _escaped(translated[0])
    name, kind, offset = translated[0].keys[depth][0]
    options: dict[str, list[Branch]] = {}
    for branch in translated:
        options.setdefault(branch.keys[depth][1], []).append(branch)
    written = (f"{key} {{{assemble(own, depth + 1)}}}" for key, own in options.items())
    return f"{{{name}, {kind}, {f'offset:{offset} ' * bool(offset)}{' '.join(written)}}}"


@cache
def plural_categories(language: str, is_ordinal: bool) -> dict[str, list[int]]:
    """Map each of a language's plural categories to the small numbers that it serves."""
    codes = language_tag(language).replace("-", "_"), base_language(language), "en"
    locale = Locale.parse(next(code for code in codes if code and localedata.exists(code)))
    rule = locale.ordinal_form if is_ordinal else locale.plural_form
    used = (own for own in _CATEGORIES if own in rule.tags or own == "other")
    return {own: [number for number in NUMBERS if rule(number) == own] for own in used}


def _parse(text: str) -> Message:
    try:
        return _nodes(_PARSER.parse(text), text)
    except SyntaxError as error:
        raise InputError(f"not a valid ICU message: {error.msg}") from error


def _nodes(parsed: list[Any], text: str) -> list[str | Choice]:
    nodes: list[str | Choice] = []
    for node in parsed:
        if isinstance(node, str):
            nodes.append(node.translate({ord(own): tag for own, tag in _BRACES.items()}))
        elif "options" in node:
            options = {key: _nodes(own, text) for key, own in node["options"].items()}
            nodes.append(
                Choice(Selector(node["name"], node["type"], node.get("offset", 0)), options)
            )
        elif node.get("hash"):
            nodes.append(f"{{{node['name']}:#}}")
        else:
            parts = (node[part] for part in ("name", "type", "format") if part in node)
            nodes.append(f"{{{', '.join(parts)}}}")
    return nodes


def _own_keys(choice: Choice) -> list[str]:
    return list(choice.options)


def _paths(message: Message, keys_of: Callable[[Choice], list[str]]) -> list[Keys]:
    done: list[Keys] = []
    waiting: list[Keys] = [()]
    while waiting:
        keys = waiting.pop()
        open_choices = [
            node for node in _flattened(message, dict(keys)) if isinstance(node, Choice)
        ]
        if open_choices:
            # `#` means the innermost choice, and an offset cannot be written in any other way.
            choice = min(open_choices, key=lambda own: bool(own.selector.offset))
            waiting += [(*keys, (choice.selector, key)) for key in reversed(keys_of(choice))]
        else:
            done.append(keys)
        if len(done) + len(waiting) > MAX_BRANCHES:
            raise InputError(f"the ICU message has more than {MAX_BRANCHES} branches")
    return done


def _flattened(message: Message, taken: Mapping[Selector, str]) -> Iterator[str | Choice]:
    for node in message:
        if isinstance(node, Choice) and node.selector in taken:
            key = taken[node.selector]
            alike = {"one": "=1", "=1": "one"}.get(key, key)
            key = next(own for own in (key, alike, "other") if own in node.options)
            yield from _flattened(node.options[key], taken)
        else:
            yield node


def _sentence(message: Message, taken: Mapping[Selector, str]) -> str:
    """Where nothing says which option to take, it is `other`."""
    nodes = _flattened(message, taken)
    return "".join(
        node if isinstance(node, str) else _sentence(node.options["other"], taken) for node in nodes
    )


def _source_for(message: Message, keys: Keys, language: str) -> Branch:
    """Word a branch for the numbers that its categories serve in the target language."""
    taken = {own: key if own.type == "select" or key[0] == "=" else "other" for own, key in keys}
    text, syntax = _sentence(message, taken), PLAIN
    for selector, key in (pair for pair in keys if pair[0].type != "select"):
        numbers = _served(selector, key, language)
        if selector.type == "plural" and taken[selector] == "other":
            worded = form_source(numbers, _sentence(message, taken | {selector: "one"}), text)
            taken[selector], text = "other" if worded == text else "one", worded
        has_others = selector.type != "plural" or len(plural_categories(language, False)) > 1
        if count := _count_in(text, selector):
            syntax = for_form(Syntax(count_field=count), text, numbers, has_others)
    return Branch(keys, text, syntax)


def _served(selector: Selector, key: str, language: str) -> list[int]:
    if key.startswith("="):
        return [int(key[1:])] if key[1:].isdecimal() else []
    numbers = plural_categories(language, selector.type != "plural").get(key, [])
    # An ordinal is worded from `other`, whose "#th" suits 4 to 20.
    return [n for n in numbers if selector.type == "plural" or 3 < n < 21] or numbers


def _count_in(text: str, selector: Selector) -> str:
    if selector.name == "VAR_PLURAL":  # Angular's, whose count is a tag
        return count_field(text)
    return "".join(_count_pattern(selector.name).findall(text)[:1])


def _count_pattern(name: str) -> regex.Pattern[str]:
    return regex.compile(rf"\{{{regex.escape(name)}(?::#|, number)?\}}")


def _escaped(branch: Branch) -> str:
    innermost = branch.keys[-1][0] if branch.keys else Selector("", "select", 0)
    special = r"[{}#]+" if innermost.type != "select" else r"[{}]+"
    parts, done = [], 0
    for own in [*(p for p in find_placeholders(branch.text) if p.text.startswith("{")), None]:
        prose = branch.text[done : own.start if own else None]
        # Before a brace, an apostrophe would begin a quotation.
        prose = regex.sub(r"'(?=[{}#']|\Z)", "’", prose)
        parts += [
            regex.sub(special, r"'\g<0>'", prose),
            _argument(own.text, innermost) if own else "",
        ]
        done = own.end if own else done
    return "".join(parts)


def _argument(placeholder: str, innermost: Selector) -> str:
    if match := _HASH.fullmatch(placeholder):
        is_innermost = innermost.name == match[1] and innermost.type != "select"
        return "#" if is_innermost else f"{{{match[1]}, number}}"
    return next((f"'{b}'" for b, own in _BRACES.items() if own == placeholder), placeholder)
