"""The server beside the Python API, its memory under load, and a large translation memory."""

import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import psutil

from benchmarks.costs import ratio
from benchmarks.decoding import KYOTO
from benchmarks.demo import Demo, read_sentences
from benchmarks.timing import machine, print_table, timed
from termweave import Memory, Translator
from termweave.files import write_lines

CLIENTS = 32
Records = Sequence[dict[str, Any]]


@contextmanager
def serving(model: Path) -> Iterator[tuple[psutil.Process, int]]:
    with tempfile.TemporaryDirectory() as data:
        program = Path(sys.executable).with_name("termweave")
        command = [program, "serve", "--model", model, "--port", "0", "--data", data]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                port = re.search(r":(\d+)$", process.stderr.readline())[1]
                yield psutil.Process(process.pid), int(port)
            finally:
                process.terminate()


def ask(port: int, size: int, records: Records) -> None:
    """Send the records, `size` in a request, one request after another."""
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        for first in range(0, len(records), size):
            body = json.dumps({"records": records[first : first + size], "target_lang": "ja"})
            connection.request(
                "POST", "/translate", body.encode(), {"Content-Type": "application/json"}
            )
            if "results" not in (reply := json.load(connection.getresponse())):
                raise RuntimeError(reply)


def ask_together(port: int, size: int, records: Records) -> None:
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(partial(ask, port, size), (records[n::CLIENTS] for n in range(CLIENTS))))


def beside_the_api(
    translator: Translator, port: int, records: Records, repeats: int
) -> Iterator[list[str]]:
    def translate(own: Records) -> None:
        translator.translate([r["source"] for r in own], [r["terms"] for r in own])

    for size in (1, 8):
        name = f"{len(records)} sentences from {CLIENTS} clients, {size} a request"
        yield ratio(
            name, partial(translate, records), partial(ask_together, port, size, records), repeats
        )
    few = records[:100]
    yield ratio(
        "100, one at a time",
        lambda: [translate([r]) for r in few],
        partial(ask, port, 1, few),
        repeats,
    )


def under_load(
    process: psutil.Process, port: int, records: Records, minutes: int
) -> Iterator[list[int]]:
    for minute in range(1, minutes + 1):
        end = time.monotonic() + 60
        while time.monotonic() < end:
            ask_together(port, 1, records)
        yield [minute, sum(own.memory_info().rss for own in (process, *process.children())) >> 20]


def large_memory(folder: Path, sources: Sequence[str]) -> Iterator[list[str]]:
    path, keys = folder / "memory.tsv", [f"{sources[n % len(sources)]} {n}" for n in range(10**6)]
    write_lines(path, ["en\tja", *(f"{own}\t訳 {n}" for n, own in enumerate(keys))])
    seconds, memory = timed(partial(Memory.load, path, "en", "ja"))
    yield ["Loading", f"{seconds:.2f}"]
    yield ["10,000 exact look-ups", f"{timed(lambda: [*map(memory.match, keys[::100])])[0]:.2f}"]
    yield ["The first match to adapt", f"{timed(partial(memory.match, 'Page 2'))[0]:.2f}"]
    yield [
        "Close matches of one source",
        f"{timed(partial(memory.close_matches, sources[0]))[0]:.2f}",
    ]


def main() -> None:
    parser = Demo.parser(__doc__)
    parser.add_argument("--minutes", type=int, default=10, help="of load")
    parser.add_argument("--kyoto", action="store_true", help="with that model, not the demo's")
    args = parser.parse_args()
    demo = Demo(args)
    model, stem = (KYOTO / "model", KYOTO) if args.kyoto else (demo.model, demo.folder)
    test = read_sentences(stem / "test").part(slice(500))
    records = [{"source": a, "terms": b} for a, b in zip(test.sources, test.terms, strict=True)]
    print_table(
        "A memory of 1,000,000 entries", ["", "Seconds"], large_memory(demo.scratch, test.sources)
    )
    with serving(model) as (process, port):
        rows = beside_the_api(Translator.load(model), port, records, args.repeats)
        print_table(f"Seconds, on {machine(args.threads)}", ["", "API", "Server", "Ratio"], rows)
        print_table(
            "Under load", ["Minute", "MB"], under_load(process, port, records, args.minutes)
        )


if __name__ == "__main__":
    main()
