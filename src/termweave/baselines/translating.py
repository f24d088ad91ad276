"""Text in and text out for a fairseq model, with the subwords and slots that ours have."""

from collections.abc import Sequence
from dataclasses import dataclass

from termweave.baselines.corpus import append_terms
from termweave.baselines.decoding import FairseqDecoder
from termweave.config.baselines import fairseq_model
from termweave.config.text import TextSettings
from termweave.files import StrPath, read_lines
from termweave.formats.term_lists import read_term_list
from termweave.metrics.details import write_finished
from termweave.terms.matching import Matcher
from termweave.text.codec import Codec
from termweave.text.subwords import Vocabulary


def load_codec(subwords: StrPath, direction: str, settings: TextSettings) -> Codec:
    source_lang, target_lang = direction.split("-")
    return Codec(Vocabulary.load(subwords), source_lang, target_lang, settings)


@dataclass(frozen=True)
class Baseline:
    system: str
    decoder: FairseqDecoder
    codec: Codec

    @property
    def appends_terms(self) -> bool:
        return fairseq_model(self.system) == "terms"

    @property
    def forces_terms(self) -> bool:
        return self.system.endswith("+constraints")

    def translate(
        self, sources: Sequence[str], terms: Sequence[Sequence[str]]
    ) -> tuple[list[str], float]:
        """The translations and the seconds they took. An empty source stays empty."""
        if not (self.appends_terms or self.forces_terms):
            terms = [[]] * len(sources)
        wanted = [index for index, source in enumerate(sources) if source.strip()]
        encoded = [self.codec.encode_source(sources[i].strip()) for i in wanted]
        # fairseq would produce a repeated term twice.
        lists = [list(map(self.codec.encode_target, dict.fromkeys(terms[i]))) for i in wanted]
        inputs = [
            append_terms(tokens, required if self.appends_terms else [])
            for (tokens, _), required in zip(encoded, lists, strict=True)
        ]
        outputs, seconds = self.decoder.decode(inputs, lists if self.forces_terms else None)
        translations = [""] * len(sources)
        for index, tokens, (_, slots) in zip(wanted, outputs, encoded, strict=True):
            # Nothing stops fairseq from spelling a line break in bytes.
            translations[index] = " ".join(self.codec.decode(tokens, slots).splitlines())
        return translations, seconds


def translate_split(
    baseline: Baseline,
    source: StrPath,
    term_list: StrPath,
    translation: StrPath,
    details: StrPath,
    meta: StrPath,
) -> None:
    """Write the three files that our own systems write."""
    sources = list(read_lines(source))
    terms = read_term_list(term_list, expected=len(sources))
    lines, seconds = baseline.translate(sources, terms)
    stages = ["constraints" if baseline.forces_terms and own else "fairseq" for own in terms]
    matcher = Matcher(baseline.codec.target.language, baseline.decoder.settings.match)
    write_finished(lines, terms, stages, matcher, seconds, (translation, details, meta))
