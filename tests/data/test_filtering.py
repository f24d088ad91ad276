import random

import pytest

from termweave.config.corpus import FilterSettings, HoldOut
from termweave.data.filtering import filter_corpus
from termweave.data.holdout import fitted, hold_out
from termweave.data.pairs import Pair, write_pairs
from termweave.errors import InputError
from termweave.files import read_lines, write_lines

LANGUAGES = ("en", "ja")


def filtered(folder, pairs, held_out=(), **settings):
    write_pairs(folder / "raw", pairs)
    write_lines(folder / "dev", held_out)
    outputs = [folder / "en", folder / "ja"]
    limits = FilterSettings(**settings)
    filter_corpus(folder / "raw", [folder / "dev"], LANGUAGES, limits, outputs, folder / "report")
    return list(zip(*map(read_lines, outputs), strict=True)), list(read_lines(folder / "report"))


def held_out(folder, pairs, split, size=5):
    write_pairs(folder / "raw", pairs)
    return hold_out(folder / "raw", split, LANGUAGES, HoldOut(pairs=size), FilterSettings())


def test_each_filter_drops_its_kind_and_says_so(tmp_path):
    pairs = [
        Pair("one two three", "一 二 三 四"),
        Pair("", "空"),
        Pair("one two three four", "長"),
        Pair("long", "長" * 31),
        Pair("In Dev", "別"),
        Pair("other", "開発"),
        Pair("one two three", "一 二 三 四"),
        Pair("one two three", "別訳"),
    ]
    kept, report = filtered(tmp_path, pairs, ["in dev", "開発"], max_words=3, max_characters=30)
    assert kept == [pairs[0].sides, pairs[-1].sides]
    assert report[1:] == [
        "alignment score\t0\t8",
        "empty\t1\t7",
        "overlong\t2\t5",
        "in dev or test\t2\t3",
        "duplicate\t1\t2",
    ]


def test_the_best_aligned_stay_in_order_and_the_earlier_wins_a_tie(tmp_path):
    pairs = [Pair(str(n), "訳", score) for n, score in enumerate([0.5, 0.1, 0.5, 0.9])]
    assert filtered(tmp_path, pairs, best=2)[0] == [("0", "訳"), ("3", "訳")]


def test_dropping_everything_is_an_error_and_writes_nothing(tmp_path):
    with pytest.raises(InputError, match=r"no pair to train on \(empty: 1\)"):
        filtered(tmp_path, [Pair("a", "")])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["dev", "raw"]


def test_dev_and_test_are_distinct_sentences_whatever_the_order(tmp_path):
    pairs = [Pair(f"this is sentence number {n}", f"文{n // 2}") for n in range(30)]
    pairs += [Pair(f"short {n}", f"短{n}") for n in range(30)]
    dev, test = held_out(tmp_path, pairs, "dev"), held_out(tmp_path, pairs, "test")
    assert len(dev) == len(test) == 5
    assert len({pair.second for pair in dev + test}) == 10
    assert all(pair.first.startswith("this") for pair in dev + test)
    assert held_out(tmp_path, random.Random(1).sample(pairs * 2, 120), "dev") == dev


def test_too_small_a_corpus_names_the_setting(tmp_path):
    with pytest.raises(InputError, match=r"gives 1; lower corpus\.hold_out\.pairs"):
        held_out(tmp_path, [Pair("a b c d e", "文")], "dev")


@pytest.mark.parametrize(
    ("pairs", "words", "held_out"), [(900, 8, 45), (1941, 2, 97), (12_000, 8, 500)]
)
def test_an_unset_hold_out_fits_the_corpus(tmp_path, pairs, words, held_out):
    rows = (Pair(f"w{n} " * words, f"v{n} " * words, 0.0) for n in range(pairs))
    write_pairs(tmp_path / "corpus", rows)
    size = fitted(tmp_path / "corpus", ["de", "en"], HoldOut(), FilterSettings())
    assert (
        len(hold_out(tmp_path / "corpus", "dev", ["de", "en"], size, FilterSettings())) == held_out
    )
