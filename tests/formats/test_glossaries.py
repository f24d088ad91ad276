from datetime import datetime

import openpyxl
import pytest

from termweave.errors import InputError
from termweave.glossary import Glossary
from termweave.terms.term import Term

SENTENCE = "Put the file in a folder."
EXPECTED = [Term(("ファイル",), "file", ()), Term(("フォルダー",), "folder", ())]


def load(tmp_path, name, text, target_lang="ja"):
    (tmp_path / name).write_bytes(text.encode())
    return Glossary.load(tmp_path / name, "en", target_lang)


@pytest.mark.parametrize(
    "text",
    [
        "file,ファイル\nfolder,フォルダー",
        "\ufeffEN;JA\r\n;\r\n file ; ファイル \r\n\r\nfolder;フォルダー\r\n",
        'Terms, as agreed\n\n"日本語","英語",\n"ファイル","file",\n"フォルダー","folder",\n',
        "Our terms,\nfile,ファイル\n,\nfolder,フォルダー",
        "sep=;\nsource;target\nfile;ファイル\nfolder;フォルダー",
        "Exported,today\nID,de,ja_JP,en-US\n1,Datei,ファイル,file\n2,Ordner,フォルダー,folder",
        'Term\tJapanese\tEnglish notes\nfile\tファイル\t"a" b\nfolder\tフォルダー\t5" disk',
        'Source (English),Target (Japanese),Note\nfile,ファイル,"a,\nb"\nfolder,フォルダー',
        "English (US),Translation\nfile (noun),ファイル（名詞）\nfolder(s),フォルタ\u3099ー",
        "en,ja\rfile,ファイル\rfolder,フォルダー\r",
        ",eng,jpn\n,file,ファイル\n,folder,フォルダー",
        "English,英語\nsource,ソース\nfile,ファイル\nfolder,フォルダー",
    ],
)
@pytest.mark.parametrize("name", ["g.csv", "用語 集.TSV"])
def test_a_table_as_people_save_it(tmp_path, name, text):
    assert load(tmp_path, name, text).terms(SENTENCE) == EXPECTED


