import gzip
import zipfile

import polib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termweave.data.sources import read_sources
from termweave.errors import InputError
from termweave.formats.corpora import read_table

CLEAN = 'en\tja\nA cat\t猫\nSay "hi"\tガス\n'
PAIRS = [("A cat", "猫"), ('Say "hi"', "ガス")]


def saved(folder, content, name="corpus.tsv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(path)


def read(source, languages=("en", "ja"), split="train", aspec=False):
    return list(read_sources([source], languages, split, aspec))


def sides(*arguments, **options):
    return [pair.sides for pair in read(*arguments, **options)]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n").rstrip(),
        "My corpus\n\n" + CLEAN.replace("\nSay", "\n\t\n\nSay"),
        CLEAN.replace("en\tja", " English \tJA-jp"),
        CLEAN.replace("A cat", " A  cat ").replace("ガ", "カ\u3099"),
        CLEAN.replace("A cat", "A\u2028cat"),
        CLEAN.replace('Say "hi"', '"Say ""hi"""'),
        '"en"\t"ja"\n"A cat"\t"猫"\n"Say ""hi"""\t"ガス"\n',
        'id\tja\ten\t\n1\t猫\tA cat\t\n2\tガス\tSay "hi"\n',
    ],
)
def test_a_table_as_people_save_it(tmp_path, content):
    assert sides(saved(tmp_path, content)) == PAIRS


def test_gzip(tmp_path):
    assert sides(saved(tmp_path, gzip.compress(CLEAN.encode()), "corpus.TSV.GZ")) == PAIRS


def test_a_score_column_is_read(tmp_path):
    assert read(saved(tmp_path, "Score\ten\tja\n0.25\ta\tb\n"))[0].score == 0.25


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "no tab\n", ":4: the header has 2 cells, this line 1"),
        (CLEAN + "a\tb\tc\n", ":4: the header has 2 cells, this line 3"),
        (CLEAN.replace("\t", "|"), ":1: no header names the columns en and ja"),
        ("en\tja\ten\n", ":1: the header needs exactly one column each"),
        ("en\tja\n", "holds no sentence pair"),
        (CLEAN.encode("shift_jis"), ":2: not UTF-8"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path, content))


def test_parallel_files_keep_their_lines_in_step(tmp_path):
    files = {"ja": saved(tmp_path, "一\n\n三\n\n", "b"), "en": saved(tmp_path, "a\x0cb\n2\n3", "a")}
    assert sides(files) == [("a b", "一"), ("2", ""), ("3", "三")]


def test_unequal_parallel_files_name_both(tmp_path):
    files = {"en": saved(tmp_path, "1\n", "a.en"), "ja": saved(tmp_path, "一\n二\n", "a.ja")}
    with pytest.raises(
        InputError, match=r"a\.en:2: ends after line 1, but .*a\.ja has text on line 2"
    ):
        read(files)


def test_aspec_keeps_full_width_text_and_loses_the_category_tag(tmp_path):
    path = saved(
        tmp_path, "0.5 ||| A-1 ||| 0 ||| Ｘ　線［１］だ。［９８．１］ ||| An X ray.\n", "t.txt"
    )
    assert read(path, aspec=True) == [("An X ray.", "Ｘ　線［１］だ。", 0.5)]
    with pytest.raises(InputError, match=r":1: expected `doc .* found 5 fields"):
        read(path, split="dev", aspec=True)


def test_a_translation_memory_is_a_corpus(tmp_path):
    path = saved(tmp_path, 'msgid "A\\tcat\\n"\nmsgstr "Eine Katze\\n"\n', "de.po")
    assert sides(path, ("de", "en")) == [("Eine Katze", "A cat")]


def test_a_wheel_gives_each_finished_message_once(tmp_path):
    source = 'msgid "A cat"\nmsgstr "猫"\n\n#, fuzzy\nmsgid "Dog"\nmsgstr "猿"\n'
    plural = 'msgid "%d cat"\nmsgid_plural "%d cats"\nmsgstr[0] "%d匹"\n'
    path = str(tmp_path / "pets-1.whl")
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr("pets/ja/LC_MESSAGES/a.po", source)
        wheel.writestr("pets/ja/LC_MESSAGES/a.mo", polib.pofile(source).to_binary())
        wheel.writestr("pets/ja_JP/LC_MESSAGES/b.po", plural)
        wheel.writestr("pets/de/LC_MESSAGES/a.po", source.replace("猫", "Katze"))
    assert sides(path) == [("A cat", "猫"), ("%d cat", "%d匹")]
    assert sides(path, ("de", "en")) == [("Katze", "A cat")]
    with pytest.raises(InputError, match="no gettext catalogue for fr"):
        read(path, ("en", "fr"))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([b"\t", b"\n", b"\r", b'"', b" ||| ", b"1", b"\xff", b"\0"])))
def test_any_bytes_give_one_line_pairs_or_our_own_error(tmp_path_factory, pieces):
    folder = tmp_path_factory.getbasetemp()
    for start, aspec in ((b"en\tja\n", False), (b"", True)):
        try:
            pairs = sides(saved(folder, start + b"".join(pieces)), aspec=aspec)
        except InputError as error:
            assert error.path
        else:
            assert not set("\t\r\n") & set("".join(side for pair in pairs for side in pair))


@pytest.mark.parametrize("delimiter", ",;")
def test_a_table_saved_as_csv(tmp_path, delimiter):
    rows = 'Pairs\r\nJapanese|English\r\n"はい| と"|"Yes| ""sir"""\r\n|\r\n行|"Two\r\nlines"\r\n'
    (tmp_path / "pairs.csv").write_bytes(rows.replace("|", delimiter).encode("utf-8-sig"))
    pairs = [row[:2] for row in read_table(tmp_path / "pairs.csv", ("en", "ja"))]
    assert pairs == [(f'Yes{delimiter} "sir"', f"はい{delimiter} と"), ("Two\nlines", "行")]


@pytest.mark.parametrize(
    ("languages", "pair"),
    [(("en", "ja"), ("Open %s", "%s を開く")), (("de", "ru"), ("Datei", "Файл PDF"))],
)
def test_swapped_columns_are_refused_where_the_scripts_show_it(tmp_path, languages, pair):
    header = "\t".join(languages)
    rows = "\t".join(pair), "\t".join(reversed(pair))
    assert sides(saved(tmp_path, f"{header}\n{rows[0]}\n{rows[0]}\n{rows[1]}"), languages)
    with pytest.raises(InputError, match=r"corpus\.tsv: the two sides look swapped"):
        read(saved(tmp_path, f"{header}\n{rows[1]}\n"), languages)


def test_a_score_may_have_a_decimal_comma_or_be_empty_while_unused(tmp_path):
    path = saved(tmp_path, "en\tja\tscore\nA cat\t猫\t0,5\nA dog\t犬\t\n")
    assert [pair.score for pair in read(path)] == [0.5, float("-inf")]
    with pytest.raises(InputError, match=r"corpus\.tsv:3: the alignment score"):
        list(read_table(path, ("en", "ja"), needs_scores=True))
