"""Each feature through each interface, at 1, 1,000 and 100,000 records, time allowing."""

import shlex
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import ROOT
from benchmarks.demo import Demo
from benchmarks.sweep_inputs import STEM, write_inputs
from benchmarks.timing import machine, print_table, run_command

SIZES = (1, 1000, 2000, 3000, 5000, 10_000, 20_000, 50_000, 100_000)
GLOSSARY = str(ROOT / "resources/examples/glossary.csv")
WITH_GLOSSARY = f"--glossary {shlex.quote(GLOSSARY)}"
TEXT = f"{STEM}.src --terms {STEM}.dic -o out.txt --model"
PRETRAINED = "google-t5/t5-small --source-lang en --target-lang de"
RULE = "run --force --allowed-rules"
API = f"""
from termweave import Glossary, Translator
from termweave.files import read_lines
from termweave.formats.term_lists import read_term_list
sources, drafts = (list(read_lines('{STEM}.' + side)) for side in ('src', 'mt'))
terms = read_term_list('{STEM}.dic')
"""
COMMANDS = {
    "`search`": f"translate {TEXT} model --repair search",
    "`mslevt`": f"translate {TEXT} model --repair mslevt",
    "An ensemble of two": f"translate {TEXT} ensemble",
    "A glossary": f"translate {STEM}.src {WITH_GLOSSARY} -o out.txt --model model",
    "A catalogue": "translate open.po -o out.po --model model",
    "A JSON file": "translate en.json -o out.json --model model",
    "A Markdown page": "translate en.md -o out.md --model model",
    "An HTML page": "translate en.html -o out.html --model model",
    "Android strings": "translate strings.xml -o out.xml --model model",
    "A translation memory": f"translate {STEM}.src --tm done.po -o out.txt --model model",
    "`post-edit`": f"post-edit {TEXT} model --draft {STEM}.mt",
    "A pretrained model": f"translate {STEM}.src -o out.txt --model {PRETRAINED}",
    "The same with inflected terms": (
        f"translate {STEM}.src --glossary de.csv -o out.txt --model {PRETRAINED}"
    ),
    "`check`": f"check done.po {WITH_GLOSSARY}",
    "`score`": f"score {STEM}.mt --ref {STEM}.ref --terms {STEM}.dic --lang ja",
}
CALLS = {
    "`search`": "Translator.load('model', repair='search').translate(sources, terms)",
    "`mslevt`": "Translator.load('model', repair='mslevt').translate(sources, terms)",
    "`post-edit`": "Translator.load('model').post_edit(sources, drafts, terms)",
    "A glossary, looked up": f"list(map(Glossary.load({GLOSSARY!r}, 'en', 'ja').terms, sources))",
}
# Each needs the one before it, at the same size.
RULES = {
    "`translate`": "translate -- results/demo/en-ja/translations/leca+search.test.txt",
    "`score`, every metric": "score gather_scores -- results/demo/scores.tsv",
    "`write_report`": "write_report -- results/demo/report.html",
}


class Sweep:
    def __init__(self, demo: Demo, scratch: Path, seconds: float) -> None:
        self._demo, self._scratch, self._seconds = demo, scratch, seconds
        self._folder = cache(self._make_folder)

    def rows(self, wanted: list[str]) -> Iterator[list[str]]:
        termweave = [sys.executable, "-m", "termweave.cli"]
        for name, arguments in COMMANDS.items() if "command" in wanted else ():
            yield ["Command", name, *self._cells([*termweave, *shlex.split(arguments)])[0]]
        for name, call in CALLS.items() if "api" in wanted else ():
            yield ["API", name, *self._cells([sys.executable, "-c", API + call])[0]]
        largest = None
        for name, arguments in RULES.items() if "rule" in wanted else ():
            cells, largest = self._cells([*termweave, *shlex.split(f"{RULE} {arguments}")], largest)
            yield ["Rule", name, *cells]

    def _cells(self, command: list[str], largest: int | None = None) -> tuple[list[str], int]:
        (one, _), (thousand, megabytes) = (self._run(command, size) for size in SIZES[:2])
        fitting = 1000 * self._seconds / max(thousand - one, 0.01)
        largest = largest or max(size for size in SIZES if size <= max(fitting, 1000))
        seconds, peak = self._run(command, largest) if largest > 1000 else (thousand, megabytes)
        times = [f"{one:.1f}", f"{thousand:.1f}", f"{largest:,}", f"{seconds:.1f}"]
        return [*times, f"{megabytes:.0f}", f"{peak:.0f}"], largest

    def _run(self, command: list[str], size: int) -> tuple[float, float]:
        return run_command(
            command,
            1 if {"check", "post-edit"} & {*command} else 0,  # some references have faults
            cwd=self._folder(size),
            env=self._demo.environment(),
        )

    def _make_folder(self, size: int) -> Path:
        folder = self._scratch / str(size)
        write_inputs(self._demo, size, folder)
        return folder


def main() -> None:
    parser = Demo.parser(__doc__)
    parser.add_argument("--seconds", type=float, default=30, help="for the largest size")
    interfaces = ["command", "api", "rule"]
    parser.add_argument("--interfaces", nargs="+", choices=interfaces, default=interfaces)
    args = parser.parse_args()
    header = [
        "Interface",
        "Feature",
        "1: s",
        "1,000: s",
        "Most",
        "Most: s",
        "1,000: MB",
        "Most: MB",
    ]
    with TemporaryDirectory() as scratch:
        rows = Sweep(Demo(args), Path(scratch), args.seconds).rows(args.interfaces)
        print_table(f"From start to exit, on {machine(args.threads)}", header, rows)


if __name__ == "__main__":
    main()
