"""Memory and time limits that follow the size of the corpus, and grow on a retry."""

from pathlib import Path

from termweave.config.loading import AnyExperiment
from termweave.config.networks import TransformerConfig
from termweave.config.post_editing import PostEditingExperiment
from termweave.config.text import FastTextSettings
from termweave.data.sources import corpus_sources, source_files

GZIP_RATIO = 3
# The catalogues of one language are a small part of a wheel, which may not be here yet.
WHEEL_MEGABYTES = 0.5
GROWTH_PER_RETRY = 0.5
# Weights, gradients, two optimiser moments, the best weights so far and a checkpoint on its way.
TRAINING_BYTES_PER_PARAMETER = 32


def corpus_megabytes(experiment: AnyExperiment) -> float:
    if isinstance(experiment, PostEditingExperiment):
        return sum(map(_text_megabytes, experiment.training_files))
    return sum(map(_text_megabytes, source_files(corpus_sources(experiment.corpus, "train"))))


def training_megabytes(shape: TransformerConfig, vocabulary: int) -> float:
    """An upper estimate for either network: MSLevT has two encoders."""
    attention, feed_forward = 4 * shape.width**2, 2 * shape.width * shape.feed_forward
    encoders = 2 * shape.encoder_layers * (attention + feed_forward)
    decoder = shape.decoder_layers * (2 * attention + feed_forward)
    return (encoders + decoder + vocabulary * shape.width) * TRAINING_BYTES_PER_PARAMETER / 1e6


def fasttext_megabytes(settings: FastTextSettings) -> float:
    """The float32 table of n-grams, and its copy on the way to the file."""
    return 2 * 4 * settings.buckets * settings.dimension / 1e6


def for_attempt(amount: float, attempt: int) -> int:
    return round(amount * (1 + GROWTH_PER_RETRY * (attempt - 1)))


def _text_megabytes(path: str) -> float:
    if path.lower().endswith(".whl"):
        return WHEEL_MEGABYTES
    return Path(path).stat().st_size / 1e6 * (GZIP_RATIO if path.lower().endswith(".gz") else 1)
