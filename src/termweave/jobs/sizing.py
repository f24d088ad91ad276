"""Memory and time limits that follow the size of the corpus, and grow on a retry."""

from termweave.config.loading import AnyExperiment
from termweave.config.networks import TransformerConfig
from termweave.config.post_editing import PostEditingExperiment
from termweave.config.text import FastTextSettings
from termweave.data.sources import corpus_sources, text_megabytes

GROWTH_PER_RETRY = 0.5
# Weights, gradients, two optimiser moments, the best weights so far and a checkpoint on its way.
TRAINING_BYTES_PER_PARAMETER = 32
JOBS_PER_GPU = 4
LARGE_NETWORK = 100_000_000  # parameters


def corpus_megabytes(experiment: AnyExperiment) -> float:
    if isinstance(experiment, PostEditingExperiment):
        return text_megabytes(experiment.training_files)
    return text_megabytes(corpus_sources(experiment.corpus, "train"))


def training_megabytes(shape: TransformerConfig, vocabulary: int) -> float:
    """An upper estimate for either network: MSLevT has two encoders."""
    return shape.parameters(vocabulary, encoders=2) * TRAINING_BYTES_PER_PARAMETER / 1e6


def jobs_per_gpu(shape: TransformerConfig, vocabulary: int) -> int:
    """How many jobs that translate with such a network may share a card."""
    return JOBS_PER_GPU if shape.parameters(vocabulary) < LARGE_NETWORK else 1


def fasttext_megabytes(settings: FastTextSettings) -> float:
    """The float32 table of n-grams, and its copy on the way to the file."""
    return 2 * 4 * settings.buckets * settings.dimension / 1e6


def for_attempt(amount: float, attempt: int) -> int:
    return round(amount * (1 + GROWTH_PER_RETRY * (attempt - 1)))
