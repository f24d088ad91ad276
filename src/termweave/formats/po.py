"""gettext catalogues. Only the lines of changed translations, and of the header, are rewritten."""

import codecs
import re
from collections.abc import Container, Iterator, Mapping, Sequence

from termweave.errors import InputError
from termweave.files import StrPath, read_text
from termweave.formats.plurals import PluralRule
from termweave.formats.po_syntax import PoEntry, parse_entries, string_lines
from termweave.formats.units import Status, Unit, accepted_terms
from termweave.syntax.plural_forms import plural_source
from termweave.syntax.rules import Syntax
from termweave.text.languages import base_language, language_tag

# Lines [start, end) and the lines to put in their place.
_Edit = tuple[int, int, list[str]]
_CHARSET = re.compile(rb'"Content-Type:[^"\n]{0,100}charset=([\w.-]+)', re.IGNORECASE)


class PoCatalogue:
    """A PO or POT file. Each plural form of an entry is a unit of its own."""

    def __init__(self, path: StrPath, target_lang: str | None = None) -> None:
        self._path = path
        text, self._encoding = read_text(path, _CHARSET)
        self._newline = (re.findall(r"\r\n|\n", text[:10_000]) or ["\r" if "\r" in text else "\n"])[
            0
        ]
        self._lines = re.split(
            r"\r" if self._newline == "\r" else r"\r*\n", text.removeprefix("\ufeff")
        )
        if not self._lines[-1]:
            self._lines.pop()
        entries = list(parse_entries(self._lines, path, self._encoding))
        self._header = next((entry for entry in entries if entry.is_header), None)
        entries = [entry for entry in entries if entry is not self._header]
        self._source_lang = self._field("X-Source-Language")
        self._target_lang = self._field("Language")
        is_template = not any(e.strings[key] for e in entries for key in e.target_keywords)
        # Some extractors give a template the language and the plural rule of its source.
        if is_template and base_language(self._target_lang or "") == base_language(
            self._source_lang or "en"
        ):
            self._target_lang = None
        keeps_rule = self._target_lang is not None or not is_template
        self._plurals = self._plural_rule(self._target_lang or target_lang, keeps_rule)
        self._forms = [(entry, dict(self._read_forms(entry))) for entry in entries]
        self.units = [unit for _, forms in self._forms for unit in forms.values()]
        self.problems: Sequence[tuple[int, str]] = list(self._problems())

    def render(
        self, targets: Mapping[Unit, str], target_lang: str, approved: Container[Unit] = ()
    ) -> bytes:
        is_recoded = codecs.lookup(self._encoding).name != "utf-8"
        edits = [self._header_edit(target_lang)] if targets or is_recoded else []
        for entry, forms in self._forms:
            if any(unit in targets for unit in forms.values()):
                texts = {keyword: targets.get(unit, unit.target) for keyword, unit in forms.items()}
                is_approved = all(unit in approved for unit in forms.values() if unit in targets)
                edits += _entry_edits(entry, texts, is_approved)
        lines: list[str] = []
        done = 0
        for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
            lines += self._lines[done:start] + replacement
            done = end
        return "".join(line + self._newline for line in lines + self._lines[done:]).encode()

    def _field(self, name: str) -> str | None:
        header = self._header.strings["msgstr"] if self._header else ""
        match = _field_pattern(name).search(header)
        value = match[1].strip() if match else ""
        return None if value in ("", "LANGUAGE") else value

    def _plural_rule(self, language: str | None, keeps_rule: bool) -> PluralRule:
        stated = self._field("Plural-Forms")
        if not (keeps_rule and stated and self._header) or "INTEGER" in stated:
            return PluralRule.of_language(language)
        try:
            return PluralRule(stated)
        except ValueError as error:
            cause = f"the header's Plural-Forms is not a valid rule: {stated}"
            raise InputError(cause, self._path, self._header.target_start + 1) from error

    def _read_forms(self, entry: PoEntry) -> Iterator[tuple[str, Unit]]:
        strings, rule, syntax = entry.strings, self._plurals, Syntax(entry.flags, True)
        if "msgid_plural" not in strings:
            yield "msgstr", self._unit(entry, strings["msgstr"], strings["msgid"], syntax)
            return
        wordings = strings["msgid"], strings["msgid_plural"]
        filled = [form + 1 for form, key in enumerate(entry.target_keywords) if strings[key]]
        for form in range(max([rule.form_count, *filled])):
            target = strings.get(f"msgstr[{form}]", "")
            source = plural_source(
                rule.numbers[form], *wordings, target, syntax, rule.form_count > 1
            )
            yield f"msgstr[{form}]", self._unit(entry, target, *source)

    def _unit(self, entry: PoEntry, target: str, source: str, syntax: Syntax) -> Unit:
        status: Status = "open" if entry.is_fuzzy or not target else "finished"
        line, accepted = entry.starts["msgid"] + 1, accepted_terms(entry.comments.values())
        languages = self._source_lang, self._target_lang
        return Unit(
            source,
            target,
            line,
            status,
            *languages,
            accepted=accepted,
            syntax=syntax,
            context=entry.context,
        )

    def _problems(self) -> Iterator[tuple[int, str]]:
        """List what msgfmt rejects in an entry as a whole."""
        seen, count = set(), self._plurals.form_count
        for entry, _ in self._forms:
            line, strings = entry.starts["msgid"] + 1, entry.strings
            if (key := (strings.get("msgctxt"), strings["msgid"])) in seen:
                yield line, "this msgid has an entry already"
            seen.add(key)
            targets = [strings[keyword] for keyword in entry.target_keywords]
            if "msgid_plural" not in strings or entry.is_fuzzy or not targets[0]:
                continue
            if not self._field("Plural-Forms"):
                yield line, "the entry has plural forms, but the header has no Plural-Forms"
            elif len(targets) != count or max(self._plurals.numbers) >= count:
                yield (
                    line,
                    f"the entry has {len(targets)} plural forms, unlike the header's rule",
                )
            elif not all(targets):
                yield line, f"msgstr[{targets.index('')}] is empty"

    def _header_edit(self, target_lang: str) -> _Edit:
        """gettext needs the charset and the plural rule that the new translations use."""
        old = self._header.strings["msgstr"] if self._header else ""
        new = old
        if "charset=utf-8" not in (self._field("Content-Type") or "").lower():
            new = _with_field(new, "Content-Type", "text/plain; charset=UTF-8")
        if self._target_lang is None:
            new = _with_field(new, "Language", language_tag(target_lang).replace("-", "_"))
        stated_rule = self._field("Plural-Forms")
        has_plurals = any("msgstr[0]" in forms for _, forms in self._forms)
        if (stated_rule or has_plurals) and stated_rule != self._plurals.text:
            new = _with_field(new, "Plural-Forms", self._plurals.text)
        if self._header is None:
            return 0, 0, ['msgid ""', *string_lines("msgstr", new), ""]
        start, end = self._header.target_start, self._header.end
        return start, end, self._lines[start:end] if new == old else string_lines("msgstr", new)


