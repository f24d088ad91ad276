"""How long the quick commands take, from start to exit."""

import sys
from functools import partial
from pathlib import Path

from benchmarks import ROOT
from benchmarks.demo import Demo
from benchmarks.timing import in_turn, print_table, run_command, spread
from termweave.files import write_lines

BIN = Path(sys.executable).parent
T5 = "google-t5/t5-small --source-lang en --target-lang de"


def main() -> None:
    args = Demo.parser(__doc__).parse_args()
    test = Demo(args).folder / "test"
    files = [test.parent / "translations/leca.test.txt"]
    files += ["--ref", test.with_suffix(".ref"), "--terms", test.with_suffix(".dic")]
    write_lines(source := Demo(args).scratch / "one.txt", ["Open the file."])
    translate = [BIN / "termweave", "translate", source, "--model"]
    commands = {
        "`termweave --help`": [BIN / "termweave", "--help"],
        "`termweave translate`, one sentence, the demo": [*translate, test.parent / "model"],
        "The same with t5-small": [*translate, *T5.split()],
        "`termweave score`, 500 lines": [BIN / "termweave", "score", *files, "--lang", "ja"],
        "`snakemake -n`": [BIN / "snakemake", "-n"],
    }
    runs = {name: partial(run_command, command, cwd=ROOT) for name, command in commands.items()}
    in_turn(runs, 1)  # converts the models
    results = in_turn(runs, args.repeats).items()
    rows = ([name, spread([seconds for seconds, _ in own])] for name, own in results)
    print_table("Commands", ["Command", "Seconds"], rows)


if __name__ == "__main__":
    main()
