"""How far an XLIFF segment has come, in the standard's words and in those of Trados and memoQ."""

from collections.abc import Iterable, Iterator

from termweave.formats.units import Status
from termweave.formats.xml_edits import Edit, XmlSource
from termweave.formats.xml_tree import Element

REVIEW_STATE_1 = {"state": "needs-review-translation"}
# XLIFF 2 has no such state: "translated" is the one before "reviewed".
_REVIEW_STATE_2 = {"state": "translated", "subState": "termweave:needs-review"}
_OPEN_STATES = frozenset({"new", "needs-translation", "initial", "NotStarted"})
_UNREVIEWED_STATES = frozenset({"Draft", "PartiallyEdited", "PreTranslated", "MachineTranslated"})
_MEMOQ_STATUS = "mq:status"


def is_locked(holder: Element, segment: Element) -> bool:
    marked = [holder, *_trados_segments(holder, [segment])]
    locks = (v for own in marked for k, v in own.attributes.items() if k.split(":")[-1] == "locked")
    return any(value.lower() in ("locked", "true", "yes", "1") for value in locks)


def status(holder: Element, source: Element, target: Element) -> Status:
    trados = [own.attributes.get("conf", "new") for own in _trados_segments(holder, [source])]
    if trados == ["new"] and source.text != target.text:  # else it is a copy of the source
        return "unreviewed"
    states = {target.inherited("state") or "", holder.attributes.get(_MEMOQ_STATUS, ""), *trados}
    if states & _OPEN_STATES:
        return "open"
    is_ours = all(target.inherited(name) == value for name, value in _REVIEW_STATE_2.items())
    awaits = any(own.startswith(("needs-", "Rejected")) for own in states)
    return "unreviewed" if is_ours or awaits or states & _UNREVIEWED_STATES else "finished"


def review_edits(
    document: XmlSource, holder: Element, changed: Iterable[Element]
) -> Iterator[Edit]:
    """Mark a holder, and those of its segments whose sources are `changed`, as needing review."""
    values = {} if holder.name == "trans-unit" else dict(_REVIEW_STATE_2)
    if holder.attributes.get("approved") == "yes":
        values["approved"] = "no"
    if _MEMOQ_STATUS in holder.attributes:
        values[_MEMOQ_STATUS] = "PartiallyEdited"
    yield document.set_attributes(holder, values)
    for segment in _trados_segments(holder, changed):
        yield document.set_attributes(segment, {"conf": "Draft", "origin": "mt"})


def _trados_segments(holder: Element, markers: Iterable[Element]) -> list[Element]:
    ids = {marker.attributes.get("mid", "").replace("_x0020_", " ") for marker in markers}
    defined = (own for group in holder.children("seg-defs") for own in group.children("seg"))
    return [own for own in defined if own.attributes.get("id") in ids]
