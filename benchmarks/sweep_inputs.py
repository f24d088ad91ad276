"""The files that the sweep runs on: records from the demo's training set, in each format."""

import csv
import html
import json
from dataclasses import replace
from pathlib import Path

import polib
import yaml

from benchmarks import ROOT
from benchmarks.demo import Demo
from termweave.files import read_lines, write_lines
from termweave.formats.term_lists import write_term_list
from termweave.model_folder import ModelFiles

TRAINED = (
    "version.txt",
    "subwords.model",
    "vectors",
    "amfm",
    "corpus",
    "en-ja/leca",
    "en-ja/mslevt",
    "house.tsv",
)
STEM = "results/demo/en-ja/test"


def write_inputs(demo: Demo, count: int, folder: Path) -> None:
    """`folder` also gets the demo's trained files, so that its later rules can run there."""
    drawn = demo.from_training(count)
    sources, references, terms = drawn.sources, drawn.references, drawn.terms
    drafts = [
        text.replace(own[0], "何か") if own else text
        for text, own in zip(references, terms, strict=True)
    ]
    for suffix, lines in {"src": sources, "ref": references, "mt": drafts}.items():
        write_lines(folder / f"{STEM}.{suffix}", lines)
    write_term_list(folder / f"{STEM}.dic", terms)
    _write_catalogue(folder / "open.po", sources, [""] * count)
    _write_catalogue(folder / "done.po", sources, references)
    write_lines(folder / "en.json", [json.dumps(dict(enumerate(sources)), indent=2)])
    write_lines(folder / "en.md", (f"{source}\n" for source in sources))
    texts = list(map(html.escape, sources))
    write_lines(folder / "en.html", (f"<p>{text}</p>" for text in texts))
    strings = (f'<string name="s{number}">{text}</string>' for number, text in enumerate(texts))
    write_lines(folder / "strings.xml", ["<resources>", *strings, "</resources>"])
    house = csv.DictReader(read_lines(ROOT / "benchmarks/glossaries/de.csv"))
    write_lines(folder / "de.csv", ["en,de", *(f"{own['source']},{own['house']}" for own in house)])
    for name in TRAINED:
        (folder / "results/demo" / name).symlink_to(demo.results / name)
    (folder / "model").symlink_to(demo.model)
    model = ModelFiles.open(demo.model, None, None)
    replace(model, weights=model.weights * 2).export(folder / "ensemble", repair="search")
    config = yaml.safe_load((ROOT / "config/config.yaml").read_bytes())
    changes = {"splits": ["test"], "systems": ["leca+search"]}
    (folder / "config.yaml").write_text(json.dumps(config | changes))


def _write_catalogue(path: Path, sources: list[str], targets: list[str]) -> None:
    catalogue = polib.POFile(wrapwidth=0)
    catalogue.metadata = {"Language": "ja", "Content-Type": "text/plain; charset=UTF-8"}
    for number, (source, target) in enumerate(zip(sources, targets, strict=True)):
        catalogue.append(polib.POEntry(msgctxt=str(number), msgid=source, msgstr=target))
    catalogue.save(path)
