"""Masking a source that is to be translated."""

from collections.abc import Collection, Sequence
from itertools import chain

import regex

from termweave.masking.base import MarkerMask, outermost, replaced
from termweave.records import Record
from termweave.syntax.capitals import in_sentence_case
from termweave.syntax.directives import Directive, numbered
from termweave.syntax.literals import EMOJI, Literal, find_names_and_numbers, without_literals
from termweave.syntax.numbers import find_numbers, in_notation
from termweave.terms.violations import Checker
from termweave.text.languages import base_language
from termweave.text.placeholders import (
    Kind,
    Placeholder,
    blanked,
    find_placeholders,
    without_placeholders,
)

_OPENING = regex.compile(rf"(?:\s*{EMOJI})+\s*|\s*(\d{{1,2}})[.)] +(?=\p{{Lu}})")
_CLOSING_EMOJI = regex.compile(rf"(?r)(?:\s*{EMOJI})+\s*\Z")
_APOSTROPHE = regex.compile(r"(?<=\p{L})&(?:apos|rsquo|#0?39|#8217);")
_ORDINAL_ENDING = r"(?:st|nd|rd|th)\b"
_CAPITALS = regex.compile(r"\p{Lu}{2}")
_SPACED_ENTITY = regex.compile(r" &nbsp; ?|&nbsp; ")
_JOINS = regex.compile(r"[A-Za-z0-9_]{2}")


class SourceMask(MarkerMask):
    def __init__(self, record: Record, checker: Checker, lost: Collection[str] | None) -> None:
        super().__init__(record, checker)
        self._numbered: dict[str, str] = {}  # the fills for directives that have changed places
        self._before, self._after, self._is_upper = "", "", False
        source = self._lowered(self._without_edges(_APOSTROPHE.sub("'", self.source)))
        spans = self.free_of_terms(source, self._due_spans(source, lost))
        terms, markers = self.terms_outside(source, spans), self._markers(source, spans)
        counts = [
            own for own in spans if self.syntax.sample and own.text == self.syntax.count_field
        ]
        # A model chooses the right plural form only if it sees a number that has that form.
        self._count_marker = markers[counts[0]] if lost is None and len(counts) == 1 else ""
        markers |= dict.fromkeys(counts * bool(self._count_marker), str(self.syntax.sample))
        source = replaced(source, markers)
        if lost is not None:
            source = regex.sub(rf"(?<={self.stem}\d+/>){_ORDINAL_ENDING}", "", source)
        if any("'" in grammar.escaped for grammar in self.syntax.grammars):
            source = source.replace("''", "'")
        self.record = Record(source, terms, hints=record.hints)

    def unmask(self, text: str) -> str:
        if self._count_marker:
            shown, sample = without_placeholders(text), rf"(?<!\d){self.syntax.sample}(?!\d)"
            if match := regex.search(sample, shown):
                text = text[: match.start()] + self._count_marker + text[match.end() :]
        text = self._escaped(self._in_capitals(text) if self._is_upper else text)
        return self.with_access_key(self._before + self._filled(text) + self._after)

    def _without_edges(self, source: str) -> str:
        """Emoji at either end, and a list's number, stay there. A model need not place them."""
        opening = _OPENING.match(source)
        may_be_ordinal = base_language(self.checker.source_lang) != "en"  # "3. Oktober"
        self._before = opening[0] if opening and not (may_be_ordinal and opening[1]) else ""
        source = source.removeprefix(self._before)
        self._after = closing[0] if (closing := _CLOSING_EMOJI.match(source)) else ""
        return source.removesuffix(self._after)

    def _lowered(self, source: str) -> str:
        if not _CAPITALS.search(source):
            return source
        checker, prose = self.checker, without_literals(source)
        exact = [t for t in self.terms if not t.may_inflect or (t.source or "").isupper()]
        kept = chain(*checker.mentions(source, exact), *checker.occurrences(source, source, exact))
        prose = blanked(prose, outermost(Placeholder(source[a:b], a, "named") for a, b in kept))
        lowered = in_sentence_case(source, prose, checker.source_lang)
        self._is_upper = prose.isupper() and lowered != source
        return lowered

    def _due_spans(self, source: str, lost: Collection[str] | None) -> list[Placeholder]:
        """Names and numbers are masked only if they were lost, or if the text has nothing else."""
        spans = self.spans(source)
        others = find_names_and_numbers(blanked(source, spans))
        every = outermost([*spans, *others])
        if not any(map(str.isalpha, blanked(without_placeholders(source), every))):
            return every
        if lost is None:
            return spans
        due = (
            own
            for own in others
            if own.category == "number" or own.text in lost or not own.text.isalpha()
        )
        return outermost([*spans, *due, *find_numbers(blanked(source, spans))])

    def _markers(self, source: str, spans: Sequence[Placeholder]) -> dict[Placeholder, str]:
        movable = [own for own in spans if isinstance(own, Directive) and own.kind == "unnumbered"]
        others = find_placeholders(blanked(source, movable)) if movable else []
        may_number = all(grammar.may_number for grammar in self.syntax.grammars)
        if not may_number or any(own.is_positional for own in others):
            movable = []
        markers, opened = {}, 0
        for number, own in enumerate(spans):
            opened = number if own.kind == "open" else opened
            kind: Kind = own.kind if own.kind == "close" or not own.is_positional else "unnumbered"
            kind = "named" if own in movable else kind
            markers[own] = marker = self.marker(kind, opened if kind == "close" else number)
            self.fills[marker] = self._in_target_notation(own)
        self._numbered = {markers[own]: numbered(own) for own in movable}
        return markers

    def _in_target_notation(self, span: Placeholder) -> str:
        if not (isinstance(span, Literal) and span.category == "number"):
            return span.text
        number = regex.sub(_ORDINAL_ENDING, "", span.text)
        return in_notation(number, self.checker.source_lang, self.checker.target_lang)

    def _in_capitals(self, text: str) -> str:
        exact = [term for term in self.terms if not self.checker.matcher.inflects(term)]
        kept = [(own.start, own.end) for own in find_placeholders(text)]
        kept += chain(*self.checker.occurrences(self.source, text, exact))
        inside = {index for start, end in kept for index in range(start, end)}
        return "".join(own if index in inside else own.upper() for index, own in enumerate(text))

    def _escaped(self, text: str) -> str:
        """Double a `%` or a brace that the model wrote as prose."""
        if not (signs := "".join(grammar.escaped for grammar in self.syntax.grammars)):
            return text
        pairs = zip(text, without_placeholders(text), strict=True)
        return "".join(own * (1 + (shown in signs)) for own, shown in pairs)

    def _filled(self, text: str) -> str:
        markers = [own for own in find_placeholders(text) if own.text in self.fills]
        order = [own.text for own in markers if own.text in self._numbered]
        fills = self.fills | (self._numbered if order != list(self._numbered) else {})
        parts, done = [""], 0
        for own in markers:
            self._append(parts, text[done : own.start])
            self._append(parts, fills[own.text])
            done = own.end
        self._append(parts, text[done:])
        text = "".join(parts)
        return text if _SPACED_ENTITY.search(self.source) else _SPACED_ENTITY.sub("&nbsp;", text)

    def _append(self, parts: list[str], text: str) -> None:
        """Part two words that would run together, unless they do so in the source."""
        left, right = parts[-1][-2:], text[:2]
        is_joined = _JOINS.match(left[-1:] + right[:1]) and left + right not in self.source
        parts += [" " * bool(is_joined) + text] * bool(text)
