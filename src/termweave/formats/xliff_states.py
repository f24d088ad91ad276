"""How far an XLIFF segment has come, in the standard's words and in those of Trados and memoQ."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from termweave.formats.units import Status
from termweave.formats.xml_edits import Edit, XmlSource
from termweave.formats.xml_tree import Element


class Marks(NamedTuple):
    """The attributes that a new translation gets."""

    version_1: dict[str, str]
    version_2: dict[str, str]
    trados: dict[str, str]
    memoq: str


# XLIFF 2 has no state for it: "translated" is the one before "reviewed".
FOR_REVIEW = Marks(
    {"state": "needs-review-translation"},
    {"state": "translated", "subState": "termweave:needs-review"},
    {"conf": "Draft", "origin": "mt"},
    "PartiallyEdited",
)
APPROVED = Marks(
    {"state": "translated"},
    {"state": "translated", "subState": "termweave:memory"},
    {"conf": "Translated", "origin": "tm"},
    "ManuallyConfirmed",
)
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
    is_ours = all(target.inherited(name) == value for name, value in FOR_REVIEW.version_2.items())
    awaits = any(own.startswith(("needs-", "Rejected")) for own in states)
    return "unreviewed" if is_ours or awaits or states & _UNREVIEWED_STATES else "finished"


def state_edits(
    document: XmlSource, holder: Element, changed: Iterable[Element], marks: Marks
) -> Iterator[Edit]:
    """Mark a holder, and those of its segments whose sources are `changed`."""
    values = {} if holder.name == "trans-unit" else dict(marks.version_2)
    if holder.attributes.get("approved") == "yes":
        values["approved"] = "no"
    if _MEMOQ_STATUS in holder.attributes:
        values[_MEMOQ_STATUS] = marks.memoq
    yield document.set_attributes(holder, values)
    for segment in _trados_segments(holder, changed):
        yield document.set_attributes(segment, marks.trados)


def _trados_segments(holder: Element, markers: Iterable[Element]) -> list[Element]:
    ids = {marker.attributes.get("mid", "").replace("_x0020_", " ") for marker in markers}
    defined = (own for group in holder.children("seg-defs") for own in group.children("seg"))
    return [own for own in defined if own.attributes.get("id") in ids]
