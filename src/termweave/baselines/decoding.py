"""Translating subword ids with fairseq-interactive, its one command that takes constraints."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from termweave.baselines.dataset import shards
from termweave.baselines.fairseq import Fairseq, Options
from termweave.config.networks import DecodingSettings
from termweave.errors import TermweaveError
from termweave.files import StrPath, write_lines

logger = logging.getLogger(__name__)

BATCH_SENTENCES = 128
LENGTH_RATIO, LENGTH_MARGIN = 2, 20

Pieces = Sequence[int]
Constraints = Sequence[Sequence[Pieces]]

_HYPOTHESIS = re.compile(r"H-(\d+)\t\S+\t(.*)")
_TIME = re.compile(r"translation time: ([\d.]+)")


@dataclass(frozen=True)
class FairseqDecoder:
    fairseq: Fairseq
    data: StrPath
    checkpoint: StrPath
    settings: DecodingSettings

    def decode(
        self, sources: Sequence[Pieces], constraints: Constraints | None
    ) -> tuple[list[list[int]], float]:
        """The translations, and the seconds that fairseq reports for its search alone.

        Where its constrained search finds nothing, the free translation stands in, untimed.
        """
        found, seconds = self._search(sources, constraints)
        failed = [index for index in range(len(sources)) if index not in found]
        if failed and constraints is None:
            raise TermweaveError(f"fairseq gave no translation for {len(failed)} sentences")
        if failed:
            logger.warning(f"fairseq could not meet the constraints of {len(failed)} sentences")
            free, _ = self.decode([sources[index] for index in failed], None)
            found.update(zip(failed, free, strict=True))
        return [found[index] for index in range(len(sources))], seconds

    def _search(
        self, sources: Sequence[Pieces], constraints: Constraints | None
    ) -> tuple[dict[int, list[int]], float]:
        with TemporaryDirectory() as scratch:
            records = Path(scratch) / "input.tsv"
            write_lines(records, map(_record, sources, constraints or [()] * len(sources)))
            options = {"input": records, **self._options(len(sources), constraints)}
            dictionaries = shards(Path(self.data))[0]
            return _parse(list(self.fairseq.run("interactive", ".", options, dictionaries)))

    def _options(self, sentences: int, constraints: Constraints | None) -> Options:
        longest_terms = max((sum(map(len, terms)) for terms in constraints or ()), default=0)
        return {
            "path": Path(self.checkpoint).resolve(),
            "beam": self.settings.beam,
            "lenpen": self.settings.length_penalty,
            "max-len-a": LENGTH_RATIO,
            "max-len-b": LENGTH_MARGIN + longest_terms,
            "batch-size": BATCH_SENTENCES,
            # It sorts each buffer by length, so one buffer gives the least padding.
            "buffer-size": max(sentences, BATCH_SENTENCES),
            **({} if constraints is None else {"constraints": "unordered"}),
        }


def _record(source: Pieces, constraints: Sequence[Pieces]) -> str:
    return "\t".join(" ".join(map(str, pieces)) for pieces in (source, *constraints))


def _parse(lines: Sequence[str]) -> tuple[dict[int, list[int]], float]:
    times = [match[1] for match in map(_TIME.search, lines) if match]
    if not times:
        raise TermweaveError("fairseq-interactive ended without reporting its time")
    # All but fairseq's own symbols, such as <unk>, are numbers.
    found = {
        int(match[1]): [int(word) for word in match[2].split() if word.isdigit()]
        for match in map(_HYPOTHESIS.match, lines)
        if match
    }
    return found, float(times[-1])
