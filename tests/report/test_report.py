import json
import shutil
import subprocess
from html.parser import HTMLParser
from itertools import combinations

import pytest

from termweave.files import write_lines
from termweave.formats.term_lists import write_term_list
from termweave.metrics.amfm import fit_amfm
from termweave.metrics.details import Detail
from termweave.metrics.row import RowFiles, write_row
from termweave.metrics.table import gather_scores, read_scores
from termweave.report.axes import linear_ticks, log_ticks
from termweave.report.charts import LINE_HEIGHT, curve_chart, speed_chart
from termweave.report.page import write_report
from termweave.report.sentences import CHANGED, TERM, Marker
from termweave.report.summary import summarise

MARKUP = "</script><script>document.title='run'</script><!--<b>"
SOURCES = ["Delete this image.", f"Show {MARKUP} \x1b[2J {{{{ 7 * 7 }}}}"]
REFERENCES = ["この画像を削除します。", f"{MARKUP}を表示します。"]
TERMS = [["画像"], ["<b>"]]
DRAFTS = ["この写真を削除します。", REFERENCES[1]]
SYSTEMS = {"leca": (DRAFTS, ["leca", "leca"]), "leca+search": (REFERENCES, ["search", "leca"])}


def score_system(folder, system):
    lines, stages = SYSTEMS[system]
    records = (
        {"translation": line, "draft": draft, "stage": stage, "terms": [{"term": terms[0]}]}
        for line, draft, stage, terms in zip(lines, DRAFTS, stages, TERMS, strict=True)
    )
    files = RowFiles(
        translation=folder / f"{system}.txt",
        details=folder / f"details/{system}.test.jsonl",
        meta=folder / "meta.json",
        reference=folder / "test.ref",
        terms=folder / "test.dic",
        baseline=folder / "leca.txt",
        amfm=folder / "amfm.npz",
    )
    write_lines(files.translation, lines)
    write_lines(files.details, map(json.dumps, records))
    row = folder / f"{system}.json"
    write_row(files, {"direction": "en-ja", "system": system, "split": "test"}, "ja", None, row)
    return row


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    root = tmp_path_factory.mktemp("results") / "R&D"
    folder = root / "en-ja"
    write_lines(folder / "test.src", SOURCES)
    write_lines(folder / "test.ref", REFERENCES)
    write_term_list(folder / "test.dic", TERMS)
    write_lines(folder / "meta.json", ['{"seconds": 0.01}'])
    fit_amfm(folder / "test.ref", "ja", folder / "amfm.npz")
    gather_scores([score_system(folder, system) for system in SYSTEMS], root / "scores.tsv")
    write_lines(root / "filters.tsv", ["filter\tdropped\tremaining", "<i>overlong\t1234\t9"])
    write_lines(root / "curve.tsv", ["update\tseconds\ttrain_loss\tdev_loss", "10\t60\t3.5\t4.25"])
    curves = {"en-ja leca-0": root / "curve.tsv", "lost": root / "absent.tsv"}
    write_report(root, root / "filters.tsv", curves, root / "report.html")
    return root


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.texts.append(data.strip())


def test_the_table_has_the_fixed_columns_first_and_a_row_a_system(results):
    header = (results / "scores.tsv").read_text().split("\n")[0].replace("\t", " ")
    assert header.startswith("direction system split bleu chrf ter cs fs ribes amfm rho sec_per_s")
    free, repaired = read_scores(results / "scores.tsv")
    assert (free["cs"], free["repaired"], free["bleu_p"], free["rho"]) == (0.5, 0, None, None)
    assert free["fs"] < free["bleu"] < 100
    assert (repaired["fs"], repaired["amfm"], repaired["repaired"]) == (100, 1, 1)
    assert 0 < repaired["bleu_p"] <= 1
    assert repaired["sec_per_sentence"] == 0.005


def test_the_page_shows_scores_curves_and_filters(results):
    page = Page((results / "report.html").read_text(encoding="utf-8"))
    assert {"R&D", "leca+search", "100.00", "en-ja leca-0", "<i>overlong", "1,234"} <= {*page.texts}
    assert page.tags.count("svg") == 2
    assert "lost" not in page.texts


def test_the_page_needs_no_other_file_and_holds_users_text_as_data(results):
    page = Page((results / "report.html").read_text(encoding="utf-8"))
    links = [value for name, value in page.attributes if name in ("src", "href")]
    assert all(link.startswith("#") for link in links)
    assert page.tags.count("script") == 2
    data = json.loads(next(text for text in page.texts if text.startswith('[{"direction"')))
    assert data[0]["sources"] == SOURCES


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_shows_terms_diffs_and_markup_as_text(results, tmp_path):
    command = ["chromium", "--headless", "--no-sandbox", "--disable-background-networking"]
    command += [f"--user-data-dir={tmp_path}", "--dump-dom", (results / "report.html").as_uri()]
    html = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    assert "この<del>写真</del>を" in html
    assert "この<ins><mark>画像</mark></ins>を" in html
    assert "<mark>&lt;b&gt;</mark>" in html
    assert {"R&D · termweave", SOURCES[1], "1–2 of 2"} <= {*Page(html).texts}


def test_a_repair_is_marked_word_by_word():
    detail = Detail("😀 Open the log file.", ["log file"], "search", "😀 Open the file now.")
    record = Marker("en").output(detail, detail.translation)
    assert record["draft"] == [("😀 Open the file", 0), (" now", CHANGED), (".", 0)]
    assert record["text"][1:4] == [(" ", CHANGED), ("log", TERM | CHANGED), (" file", TERM)]
    assert "missing" not in record


def test_a_missing_term_is_listed():
    record = Marker("en").output(Detail("Open it.", ["open", "file"], "leca"), "Open the file.")
    assert record == {"missing": ["file"], "text": [("Open", TERM), (" it.", 0)]}


@pytest.mark.parametrize("values", [[0], [34.5], [0.3, 0.3], [4.5, 38.2], [0.001, 250_000]])
def test_ticks_cover_their_values(values):
    ticks = linear_ticks(values)
    assert ticks[0] <= min(values) <= max(values) <= ticks[-1]
    assert 2 <= len(ticks) <= 7


def test_log_ticks_are_round():
    assert log_ticks([3, 70]) == [2, 5, 10, 20, 50, 100]
    assert log_ticks([1]) == [0.5, 1, 2]


def test_labels_of_close_systems_do_not_overlap():
    rows = [{"system": f"system{n}", "fs": 30, "sec_per_sentence": 0.004} for n in range(8)]
    labels = [dot.label for dot in speed_chart(rows).dots]
    for (left, right, y), (other_left, other_right, other_y) in combinations(labels, 2):
        assert right <= other_left or other_right <= left or abs(y - other_y) >= LINE_HEIGHT


def test_a_diverged_loss_is_left_off_its_curve():
    rows = [{"update": "1", "train_loss": "2", "dev_loss": "nan"}]
    assert [len(line) for line in curve_chart(rows).lines.values()] == [1, 0]


def test_the_summary_has_the_table_and_examples_without_control_codes(results):
    summary = summarise(results)
    assert ["leca+search", "100.00", "100.00", "100.00", "0.00", "1.0000"] in [
        line.split()[:6] for line in summary.split("\n")
    ]
    assert f"terms   画像\n  draft   {DRAFTS[0]}\n  output  {REFERENCES[0]}" in summary
    assert "\x1b" not in summary
