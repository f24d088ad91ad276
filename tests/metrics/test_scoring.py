import json
import math
import random
import subprocess
import sys

import pytest
from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.significance import PairedTest

from termweave.cli import main
from termweave.errors import InputError
from termweave.files import write_lines
from termweave.formats.term_lists import write_term_list
from termweave.metrics.bootstrap import paired_bootstrap
from termweave.metrics.consistency import holds_terms
from termweave.metrics.ribes import sentence_ribes
from termweave.metrics.sacrebleu_scorer import SacrebleuScorer, default_tokenizer
from termweave.metrics.scoring import score
from termweave.metrics.ter import corpus_ter

REFERENCES = [
    "設定ファイルを開くことができません。",
    "この画像は削除されました。",
    "名前を入力してください。",
]
HYPOTHESES = [
    "設定ファイルを開けません。",
    "この写真は削除されました。",
    "名前を入力してください。",
]
TERMS = [["設定ファイル"], ["画像", "削除"], []]


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_lines("hyp", HYPOTHESES)
    write_lines("ref", REFERENCES)
    write_term_list("dic", TERMS)


def sacrebleu(*arguments):
    command = [sys.executable, "-m", "sacrebleu", *arguments, "-b", "-w", "6"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def test_figures_are_those_of_the_sacrebleu_command(files, capsys):
    assert main(["score", "hyp", "--lang", "ja", "--ref", "ref", "--terms", "dic", "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)
    assert list(scores) == ["bleu", "bleu_masked", "chrf", "ter", "ribes", "cs", "fs", "signature"]
    assert "tok:ja-mecab" in scores["signature"]
    theirs = sacrebleu("ref", "-i", "hyp", "-l", "en-ja", "-m", "bleu", "chrf")
    assert [scores["bleu"], scores["chrf"]] == pytest.approx(theirs)
    write_lines("emptied", [HYPOTHESES[0], "", HYPOTHESES[2]])
    assert scores["cs"] == pytest.approx(2 / 3)
    assert scores["fs"] == pytest.approx(sacrebleu("ref", "-i", "emptied", "-l", "en-ja"))


def test_ter_counts_bleus_tokens_and_keeps_case():
    assert SacrebleuScorer("en").ter(["Open the file."], ["open the file ."]) == 25
    assert SacrebleuScorer("en", "none").ter(["open the file."], ["open the file ."]) == 50
    assert SacrebleuScorer("ja").ter(["写真を削除"], ["画像を削除"]) == pytest.approx(100 / 3)


def test_ter_is_sacrebleus_even_outside_its_band():
    rng = random.Random(0)
    pairs = [[rng.choices("abcde", k=rng.randint(0, 14)) for _ in range(2)] for _ in range(100)]
    words = [str(number) for number in range(30)]
    # The best alignment of these strays too far from the diagonal for sacrebleu to see it.
    pairs += [[[*words, *"x" * 28], [*"y" * 28, *words]], [[], []]]
    for hypothesis, reference in pairs:
        expected = TER().corpus_score([" ".join(hypothesis)], [[" ".join(reference)]]).score
        assert corpus_ter([hypothesis], [reference]) == expected


def test_ter_of_the_example_in_its_paper():
    hypothesis = "THIS WEEK THE SAUDIS denied information published in the new york times"
    reference = "SAUDI ARABIA denied THIS WEEK information published in the AMERICAN new york times"
    assert SacrebleuScorer("en").ter([hypothesis], [reference]) == pytest.approx(100 * 4 / 13)


@pytest.mark.parametrize(
    ("language", "tokenizer"),
    [("ja", "ja-mecab"), ("zh_CN", "zh"), ("th", "char"), ("pt_BR", "13a"), ("ko", "ko-mecab")],
)
def test_each_language_has_a_tokenizer_that_is_installed(language, tokenizer):
    assert default_tokenizer(language) == tokenizer
    assert SacrebleuScorer(language).words("a") == ["a"]


@pytest.mark.parametrize(
    ("text", "term", "language", "holds"),
    [
        ("the station", "ion", "en", True),
        ("a pdf file", "PDF File", "en", True),
        ("a pdf file", "PDF File", "en_GB", True),
        ("eine datei", "Datei", "de", False),
        ("ＰＤＦを開く", "PDF", "ja", False),
        ("abc", "a.c", "en", False),
        ("in C++ (x", "c++ (", "en", True),
    ],
)
def test_cs_takes_terms_as_plain_substrings(text, term, language, holds):
    assert holds_terms([text], [[term]], language) == [holds]


@pytest.mark.parametrize(
    ("hypothesis", "reference", "expected"),
    [
        # The examples of Isozaki et al. 2010.
        ("Bob hit John yesterday", "John hit Bob yesterday", 0.5),
        ("the book was read by the boy", "the boy read the book", 0.2 * (5 / 7) ** 0.25),
        ("a b", "a b c d", math.exp(-0.1)),
        ("Save", "Save", 1),
        ("save", "Save", 0),
        ("", "a b", 0),
        ("a b", "", 0),
    ],
)
def test_ribes(hypothesis, reference, expected):
    assert sentence_ribes(hypothesis.split(), reference.split()) == pytest.approx(expected)


def test_ribes_agrees_with_nltk_where_words_repeat():
    nltk = pytest.importorskip("nltk.translate.ribes_score")
    rng = random.Random(0)
    for _ in range(200):
        hypothesis, reference = (rng.choices("abcdefgh", k=rng.randint(10, 20)) for _ in range(2))
        # Mirrored, since nltk tries the right context first, and NTT's script the left.
        expected = nltk.sentence_ribes([reference[::-1]], hypothesis[::-1])
        assert sentence_ribes(hypothesis, reference) == pytest.approx(expected)


def test_scores_go_as_far_as_the_inputs_allow(files, capsys):
    assert main(["score", "hyp", "--lang", "ja", "--terms", "dic"]) == 0
    assert capsys.readouterr().out.split() == ["CS", "0.6667"]
    assert not {"cs", "fs"} & score(HYPOTHESES, REFERENCES, None, "ja").keys()


def test_empty_translations_score_nothing():
    scores = score([""] * 3, REFERENCES, TERMS, "ja")
    assert (scores["bleu"], scores["fs"], scores["ribes"], scores["ter"]) == (0, 0, 0, 100)


def test_blank_lines_after_the_last_reference_change_nothing(files, capsys):
    write_lines("padded", [*REFERENCES, "", " "])
    write_lines("plain", REFERENCES)
    printed = []
    for references in ("plain", "padded"):
        assert main(["score", "hyp", "--lang", "ja", "--ref", references]) == 0
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1]


def test_unequal_lists_are_refused():
    with pytest.raises(InputError, match="3 translations, but 2 references"):
        score(HYPOTHESES, REFERENCES[:2], None, "ja")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hyp"], "give --ref, --terms or both"),
        (["hyp", "--ref", "short"], "short:2: ends after line 1, but hyp has text on line 2"),
        (["hyp", "--ref", "empty"], "empty:1: is empty, but hyp has text on line 1"),
        (["hyp", "--ref", "mac"], "mac:1: has a lone CR"),
        (["hyp", "--terms", "short"], "short: has terms for 1 sentences, but there are 3"),
        (["empty", "--ref", "empty"], "empty: there are no translations"),
        (["hyp", "--ref", "absent"], "absent: No such file"),
    ],
)
def test_bad_input_is_named(files, capsys, arguments, message):
    write_lines("short", ["一"])
    write_lines("empty", [])
    write_lines("mac", ["一\r二\r三"])
    assert main(["score", "--lang", "ja", *arguments]) != 0
    assert message in capsys.readouterr().err