def _field_pattern(name: str) -> re.Pattern[str]:
    return re.compile(rf"^{name}:(.*)", re.IGNORECASE | re.MULTILINE)


def _with_field(header: str, name: str, value: str) -> str:
    line = f"{name}: {value}"
    changed, count = _field_pattern(name).subn(lambda _: line, header, count=1)
    return changed if count else f"{header.rstrip()}\n{line}\n".lstrip()


def _entry_edits(entry: PoEntry, texts: Mapping[str, str], is_approved: bool) -> Iterator[_Edit]:
    if is_approved:
        yield from _approving_edits(entry)
    elif not entry.is_fuzzy:
        yield _fuzzy_edit(entry)
    lines = [line for keyword, text in texts.items() for line in string_lines(keyword, text)]
    yield entry.target_start, entry.end, lines


def _approving_edits(entry: PoEntry) -> Iterator[_Edit]:
    """Take away the flag `fuzzy`, and the earlier source that explained it."""
    for index, comment in entry.comments.items():
        flags = [own.strip() for own in comment[2:].split(",")] if comment.startswith("#,") else []
        if "fuzzy" in flags or comment.startswith("#|"):
            others = ", ".join(own for own in flags if own != "fuzzy")
            yield index, index + 1, [f"#, {others}"] * bool(others)


def _fuzzy_edit(entry: PoEntry) -> _Edit:
    # gettext heeds only an entry's last line of flags.
    for index, comment in reversed(entry.comments.items()):
        if comment.startswith("#,"):
            return index, index + 1, [f"#, fuzzy, {comment[2:].strip()}".rstrip(", ")]
    previous = [index for index, comment in entry.comments.items() if comment.startswith("#|")]
    start = min([*previous, *entry.starts.values()])
    return start, start, ["#, fuzzy"]
