"""XLIFF 1.2 and 2. Only changed targets, their states and the target language are rewritten."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO

from termweave.errors import InputError
from termweave.files import StrPath
from termweave.formats.inline_tags import InlineText, has_translatable_part, is_blank
from termweave.formats.units import Unit, accepted_terms
from termweave.formats.xliff_states import APPROVED, FOR_REVIEW, is_locked, state_edits, status
from termweave.formats.xml_edits import Edit, XmlSource, with_attributes
from termweave.formats.xml_tree import Element, stream_elements
from termweave.text.languages import language_tag

_HOLDERS = frozenset({"trans-unit", "unit", "segment"})


@dataclass
class _Part:
    """A source and its target: whole elements, or the markers of one XLIFF 1.2 segment."""

    source: Element
    target: Element | None
    text: InlineText
    unit: Unit
    subs: "list[_Part]"  # the texts inside its tags, such as a link's title
    is_locked: bool = False

    @property
    def units(self) -> list[Unit]:
        own = [self.unit, *(unit for sub in self.subs for unit in sub.units)]
        return [] if self.is_locked else own


@dataclass
class _Message:
    """An XLIFF 1.2 <trans-unit> or an XLIFF 2 <segment>."""

    holder: Element
    source: Element
    target: Element | None
    parts: list[_Part]


class XliffCatalogue:
    problems: Sequence[tuple[int, str]] = ()

    def __init__(self, path: StrPath, target_lang: str | None = None) -> None:
        self._path = path
        self._document = XmlSource.read(path)
        units = stream_elements(BytesIO(self._document.data), path, ["xliff"], _HOLDERS, "utf-8")
        self._messages = [message for unit in units for message in self._unit_messages(unit)]
        self.units = [unit for own in self._messages for part in own.parts for unit in part.units]

    def render(
        self, targets: Mapping[Unit, str], target_lang: str, approved: Container[Unit] = ()
    ) -> bytes:
        changed = [m for m in self._messages if any(_is_changed(part, targets) for part in m.parts)]
        edits = {
            edit
            for message in changed
            for edit in self._edits(message, targets, target_lang, approved)
        }
        return self._document.edited(edits)

    def _unit_messages(self, unit: Element) -> Iterator[_Message]:
        in_protected_span = False
        for holder in unit.children("segment") if unit.name == "unit" else [unit]:
            if holder.inherited("translate") != "no" or has_translatable_part(holder):
                yield (message := self._read(holder, in_protected_span))
                in_protected_span = message.parts[-1].text.ends_protected

    def _read(self, holder: Element, in_protected_span: bool) -> _Message:
        source, target = holder.child("source"), holder.child("target")
        if source is None:
            raise InputError(f"<{holder.name}> has no <source>", self._path, holder.line)
        pairs = [(source, target)]
        segmented = holder.child("seg-source")
        if segmented and (segments := _segment_pairs(segmented, target)):
            source, pairs = segmented, segments
        parts = [_part(holder, *pair, in_protected_span) for pair in pairs]
        return _Message(holder, source, target, parts)

    def _edits(
        self,
        message: _Message,
        targets: Mapping[Unit, str],
        target_lang: str,
        approved: Container[Unit],
    ) -> Iterator[Edit]:
        document, holder = self._document, message.holder
        is_version_1 = holder.name == "trans-unit"
        units = (unit for part in message.parts for unit in part.units if unit in targets)
        marks = APPROVED if all(unit in approved for unit in units) else FOR_REVIEW
        yield self._target_edit(message, targets, marks.version_1 if is_version_1 else {})
        changed = (part.source for part in message.parts if _is_changed(part, targets))
        yield from state_edits(document, holder, changed, marks)
        owner, attribute = ("file", "target-language") if is_version_1 else ("xliff", "trgLang")
        for element in holder.lineage():
            if element.name == owner and not element.attributes.get(attribute):
                yield document.set_attributes(element, {attribute: language_tag(target_lang)})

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
        if not _is_changed(part, targets):
            return self._document.inner_markup(part.target) if part.target else ""
        edits = [
            self._document.replace(side, self._markup(sub, targets), {})
            for sub in part.subs
            if _is_changed(sub, targets)
            for side in filter(None, (sub.source, sub.target))
        ]
        text = targets.get(part.unit, part.unit.target or part.unit.source)
        markup = part.text.markup(text, self._document, edits)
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


def _is_changed(part: _Part, targets: Mapping[Unit, str]) -> bool:
    return any(unit in targets for unit in part.units)


def _part(
    holder: Element, source: Element, target: Element | None, in_protected_span: bool = False
) -> _Part:
    text = InlineText(source, target, in_protected_span)
    unit = Unit(
        text.source,
        text.target,
        source.line,
        status(holder, source, target) if target and text.target else "open",
        holder.inherited("source-language") or holder.inherited("srcLang"),
        holder.inherited("target-language") or holder.inherited("trgLang") or None,
        accepted=accepted_terms(_notes(holder)),
        context="\n".join(["", *_notes(holder)]).rstrip(),
    )
    translated = _subs(target) if target else {}
    subs = [_part(holder, sub, translated.get(key)) for key, sub in _subs(source).items()]
    return _Part(source, target, text, unit, subs, is_locked(holder, source))


def _subs(side: Element) -> dict[tuple[str, str | None, int], Element]:
    """Find the outermost <sub> elements, each by the tag that holds it."""
    found = {}
    for tag in (own for own in side.content if isinstance(own, Element)):
        for index, sub in enumerate(tag.children("sub")):
            found[tag.name, tag.attributes.get("id"), index] = sub
        if not tag.child("sub"):
            found |= _subs(tag)
    return found


def _notes(holder: Element) -> list[str]:
    """XLIFF 1.2 has them in the <trans-unit>, and XLIFF 2 in the <unit> round the <segment>."""
    unit = holder.parent if holder.name == "segment" and holder.parent else holder
    return [note.text for own in (unit, *unit.children("notes")) for note in own.children("note")]
