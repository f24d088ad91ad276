"""Against stand-ins for fairseq's programs, but for the last test."""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest

from termweave.baselines.corpus import write_data
from termweave.baselines.dataset import shards, side_files
from termweave.baselines.decoding import FairseqDecoder
from termweave.baselines.fairseq import Fairseq
from termweave.baselines.rates import best_rate, choose_rate
from termweave.baselines.training import train_baseline
from termweave.baselines.translating import Baseline, load_codec, translate_split
from termweave.config.baselines import BaselineSettings
from termweave.config.networks import (
    DecodingSettings,
    LecaSettings,
    TermSampling,
    TrainingSettings,
    TransformerConfig,
)
from termweave.config.text import SubwordSettings, TextSettings
from termweave.data.encoded import EncodedCorpus, encode_corpus
from termweave.data.segment import segment_file, train_subwords
from termweave.errors import InputError, TermweaveError
from termweave.files import read_lines, write_lines
from termweave.formats.term_lists import write_term_list
from termweave.metrics.details import read_details
from termweave.text.tokens import SEP

NOUNS = ["file", "image", "folder", "table", "report", "window"]
SENTENCES = [f"Put the {one} in the {other} of %(user)s." for one in NOUNS for other in NOUNS]

TRAIN = """
save_dir = Path(options["save-dir"])
with Path(__file__).with_name("calls").open("a") as calls:
    print(json.dumps({"data": sys.argv[1], **options}), file=calls)
(save_dir / "checkpoint_last.pt").write_text("weights")
print("Preparing to save checkpoint for epoch 3 @ 400 updates")
"""
# Copies its input and its constraints, last line first; with the weights "bad", only a token.
# It fails to meet three constraints.
INTERACTIVE = """
keep = 1 if Path(options["path"]).read_text() == "bad" else None
for number, line in reversed(list(enumerate(Path(options["input"]).read_text().splitlines()))):
    if line.count("\\t") < 3:
        print(f"H-{number}\\t-0.5\\t<unk>", *line.split()[:keep])
print("Total time: 9.000 seconds; translation time: 1.500")
"""
PRELUDE = f"""#!{sys.executable}
import json, sys
from pathlib import Path
options = dict(flag[2:].partition("=")[::2] for flag in sys.argv[2:])
"""


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    words, subwords, encoded = folder / "words", folder / "subwords", folder / "encoded"
    write_lines(folder / "text", SENTENCES)
    segment_file(folder / "text", words, "en", TextSettings())
    train_subwords([words], subwords, SubwordSettings(size=400))
    encode_corpus(words, words, subwords, encoded, "en_GB", "en")
    write_data(encoded, encoded, subwords, None, 3, folder / "plain")
    write_data(encoded, encoded, subwords, TermSampling(), 3, folder / "terms")
    (folder / "terms/.snakemake_timestamp").touch()
    write_lines(folder / "model.pt", ["weights"])
    return folder


@pytest.fixture
def fairseq(tmp_path):
    for name, body in (("train", TRAIN), ("interactive", INTERACTIVE)):
        program = tmp_path / f"fairseq-{name}"
        program.write_text(PRELUDE + body)
        program.chmod(0o755)
    return Fairseq(tmp_path)


def baseline(system, fairseq, corpus, checkpoint=None):
    codec = load_codec(corpus / "subwords", "en_GB-en", TextSettings())
    weights = checkpoint or corpus / "model.pt"
    return Baseline(
        system, FairseqDecoder(fairseq, corpus / "terms", weights, DecodingSettings()), codec
    )


def read_side(shard, side):
    data, index = side_files(shard, "train", side)
    sizes = np.fromfile(index, "<i4", len(SENTENCES), offset=26)
    sentences = np.split(np.fromfile(data, "<i4"), np.cumsum(sizes)[:-1])
    return [(tokens[:-1] - 4).tolist() for tokens in sentences]


def test_the_plain_model_reads_our_own_tokens(corpus):
    (shard,) = shards(corpus / "plain")
    encoded = EncodedCorpus(corpus / "encoded")
    assert read_side(shard, "src") == [encoded.source[i] for i in range(len(encoded))]
    assert read_side(shard, "tgt") == [encoded.target[i] for i in range(len(encoded))]


def test_each_copy_appends_other_terms_from_the_same_targets(corpus):
    plain, copies = shards(corpus / "plain")[0], shards(corpus / "terms")
    assert len({str(read_side(copy, "src")) for copy in copies}) == 3
    sources, targets = read_side(plain, "src"), read_side(plain, "tgt")
    assert read_side(copies[2], "tgt") == targets
    for given, source, target in zip(read_side(copies[2], "src"), sources, targets, strict=True):
        assert given[: len(source)] == source
        assert set(given[len(source) :]) <= {SEP, *target}


