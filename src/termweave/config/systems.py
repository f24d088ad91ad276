"""Names of the systems that an experiment scores: a base, then a `_suffix` for each variation."""

import re
from dataclasses import dataclass, replace
from typing import Self, get_args

from termweave.config.networks import Regime

PRETRAINED_BASES = ("pretrained", "pretrained+search", "adapted", "adapted+search")
CHAT_BASES = ("chat", "chat+search")
BASES = (
    "leca",
    "mslevt",
    "leca+mslevt",
    "leca+search",
    "leca+paste",
    *PRETRAINED_BASES,
    *CHAT_BASES,
)


@dataclass(frozen=True)
class System:
    """A variation left as None follows the config."""

    base: str
    ensemble: bool = False
    regime: str | None = None
    ordering: str | None = None
    beam: int | None = None

    @property
    def uses_mslevt(self) -> bool:
        return "mslevt" in self.base

    @classmethod
    def parse(cls, name: str) -> Self:
        base, *suffixes = name.split("_")
        if base not in BASES:
            raise ValueError(f"{name}: a system starts with one of {', '.join(BASES)}")
        system = cls(base)
        for suffix in suffixes:
            system = system._varied(suffix)
        return system

    def _varied(self, suffix: str) -> Self:
        if suffix == "ensemble" and self.base not in PRETRAINED_BASES + CHAT_BASES:
            return replace(self, ensemble=True)
        if beam := re.fullmatch(r"beam([1-9][0-9]*)", suffix):
            return replace(self, beam=int(beam[1]))
        if self.uses_mslevt and suffix in get_args(Regime):
            return replace(self, regime=suffix)
        if self.uses_mslevt and suffix in ("greedy", "pinned"):
            return replace(self, ordering=suffix)
        raise ValueError(
            f"{self.base} has no variant _{suffix}; there are _ensemble and _beam<N>, "
            f"and for MSLevT _greedy, _pinned and _{', _'.join(get_args(Regime))}"
        )
