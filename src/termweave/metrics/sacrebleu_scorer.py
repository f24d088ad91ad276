"""BLEU, chrF and TER, all from sacrebleu."""

from collections.abc import Iterator, Sequence

from sacrebleu.metrics import BLEU, CHRF

from termweave.metrics.ter import corpus_ter
from termweave.text.languages import base_language, uses_spaces

CHUNK_SENTENCES = 1000


def default_tokenizer(language: str) -> str:
    fallback = "13a" if uses_spaces(language) else "char"
    return {"ja": "ja-mecab", "ko": "ko-mecab", "zh": "zh"}.get(base_language(language), fallback)


class SacrebleuScorer:
    """The metrics that compare strings, with one tokenizer for all that count words."""

    def __init__(self, language: str, tokenize: str | None = None) -> None:
        # `force` only silences the warning about text that looks tokenised.
        self.bleu_metric = BLEU(tokenize=tokenize or default_tokenizer(language), force=True)

    def words(self, text: str) -> list[str]:
        return self.bleu_metric.tokenizer(text.rstrip()).split()

    def bleu(self, hypotheses: Sequence[str], references: Sequence[str]) -> float:
        return _corpus_score(self.bleu_metric, hypotheses, references)

    def signature(self) -> str:
        """BLEU's signature, which sacrebleu knows once `bleu` has seen the references."""
        return str(self.bleu_metric.get_signature())

    def chrf(self, hypotheses: Sequence[str], references: Sequence[str]) -> float:
        return _corpus_score(CHRF(), hypotheses, references)

    def ter(self, hypotheses: Sequence[str], references: Sequence[str]) -> float:
        return corpus_ter(list(map(self.words, hypotheses)), list(map(self.words, references)))


def sentence_counts(
    metric: BLEU | CHRF, hypotheses: Sequence[str], references: Sequence[str]
) -> Iterator[list[int]]:
    """In chunks, since sacrebleu holds the n-grams of all the references that it is given."""
    for first in range(0, len(references), CHUNK_SENTENCES):
        part = slice(first, first + CHUNK_SENTENCES)
        yield from metric._extract_corpus_statistics(hypotheses[part], [references[part]])


def _corpus_score(
    metric: BLEU | CHRF, hypotheses: Sequence[str], references: Sequence[str]
) -> float:
    counts = list(sentence_counts(metric, hypotheses, references))
    return metric._aggregate_and_compute(counts).score