def test_a_workbook_with_a_cover_and_two_sheets(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Put", "置く"])
    for row in (["ファイル", "file", None, "a note"], ["フォルダー", "folder"]):
        sheet = book.create_sheet()
        for cells in (["Glossary"], [], ["Japanese", "English"], row, [404, 404]):
            sheet.append(cells)
    book.save(tmp_path / "g.xlsx")
    glossary = Glossary.load(tmp_path / "g.xlsx", "en", "ja")
    assert glossary.terms(f"{SENTENCE} 404") == [*EXPECTED, Term(("404",), "404", ())]


@pytest.mark.parametrize(
    "text",
    [
        "en,ja,status\nfile,書類,Deprecated in 2.0\nfile,ファイル,\nfile,文書,ok\nGit,,DNT",
        "en,ja,Forbidden,Do not translate\nfile,ファイル|文書,書類,no\nGit,,,yes",
        "en,ja,ja,forbidden\nfile,ファイル,文書,no\nfile,書類,,x\nGit,(do not translate)",
    ],
)
def test_several_targets_forbidden_ones_and_do_not_translate(tmp_path, text):
    assert load(tmp_path, "g.csv", text).terms("A Git file") == [
        Term("Git", "Git", exact=True),
        Term(("ファイル", "文書"), "file", ("書類",)),
    ]


@pytest.mark.parametrize(
    ("root", "entry", "section", "group", "status"),
    [
        ("tbx", "conceptEntry", "langSec", "termSec", '<termNote type="usageStatus">{}</termNote>'),
        (
            "tbx",
            "conceptEntry",
            "langSec",
            "termSec",
            "<administrativeStatus>{}</administrativeStatus>",
        ),
        (
            *("martif", "termEntry", "langSet", "tig"),
            '<termNote type="administrativeStatus">{}Term-admn-sts</termNote>',
        ),
    ],
)
def test_tbx(tmp_path, root, entry, section, group, status):
    def language(code, **terms):
        groups = (
            f"<{group}><term>{t}</term>{status.format(s)}</{group}>" for s, t in terms.items()
        )
        return f'<{section} xml:lang="{code}">{"".join(groups)}</{section}>'

    english = language("en-GB", preferred="file", admitted="data\n  set")
    japanese = language("ja", deprecated="書類", admitted="文書", preferred="ファイル")
    text = f"<{root}><text><body><{entry}>{english}{japanese}</{entry}></body></text></{root}>"
    terms = load(tmp_path, "g.tbx", text).terms("A data set")
    assert terms == [Term(("ファイル", "文書"), "data set", ("書類",))]
    with pytest.raises(InputError, match="needs en and de, but has en, ja"):
        load(tmp_path, "g.tbx", text, "de")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.csv", "en,de\nfile,Datei", ":1: needs columns for en and ja, but has en, de"),
        ("g.csv", "a,b\nfile,ファイル,noun", ":2: more than two columns need a header"),
        ("g.csv", "en,ja\nyes, please,はい", ":2: the row has more cells than the header"),
        ("g.csv", 'en,ja\n"file,ファイル\nb,c', ":2: broken CSV"),
        ("g.csv", "en,ja\nfile," + "語" * 501, ":2: a term is longer than 500"),
        ("g.csv", "ファイル,file", ":1: the first column should be en"),
        ("g.csv", "".join(f"file,語{n}\n" for n in range(400)), ":301: one term has more than 300"),
        ("g.csv", "file\nfolder", ": no row has two cells"),
        ("g.csv", "en,ja\n", ": the glossary has no usable entry"),
        ("g.xlsx", "en,ja", ": not a readable xlsx workbook"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_glossary_is_refused_with_its_line(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=name + cause):
        load(tmp_path, name, text)


def test_regional_columns_need_the_region(tmp_path):
    text = "en,zh-CN,zh-TW\nfile,文件,檔案"
    assert load(tmp_path, "g.csv", text, "zh_TW").terms("file")[0].targets == ("檔案",)
    with pytest.raises(InputError, match="could be any of zh-CN, zh-TW"):
        load(tmp_path, "g.csv", text, "zh")


@pytest.mark.parametrize("header", ["Term,German", "English,Definition", "Source,Target (German)"])
def test_columns_for_something_else_are_refused_by_name(tmp_path, header):
    with pytest.raises(InputError, match=":1: needs columns for en and ja, but has"):
        load(tmp_path, "g.csv", f"{header}\nfile,Datei")


def test_a_gap_in_the_target_column_is_skipped_and_counted(tmp_path, caplog):
    gaps = "".join(f"word{i},{gap}\n" for i, gap in enumerate(["#N/A", "#REF!", "N/A", "-"]))
    glossary = load(tmp_path, "g.csv", f"en,ja\nnot applicable,N/A\n{gaps}")
    assert len(glossary) == 1 and "skipped 4 entries" in caplog.text


def test_too_many_targets_in_one_cell_are_refused(tmp_path):
    with pytest.raises(InputError, match=":2: one term has more than 300"):
        load(tmp_path, "g.csv", "en,ja\nfile," + "|".join(f"語{n}" for n in range(1000)))


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    book = openpyxl.Workbook()
    shown = {
        "007": (7, "000"),
        "50%": (0.5, "0%"),
        "1,250.50 kg": (1250.5, '#,##0.00" kg"'),
        "2027-03-09": (datetime(2027, 3, 9), "yyyy\\-mm\\-dd"),
        "Mar 9 2:05 PM": (datetime(2027, 3, 9, 14, 5), "[$-409]mmm d h:mm AM/PM;@"),
        "0.3": (0.1 + 0.2, "General"),
    }
    book.active.append(["en", "ja"])
    for value, number_format in shown.values():
        book.active.append(["file", value])
        book.active.cell(book.active.max_row, 2).number_format = number_format
    book.active.merge_cells(f"A2:A{book.active.max_row}")
    book.save(tmp_path / "g.xlsx")
    assert Glossary.load(tmp_path / "g.xlsx", "en", "ja").terms("A file")[0].targets == tuple(shown)


def test_excels_unicode_text_is_read(tmp_path):
    (tmp_path / "g.txt").write_text("en\tja\r\nfile\tファイル\r\n", encoding="utf-16")
    assert Glossary.load(tmp_path / "g.txt", "en", "ja").terms(SENTENCE) == EXPECTED[:1]