def test_chunks_add_up_to_sacrebleus_scores(monkeypatch):
    monkeypatch.setattr("termweave.metrics.sacrebleu_scorer.CHUNK_SENTENCES", 2)
    scores = score(HYPOTHESES, REFERENCES, None, "ja")
    assert scores["bleu"] == BLEU(trg_lang="ja").corpus_score(HYPOTHESES, [REFERENCES]).score
    assert scores["chrf"] == CHRF().corpus_score(HYPOTHESES, [REFERENCES]).score


def test_the_bootstrap_gives_sacrebleus_figures():
    rng = random.Random(0)
    *outputs, references = (
        [" ".join(rng.choices("abc", k=rng.randint(4, 12))) for _ in range(41)] for _ in range(4)
    )
    named = [(str(index), lines) for index, lines in enumerate(outputs)]
    theirs = PairedTest(named, {"BLEU": BLEU()}, [references], test_type="bs")()[1]["BLEU"][1:]
    ours = paired_bootstrap(BLEU(), outputs[0], outputs[1:], references)
    assert ours == [pytest.approx((own.ci, own.p_value), abs=1e-4) for own in theirs]


def test_the_bootstrap_tells_a_real_gain_from_chance():
    references = [f"this is sentence number {n} of the set" for n in range(60)]
    spoilt = [line.replace("number", "no") for line in references]
    baseline = spoilt[:30] + references[30:]
    equal = references[:29] + spoilt[29:]
    better, level = paired_bootstrap(BLEU(), baseline, [references, equal], references)
    assert better.p_value < 0.01 < 0.1 < level.p_value
    assert better.ci == pytest.approx(0, abs=1e-3)
    assert 2 < level.ci < 15


@pytest.mark.parametrize("language", ["de", "ja", "zh", "th"])
def test_masked_bleu_counts_a_placeholder_as_one_token(language):
    wrong, right = "{} a b c {} x y", "{} a b c {} d e"
    markup = "%(user_name)s", '<a href="/help/page">'
    found = score([wrong.format(*markup)], [right.format(*markup)], None, language)
    plain = score([wrong.format("p", "q")], [right.format("p", "q")], None, language)
    assert found["bleu_masked"] == plain["bleu"] == plain["bleu_masked"] < found["bleu"]


def test_two_systems_are_compared_as_sacrebleu_compares_them(tmp_path, capsys):
    rng = random.Random(1)
    references = [" ".join(rng.choices("abcdefghij", k=12)) for _ in range(40)]
    systems = [
        [" ".join(w if rng.random() < share else "x" for w in own.split()) for own in references]
        for share in (0.7, 0.74)
    ]
    paths = [str(tmp_path / name) for name in ("a", "b", "ref", "dic")]
    for path, lines in zip(paths, [*systems, references], strict=False):
        write_lines(path, lines)
    write_term_list(paths[3], [[own[:3]] for own in references])
    command = ["score", *paths[:2], "--lang", "en", "--ref", paths[2], "--terms", paths[3]]
    assert main([*command, "--json"]) == 0
    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    complete = [
        [line * (own[:3] in line) for line, own in zip(lines, references, strict=True)]
        for lines in systems
    ]
    for name, metric, lines in [
        ("bleu", BLEU(), systems),
        ("chrf", CHRF(), systems),
        ("fs", BLEU(), complete),
    ]:
        test = PairedTest(list(zip("ab", lines, strict=True)), {name: metric}, [references], "bs")
        theirs = list(test()[1].values())[1][1]
        assert second[f"{name}_p"] == pytest.approx(theirs.p_value) and first[f"{name}_p"] is None
    assert main(command) == 0
    assert f"p FS       -{' ' * len(paths[0])} {second['fs_p']:.4f}" in capsys.readouterr().out
