"""The exported graphs in 8 bits, against PyTorch in floating point."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from termweave import InputError, Translator
from termweave.records import Segment
from termweave.runtime.cache import cached_folder


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TERMWEAVE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache/models"


def test_it_translates_as_float32_does_with_every_layer_rounded(
    model_folder, toy, cache, monkeypatch
):
    monkeypatch.setattr("termweave.runtime.quantisation.SMALLEST_MATRIX", 1000)
    sources, references, terms = zip(*toy.pairs(60, "int8"), strict=True)
    rounded, exact = (
        Translator.load(model_folder, precision=p, device="cpu") for p in (None, "float32")
    )
    texts = [[own.text for own in t.translate(sources, terms)] for t in (rounded, exact)]
    assert sum(map(str.__eq__, *texts)) >= 57
    assert sum(map(str.__eq__, texts[0], references)) >= 45
    pair = exact.backend.query(Segment(sources[0]), False), references[0]
    first, second = (t.backend.score_characters([pair])[0] for t in (rounded, exact))
    assert 1e-4 < np.abs(first - second).max() < 0.5


def test_the_graph_keeps_its_cache_as_it_grows_and_sentences_leave(model_folder):
    backends = [Translator.load(model_folder, precision=p).backend for p in ("int8", "float32")]
    batch = [backends[0].query(Segment(own), False) for own in ("Open.", "Send the key.", "Find")]
    steppers, rng = [own.stepper(batch) for own in backends], np.random.default_rng(0)
    size, sentences, results = len(backends[0].codec.vocabulary), 3, []
    for step in range(30):
        tokens, parents = (
            rng.integers(size, size=(sentences, 2)),
            rng.integers(2, size=(sentences, 2)),
        )
        wanted = np.tile(np.arange(size), (sentences, 2, 1))
        results.append([own.step(tokens, parents, wanted, 3).wanted_probs for own in steppers])
        if step in (4, 20):
            sentences -= 1
            for stepper in steppers:
                stepper.select(np.arange(sentences, 0, -1))
    for rounded, exact in results:  # only now, since a step must not overwrite an earlier result
        np.testing.assert_allclose(rounded, exact, atol=0.02)


def test_short_sentences_are_batched_with_their_like(model_folder):
    lengths = [1 + index % 6 for index in range(3000)]
    batches = Translator.load(model_folder).backend.batches(lengths, 20)
    assert max(np.ptp([lengths[index] for index in own]) for own in batches) <= 1


def test_a_converted_model_starts_without_torch(model_folder):
    Translator.load(model_folder, int8=True)
    script = (
        "import sys, termweave; t = termweave.Translator.load(sys.argv[1], device='cpu'); "
        "assert t.translate(['Open it.'], [['鰯']]) and 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script, model_folder]).returncode == 0


def test_a_replaced_model_is_converted_again_even_with_its_old_date(
    model_folder, aligned_files, tmp_path, cache
):
    def score():
        backend = Translator.load(folder, int8=True).backend
        return backend.score_characters([(backend.query(Segment("Open"), False), "開")])[0].sum()

    folder = shutil.copytree(model_folder, tmp_path / "model")
    weights = folder / "leca-0.safetensors"
    before, status = score(), weights.stat()
    assert score() == before and len(list(cache.iterdir())) == 1
    shutil.copyfile(aligned_files.weights[0], weights)
    os.utime(weights, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert score() != before


def fill(folder):
    (folder / "a").write_text("whole")


def test_racing_and_damaged_entries_end_whole(cache):
    with ThreadPoolExecutor(4) as pool:
        (entry,) = set(pool.map(lambda _: cached_folder("a", [], fill), range(8)))
    (entry / "a").write_text("cut")
    assert (cached_folder("a", [], fill) / "a").read_text() == "whole"


def test_an_entry_that_is_long_unused_goes(cache):
    old = cached_folder("old", [], fill)
    os.utime(old, (0, 0))
    assert cached_folder("new", [], fill).exists() and not old.exists()


def test_it_works_without_a_cache_folder(cache):
    cache.parent.write_text("a file is in the way")
    assert (cached_folder("a", [], fill) / "a").read_text() == "whole"


def test_int8_is_for_the_cpu(model_folder):
    with pytest.raises(InputError, match="on the CPU only"):
        Translator.load(model_folder, int8=True, device="cuda")