def test_training_has_lecas_shape_and_decays_to_zero_as_time_ends(fairseq, corpus, tmp_path):
    leca = LecaSettings(shape=TransformerConfig(width=64, encoder_layers=5, decoder_layers=1))
    recipe = BaselineSettings(minutes=30).recipe(leca)
    train_baseline(fairseq, corpus / "terms", recipe, 0.003, tmp_path / "out/model.pt")
    hold, decay = map(json.loads, read_lines(tmp_path / "calls"))
    assert hold["data"] == "0:1:2"
    shape = hold["encoder-layers"], hold["decoder-layers"], hold["decoder-embed-dim"]
    assert shape == ("5", "1", "64")
    assert (hold["lr"], hold["warmup-updates"], hold["stop-time-hours"]) == ("0.003", "200", "0.2")
    assert (decay["lr"], decay["warmup-updates"], decay["max-update"]) == ("0.003", "400", "1000")
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["weights"]


def test_the_length_of_lecas_training_does_not_retrain_fairseq():
    longer = LecaSettings(training=TrainingSettings(updates=9, learning_rate=1), ensemble=2)
    assert BaselineSettings().recipe(longer) == BaselineSettings().recipe(LecaSettings())


@pytest.mark.parametrize(
    ("system", "ending", "stage"),
    [
        ("fairseq", "", "fairseq"),
        ("fairseq+constraints", " 図 a", "constraints"),
        ("fairseq-terms", " 図 a", "fairseq"),
        ("fairseq-terms+constraints", " 図 a 図 a", "constraints"),
    ],
)
def test_each_system_gets_its_terms_and_keeps_the_lines(
    fairseq, corpus, tmp_path, system, ending, stage
):
    files = [tmp_path / name for name in ("src", "dic", "out", "details", "meta")]
    write_lines(files[0], ["Open {name} now", "", "one\u2028two"])
    write_term_list(files[1], [["図 a", "図 a"], [], []])
    translate_split(baseline(system, fairseq, corpus), *files)
    assert list(read_lines(files[2])) == [f"Open {{name}} now{ending}", "", "one two"]
    assert [detail.stage for detail in read_details(files[3])] == [stage, "fairseq", "fairseq"]
    assert json.loads(files[4].read_text()) == {"seconds": 1.5}


def test_a_sentence_whose_constraints_fail_keeps_its_free_translation(fairseq, corpus):
    system = baseline("fairseq+constraints", fairseq, corpus)
    assert system.translate(["One", "Two"], [["a", "b", "c"], ["a"]]) == (["One", "Two a"], 1.5)


def test_the_rate_with_the_best_dev_bleu_wins(fairseq, corpus, tmp_path):
    trials = {}
    for rate, weights in ((0.001, "bad"), (0.002, "good"), (0.004, "bad")):
        (tmp_path / f"{rate}.pt").write_text(weights)
        trials[rate] = baseline("fairseq", fairseq, corpus, tmp_path / f"{rate}.pt")
    choose_rate(trials, corpus / "text", corpus / "text", tmp_path / "rates", tmp_path / "best")
    assert best_rate(list(trials), tmp_path / "rates") == 0.002
    assert (tmp_path / "best").read_text() == "good"
    assert best_rate([0.5], tmp_path / "no trial") == 0.5


def test_a_failure_shows_fairseqs_last_words(fairseq, corpus):
    (fairseq.programs / "fairseq-interactive").write_text(f"{PRELUDE}sys.exit('out of memory')")
    with pytest.raises(TermweaveError, match="fairseq-interactive failed:\nout of memory"):
        baseline("fairseq", fairseq, corpus).translate(["Open"], [[]])


def test_a_removed_environment_is_named(tmp_path):
    write_lines(tmp_path / "path", [str(tmp_path / "gone/fairseq-train")])
    with pytest.raises(InputError, match="fairseq-train is gone; delete this file"):
        Fairseq.located_by(tmp_path / "path", 1)


@pytest.mark.skipif("TERMWEAVE_FAIRSEQ_ENV" not in os.environ, reason="needs fairseq")
def test_real_fairseq_trains_on_our_files_and_obeys_constraints(corpus, tmp_path):
    real = Fairseq(Path(os.environ["TERMWEAVE_FAIRSEQ_ENV"], "bin"))
    leca = LecaSettings(
        shape=TransformerConfig(width=32, feed_forward=64, encoder_layers=1, decoder_layers=1)
    )
    recipe = BaselineSettings(minutes=0.1, warmup=20).recipe(leca)
    train_baseline(real, corpus / "terms", recipe, 0.01, tmp_path / "model.pt")
    system = baseline("fairseq-terms+constraints", real, corpus, tmp_path / "model.pt")
    (translation,), _ = system.translate(SENTENCES[:1], [["window", "report"]])
    assert "window" in translation
    assert "report" in translation
