"""A toy language pair, and small models that really learn it."""

import os
from dataclasses import dataclass
from pathlib import Path
from random import Random

import pytest

from termweave.config.networks import (
    DecodingSettings,
    LecaSettings,
    MslevtSettings,
    MslevtTraining,
    TrainingSettings,
    TransformerConfig,
)
from termweave.config.text import FastTextSettings, SubwordSettings, TextSettings
from termweave.data.alignment import align_corpus
from termweave.data.encoded import encode_corpus
from termweave.data.segment import segment_file, train_subwords, train_vectors
from termweave.files import write_lines
from termweave.model_folder import (
    MSLEVT,
    MSLEVT_BIASES,
    SUBWORDS,
    VECTORS,
    LecaManifest,
    ModelFiles,
)

NOUNS = {
    "file": ("ファイル", "書類"),
    "user": ("ユーザー", "利用者"),
    "folder": ("フォルダ", "保管庫"),
    "ticket": ("チケット", "切符"),
    "account": ("アカウント", "口座"),
    "window": ("ウィンドウ", "画面"),
    "list": ("リスト", "一覧"),
    "key": ("キー", "合鍵"),
}
VERBS = {"Open": "開きます", "Close": "閉じます", "Find": "探します", "Send": "送ります"}
KANA = "カキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモラリルレロ"
SHAPE = TransformerConfig(width=48, heads=2, feed_forward=96, encoder_layers=1, decoder_layers=2)


class Toy:
    """Each noun has two translations, and `someone` is a random name: only terms can tell."""

    nouns, shape = NOUNS, SHAPE

    @staticmethod
    def pair(rng):
        """A source, its translation, and the two phrases in that which may serve as terms."""
        verb, (noun, owner) = rng.choice(list(VERBS)), rng.sample(list(NOUNS), 2)
        thing, kind = rng.choice(NOUNS[noun]), rng.random()
        if kind < 0.4:
            owner, whose = "someone", "".join(rng.sample(KANA, 4))
        elif kind < 0.55:
            owner = whose = rng.choice(["%s", "{name}"])
        else:
            owner, whose = f"the {owner}", rng.choice(NOUNS[owner])
        return (
            f"{verb} the {noun} of {owner}.",
            f"{whose}の{thing}を{VERBS[verb]}。",
            [whose, thing],
        )

    @classmethod
    def pairs(cls, count, seed):
        rng = Random(seed)
        return [cls.pair(rng) for _ in range(count)]


@dataclass(frozen=True)
class ToyData:
    folder: Path

    @property
    def subwords(self):
        return self.folder / "subwords.model"

    def encoded(self, split):
        return self.folder / f"en-ja.{split}"

    def words(self, split):
        return tuple(self.folder / f"{split}.{language}.words" for language in ("en", "ja"))

    def aligned(self, split):
        return self.folder / f"aligned.{split}"

    def vectors(self, language):
        return self.folder / f"vectors.{language}"


def pytest_configure(config):
    os.environ["TERMWEAVE_CACHE"] = str(config.rootpath / ".pytest_cache/termweave")
    # Before torch is imported. Models this small only lose time to more threads.
    os.environ["OMP_NUM_THREADS"] = "1"


@pytest.fixture(scope="session")
def toy():
    return Toy


@pytest.fixture(scope="session")
def toy_data(tmp_path_factory):
    data = ToyData(tmp_path_factory.mktemp("toy"))
    words = {}
    for split, count in (("train", 2000), ("dev", 40)):
        for side, language in enumerate(("en", "ja")):
            text = data.folder / f"{split}.{language}"
            write_lines(text, (pair[side] for pair in Toy.pairs(count, split)))
            words[split, language] = data.folder / f"{split}.{language}.words"
            segment_file(text, words[split, language], language, TextSettings())
    train_subwords(
        [words["train", "en"], words["train", "ja"]], data.subwords, SubwordSettings(size=480)
    )
    for split in ("train", "dev"):
        sides = words[split, "en"], words[split, "ja"]
        encode_corpus(*sides, data.subwords, data.encoded(split), "en", "ja")
    splits = "train", "dev"
    align_corpus(list(map(data.words, splits)), list(map(data.aligned, splits)))
    for language in ("en", "ja"):
        settings = FastTextSettings(dimension=16, epochs=3, buckets=500)
        train_vectors(words["train", language], data.vectors(language), settings)
    return data


