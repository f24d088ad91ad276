"""XLIFF 1.2 and 2. Only changed targets, their states and the target language are rewritten."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from io import BytesIO

from termweave.errors import InputError
from termweave.files import StrPath
from termweave.formats.inline_tags import InlineText, is_blank
from termweave.formats.units import Status, Unit, accepted_terms
from termweave.formats.xml_edits import Edit, XmlSource, with_attributes
from termweave.formats.xml_tree import Element, stream_elements

_HOLDERS = frozenset({"trans-unit", "unit", "segment"})
_REVIEW_STATE_1 = {"state": "needs-review-translation"}
# XLIFF 2 has no such state: "translated" is the one before "reviewed".
_REVIEW_STATE_2 = {"state": "translated", "subState": "termweave:needs-review"}
_OPEN_STATES = frozenset({"new", "needs-translation", "initial"})


@dataclass
class _Part:
    """A source and its target: whole elements, or the markers of one XLIFF 1.2 segment."""

    source: Element
    target: Element | None
    text: InlineText
    unit: Unit


@dataclass
class _Message:
    """An XLIFF 1.2 <trans-unit> or an XLIFF 2 <segment>."""

    holder: Element
    source: Element
    target: Element | None
    parts: list[_Part]


class XliffCatalogue:
    def __init__(self, path: StrPath, target_lang: str | None = None) -> None:
        self._path = path
        self._document = XmlSource(path)
        units = stream_elements(BytesIO(self._document.data), path, ["xliff"], _HOLDERS, "utf-8")
        holders = (
            h for own in units for h in (own.children("segment") if own.name == "unit" else [own])
        )
        self._messages = [self._read(h) for h in holders if h.inherited("translate") != "no"]
        self.units = [part.unit for message in self._messages for part in message.parts]

    def render(self, targets: Mapping[Unit, str], target_lang: str) -> bytes:
        changed = [m for m in self._messages if any(part.unit in targets for part in m.parts)]
        edits = {edit for message in changed for edit in self._edits(message, targets, target_lang)}
        return self._document.edited(edits)

    def _read(self, holder: Element) -> _Message:
        source, target = holder.child("source"), holder.child("target")
        if source is None:
            raise InputError(f"<{holder.name}> has no <source>", self._path, holder.line)
        pairs = [(source, target)]
        segmented = holder.child("seg-source")
        if segmented and (segments := _segment_pairs(segmented, target)):
            source, pairs = segmented, segments
        return _Message(holder, source, target, [_part(holder, *pair) for pair in pairs])

    def _edits(
        self, message: _Message, targets: Mapping[Unit, str], target_lang: str
    ) -> Iterator[Edit]:
        document, holder = self._document, message.holder
        is_version_1 = holder.name == "trans-unit"
        yield self._target_edit(message, targets, _REVIEW_STATE_1 if is_version_1 else {})
        if not is_version_1:
            yield document.set_attributes(holder, _REVIEW_STATE_2)
        elif holder.attributes.get("approved") == "yes":
            yield document.set_attributes(holder, {"approved": "no"})
        owner, attribute = ("file", "target-language") if is_version_1 else ("xliff", "trgLang")
        for element in holder.lineage():
            if element.name == owner and not element.attributes.get(attribute):
                yield document.set_attributes(element, {attribute: target_lang.replace("_", "-")})

    def _target_edit(
        self, message: _Message, targets: Mapping[Unit, str], state: dict[str, str]
    ) -> Edit:
        document, source = self._document, message.source
        content = self._content(message, targets)
        if message.target:
            return document.replace(message.target, content, state)
        name = document.qualified_name(source).removesuffix(source.name) + "target"
        copied = {
            k: v for k, v in source.attributes.items() if k.startswith(("xml:space", "xmlns"))
        }
        tag = with_attributes(f"<{name}>", copied | state)
        end = document.end(message.holder.child("seg-source") or source)
        return end, end, f"{document.indentation(source)}{tag}{content}</{name}>"

    def _content(self, message: _Message, targets: Mapping[Unit, str]) -> str:
        document = self._document
        if message.source.name == "source":
            return self._markup(message.parts[0], targets)
        segments = [document.replace(p.source, self._markup(p, targets), {}) for p in message.parts]
        return document.inner_markup(message.source, segments)

    def _markup(self, part: _Part, targets: Mapping[Unit, str]) -> str:
        if part.unit not in targets:
            return self._document.inner_markup(part.target) if part.target else ""
        markup = part.text.markup(targets[part.unit], self._document)
        try:
            list(stream_elements(BytesIO(f"<t>{markup}</t>".encode()), self._path, ["t"], ()))
        except InputError as error:
            cause = f"the translation would make {error.cause}"
            raise InputError(cause, self._path, part.unit.line) from error
        return markup


def _segment_pairs(
    segmented: Element, target: Element | None
) -> list[tuple[Element, Element | None]]:
    """Nothing if the target is not segmented as the source is."""
    sources, targets = _segments(segmented), _segments(target) if target else {}
    if target and not is_blank(target) and not (targets and targets.keys() <= sources.keys()):
        return []
    return [(source, targets.get(mid)) for mid, source in sources.items()]


def _segments(side: Element) -> dict[str | None, Element]:
    markers = (e for e in side.descendants() if e.attributes.get("mtype") == "seg")
    return {marker.attributes.get("mid"): marker for marker in markers}


def _part(holder: Element, source: Element, target: Element | None) -> _Part:
    text = InlineText(source, target)
    unit = Unit(
        text.source,
        text.target,
        source.line,
        _status(target) if target and text.target else "open",
        holder.inherited("source-language") or holder.inherited("srcLang"),
        holder.inherited("target-language") or holder.inherited("trgLang") or None,
        accepted=accepted_terms(_notes(holder)),
    )
    return _Part(source, target, text, unit)


def _notes(holder: Element) -> list[str]:
    """XLIFF 1.2 has them in the <trans-unit>, and XLIFF 2 in the <unit> round the <segment>."""
    unit = holder.parent if holder.name == "segment" and holder.parent else holder
    return [note.text for own in (unit, *unit.children("notes")) for note in own.children("note")]


def _status(target: Element) -> Status:
    state = target.inherited("state") or ""
    if state in _OPEN_STATES:
        return "open"
    is_ours = all(target.inherited(name) == value for name, value in _REVIEW_STATE_2.items())
    return "unreviewed" if is_ours or state.startswith("needs-") else "finished"
