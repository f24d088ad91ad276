"""Masking: a record as plain prose with simple placeholders, and the way back.

Models and repairs know one kind of placeholder. So each format directive and each literal is
replaced by a marker of that kind, an access key is taken out, and capitals are lowered.
"""

from collections.abc import Collection

from termweave.masking.base import Mask
from termweave.masking.drafts import DraftMask
from termweave.masking.sources import SourceMask
from termweave.records import Record
from termweave.terms.violations import Checker


def mask(record: Record, checker: Checker, lost: Collection[str] | None = None) -> Mask:
    """With `lost`, which lists names that a first translation garbled, numbers are masked too."""
    if not checker.checks_placeholders:
        return Mask(record)
    return DraftMask(record, checker) if record.has_draft else SourceMask(record, checker, lost)