def trained_leca(data, name, updates, alignments=()):
    from termweave.stages.leca import train_leca

    training = TrainingSettings(updates=updates, batch_tokens=600, warmup=20, learning_rate=0.01)
    leca, corpora = (
        data.folder / f"{name}.safetensors",
        (data.encoded("train"), data.encoded("dev")),
    )
    settings = LecaSettings(shape=SHAPE, training=training)
    train_leca(*corpora, data.subwords, settings, 0, leca, data.folder / name, alignments)
    manifest = LecaManifest(source_lang="en", target_lang="ja")
    return ModelFiles(manifest, [leca], {SUBWORDS: data.subwords})


@pytest.fixture(scope="session")
def leca_files(toy_data):
    return trained_leca(toy_data, "leca", 200)


@pytest.fixture(scope="session")
def aligned_files(toy_data):
    """LeCA that was also taught terms in the place of their source sides."""
    return trained_leca(toy_data, "aligned", 400, list(map(toy_data.aligned, ("train", "dev"))))


@pytest.fixture(scope="session")
def distilled(toy_data, leca_files):
    from termweave.stages.distil import distil

    folders = [toy_data.folder / f"distilled.{split}" for split in ("train", "dev")]
    for split, folder in zip(("train", "dev"), folders, strict=True):
        tools = leca_files.weights[0], toy_data.subwords, toy_data.vectors("ja")
        distil(toy_data.encoded(split), *tools, LecaSettings().terms, 1, 0, 1, folder)
    return folders


@pytest.fixture(scope="session")
def model_files(toy_data, leca_files, distilled):
    from termweave.stages.mslevt import train_mslevt

    training = MslevtTraining(updates=150, batch_tokens=400, warmup=20, learning_rate=0.01)
    mslevt, tuning = toy_data.folder / "mslevt.safetensors", toy_data.folder / "tuning.json"
    inputs = *distilled, leca_files.weights[0], toy_data.subwords
    train_mslevt(
        *inputs, MslevtSettings(training=training), "dist+org", mslevt, toy_data.folder / "mslevt"
    )
    tuning.write_text("{}")
    others = {VECTORS: toy_data.vectors("ja"), MSLEVT: mslevt, MSLEVT_BIASES: tuning}
    manifest = leca_files.manifest.model_copy(update={"has_mslevt": True})
    return ModelFiles(manifest, leca_files.weights, leca_files.others | others)


@pytest.fixture(scope="session")
def model_folder(model_files, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported") / "model"
    model_files.export(folder)
    return folder


@pytest.fixture(scope="session")
def untrained(toy_data, tmp_path_factory):
    """Makes a model of networks with random weights."""
    import torch

    from termweave.config.networks import ModelConfig
    from termweave.models.leca import Leca
    from termweave.models.mslevt import Mslevt
    from termweave.text.subwords import Vocabulary

    def make(target="ja", repair="search", edits_draft=True, width="keep", **decoding):
        folder, size = tmp_path_factory.mktemp("untrained"), len(Vocabulary.load(toy_data.subwords))
        shape = TransformerConfig(
            width=16, heads=2, feed_forward=16, encoder_layers=1, decoder_layers=1
        )
        config = ModelConfig(shape=shape, vocabulary_size=size, segments=3, edits_draft=edits_draft)
        torch.manual_seed(0)
        Leca(config).save(folder / "leca")
        Mslevt(config).save(folder / "mslevt")
        manifest = LecaManifest(
            source_lang="en" if target == "ja" else "ja",
            target_lang=target,
            repair=repair,
            text=TextSettings(width=width),
            decoding=DecodingSettings(**{"beam": 2, "rounds": 3, **decoding}),
        )
        others = {SUBWORDS: toy_data.subwords, VECTORS: toy_data.vectors(target)}
        return ModelFiles(manifest, [folder / "leca"], others | {MSLEVT: folder / "mslevt"})

    return make
