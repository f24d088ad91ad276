"""BLEU, chrF and TER, all from sacrebleu."""

from collections.abc import Sequence

from sacrebleu.metrics import BLEU, CHRF

from termweave.metrics.ter import corpus_ter
from termweave.text.languages import base_language, uses_spaces


def default_tokenizer(language: str) -> str:
    fallback = "13a" if uses_spaces(language) else "char"
    return {"ja": "ja-mecab", "zh": "zh"}.get(base_language(language), fallback)


class Overlap:
    """The metrics that compare strings, with one tokenizer for all that count words."""

    def __init__(self, language: str, tokenize: str | None = None) -> None:
        # `force` only silences the warning about text that looks tokenised.
        self.bleu_metric = BLEU(tokenize=tokenize or default_tokenizer(language), force=True)

    def words(self, text: str) -> list[str]:
        return self.bleu_metric.tokenizer(text.rstrip()).split()

    def bleu(self, hypotheses: Sequence[str], references: Sequence[str]) -> float:
        return self.bleu_metric.corpus_score(hypotheses, [references]).score

    def signature(self) -> str:
        """BLEU's signature, which sacrebleu knows once `bleu` has seen the references."""
        return str(self.bleu_metric.get_signature())

    def chrf(self, hypotheses: Sequence[str], references: Sequence[str]) -> float:
        return CHRF().corpus_score(hypotheses, [references]).score

    def ter(self, hypotheses: Sequence[str], references: Sequence[str]) -> float:
        return corpus_ter(list(map(self.words, hypotheses)), list(map(self.words, references)))
