"""Distillation: LeCA translates the training set, to make MSLevT's drafts and targets.

A draft that equals its target would teach only copying, and at run time every draft lacks a term.
So the distilled target is LeCA's output given sampled terms, and the draft is its output with some
of them withheld and avoided: on text that it was trained on, LeCA would write them anyway.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from termweave.backends.base import ScoringBackend
from termweave.config.networks import DecodingSettings, TermSampling
from termweave.config.text import TextSettings
from termweave.data.columns import write_columns
from termweave.data.encoded import EncodedCorpus
from termweave.decoding.scoring import GREEDY
from termweave.files import StrPath, atomic_path
from termweave.model_folder import SUBWORDS, LecaManifest, ModelFiles
from termweave.progress import Progress
from termweave.records import Segment, Translation
from termweave.repairs.mslevt import StartMaker
from termweave.terms.sampling import TermSampler
from termweave.terms.term import Term
from termweave.terms.vectors import WordVectors
from termweave.text.leca_inputs import with_terms
from termweave.text.slots import sample_slots
from termweave.text.subwords import Vocabulary
from termweave.text.tokens import is_slot
from termweave.translator import Translator

# `distilled` is empty where LeCA missed a term. `start` and `locks` are the draft with the
# missing terms put in; `terms` are in the form that LeCA reads.
COLUMNS = ("source", "reference", "distilled", "draft", "terms", "start", "locks")
CHUNK_SENTENCES = 8192
ALSO_WITHHELD = 0.15  # one term always is


class Distiller:
    def __init__(
        self, corpus: EncodedCorpus, model: ModelFiles, vectors: WordVectors, sampling: TermSampling
    ) -> None:
        self._corpus, self._translator = corpus, Translator.load(model)
        backend = self._translator.backend
        assert isinstance(backend, ScoringBackend)
        self._codec, self._starts = backend.codec, StartMaker(backend, vectors, "pinned")
        always = sampling.model_copy(update={"without_terms": 0.0})
        vocabulary = Vocabulary.load(model.others[SUBWORDS])
        self._sampler = TermSampler(always, vocabulary, corpus.target_lang, corpus.target.values)

    def rows(self, indices: Sequence[int]) -> Iterator[Sequence[list[int]]]:
        with Progress("distilling", len(indices), "sentences") as progress:
            for first in range(0, len(indices), CHUNK_SENTENCES):
                chunk = indices[first : first + CHUNK_SENTENCES]
                yield from self._distil(chunk)
                progress.advance(len(chunk))

    def _distil(self, indices: Sequence[int]) -> Iterator[Sequence[list[int]]]:
        codec, translate = self._codec, self._translator.translate
        sources = [codec.decode(self._corpus.source[index], sample_slots()) for index in indices]
        terms, reduced = zip(*map(self._draw_terms, indices), strict=True)
        targets, drafts = (translate(sources, own, return_errors=True) for own in (terms, reduced))
        segments = list(map(Segment, sources, terms, map(_text, drafts)))
        starts = self._starts.make(segments, self._translator.pipeline().checker, True)
        for index, segment, target, start in zip(indices, segments, targets, starts, strict=True):
            is_whole = _text(target) and all(term.span for term in target.terms)
            source, slots = codec.encode_source(segment.source)
            yield (
                source,
                self._corpus.target[index],
                codec.encode_target(target.text, slots) if is_whole else [],
                start.draft,
                with_terms([], [codec.encode_target(term.text) for term in segment.terms]),
                *start.canvas,
            )

    def _draw_terms(self, index: int) -> tuple[tuple[Term, ...], list[Term]]:
        """Draw a sentence's terms. Return them all, and again with some of them forbidden."""
        rng = Random(index)
        drawn = self._sampler.draw(self._corpus.target[index], self._corpus.words[index], rng)
        terms = tuple(Term(self._codec.decode(term)) for term in drawn if self._is_text(term))
        withheld = [*terms[:1], *(term for term in terms[1:] if rng.random() < ALSO_WITHHELD)]
        return terms, [Term((), forbidden=t.text) if t in withheld else t for t in terms]

    def _is_text(self, term: list[int]) -> bool:
        text = self._codec.decode(term)
        return not any(map(is_slot, term)) and 0 < len(text) <= 100 and len(text.splitlines()) == 1


def _text(result: Translation | Exception) -> str:
    return result.text if isinstance(result, Translation) else ""


def distil(
    corpus_dir: StrPath,
    leca: StrPath,
    subwords: StrPath,
    vectors: StrPath,
    sampling: TermSampling,
    beam: int,
    shard: int,
    shards: int,
    output_dir: StrPath,
    sentences: int | None = None,
    text: TextSettings = TextSettings(),
) -> None:
    """Distil one of `shards` consecutive stretches of a corpus, or of `sentences` from it."""
    corpus = EncodedCorpus(corpus_dir)
    scoring = {"length_penalty": 0, "repeat_cost": GREEDY.repeat_cost} if beam == 1 else {}
    decoding = {"beam": beam, "match": "substring", "length_reward": 0, "repeat_cost": 0} | scoring
    manifest = LecaManifest(
        source_lang=corpus.source_lang,
        target_lang=corpus.target_lang,
        repair="none",
        text=text,
        decoding=DecodingSettings.model_validate(decoding),
    )
    model = ModelFiles(manifest, [Path(leca)], {SUBWORDS: Path(subwords)})
    distiller = Distiller(corpus, model, WordVectors.load(vectors), sampling)
    count = min(sentences or len(corpus), len(corpus))
    numbers = range(count * shard // shards, count * (shard + 1) // shards)
    indices = [number * len(corpus) // count for number in numbers]
    with atomic_path(output_dir) as partial:
        write_columns(partial, COLUMNS, distiller.rows(indices))
