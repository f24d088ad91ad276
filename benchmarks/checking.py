"""`check` against `msgfmt -c`: on catalogues as they are shipped, and damaged at random.

It needs gettext. The Debian packages' catalogues are read where they are installed.
"""

import argparse
import re
import subprocess
import zipfile
from collections.abc import Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import polib

from benchmarks import ROOT
from benchmarks.catalogues import wheel_file
from benchmarks.timing import print_table
from termweave.files import write_lines
from termweave.formats.po import PoCatalogue
from termweave.terms.violations import Checker

# The rules were chosen on dev.
SOURCES = {
    "dev": ("git", "coreutils", "apt", "gtk20", "django==5.2.20", "pretix==2026.10.1"),
    "test": ("dpkg", "glib20", "postgres-15", "tar", "ckan==2.12.0", "wagtail==8.1.1"),
}
LANGUAGES = ("de", "fr", "ja", "ru")
_DIRECTIVE = re.compile(r"%[^\s%]*?[a-zA-Z](?:\w*\)[a-z])?|\{[^{}]*\}")
_REJECTED = re.compile(r"^.*?:(\d+)(?::\d+)?: (?!warning|\.\.\.)", re.MULTILINE)


def catalogues(name: str, language: str, folder: Path) -> Iterator[polib.POFile]:
    if "==" in name:
        with zipfile.ZipFile(wheel_file(name)) as wheel:
            for member in wheel.namelist():
                if f"/{language}/LC_MESSAGES/" in member and member.endswith(".po"):
                    yield polib.pofile(wheel.read(member).decode())
    elif (compiled := Path(f"/usr/share/locale/{language}/LC_MESSAGES/{name}.mo")).exists():
        subprocess.run(
            ["msgunfmt", compiled, "-o", folder / "a.po"], check=True, capture_output=True
        )
        yield with_c_flags(polib.pofile(str(folder / "a.po")), folder)


def with_c_flags(catalogue: polib.POFile, folder: Path) -> polib.POFile:
    """A compiled catalogue has lost its flags, so xgettext sets them again."""
    texts = (polib.escape(entry.msgid) for entry in catalogue)
    write_lines(folder / "a.c", (f'gettext("{text}");' for text in texts))
    command = ["xgettext", "--from-code=utf-8", "-o", "-", folder / "a.c"]
    extracted = polib.pofile(subprocess.run(command, capture_output=True, text=True).stdout)
    flags = {entry.msgid: entry.flags for entry in extracted}
    for entry in catalogue:
        entry.flags = entry.flags or list(flags.get(entry.msgid, ()))
    # Where the translators broke a guessed format, the real entry had `no-c-format`.
    rejected, _ = verdicts(catalogue, "en", folder)
    for index in rejected:
        catalogue.translated_entries()[index].flags = ["no-c-format"]
    return catalogue


def damaged(text: str, rng: Random) -> str:
    found = list(_DIRECTIVE.finditer(text))
    if not found or rng.random() < 0.1:
        return rng.choice([text.strip() or text, f"{text}\n", f"\n{text}", f"{text} %"])
    own, other = rng.choice(found), rng.choice(found)[0]
    changes = ["", other, own[0][:-1], own[0][1:], own[0] * 2, f"{own[0][:-1]}x{own[0][-1]}"]
    changes += [own[0][:-1] + rng.choice("sdfu"), f"% {own[0][1:]}", f"%2${own[0][1:]}"]
    return text[: own.start()] + rng.choice(changes) + text[own.end() :]


def verdicts(
    catalogue: polib.POFile, language: str, folder: Path
) -> tuple[set[int], dict[int, str]]:
    """Return which translated entries msgfmt rejects, and which `check` does, with the reason."""
    entries = catalogue.translated_entries()
    path = folder / "b.po"
    header = str(catalogue.metadata_as_entry()).replace(catalogue.encoding, "UTF-8")
    blocks = [header, *map(str, entries)]
    path.write_text("\n".join(blocks), encoding="utf-8")
    owners = [i - 1 for i, block in enumerate(blocks) for _ in range(block.count("\n") + 1)]
    command = ["msgfmt", "-c", "-o", folder / "b.mo", path]
    errors = subprocess.run(command, capture_output=True, text=True, errors="replace").stderr
    read, checker = PoCatalogue(path), Checker("en", language)
    found = {owners[line - 1]: cause for line, cause in read.problems}
    for unit in read.units:
        for own in checker.violations(unit.source, unit.target, (), unit.syntax)[:1]:
            found[owners[unit.line - 1]] = f"{own.message}\t{unit.source!r}\t{unit.target!r}"
    rejected = {owners[int(line) - 1] for line in _REJECTED.findall(errors)} - {-1}
    if "nplurals" in errors:  # msgfmt names only the first entry with too many forms
        rejected |= {index for index, cause in found.items() if "plural forms" in cause}
    return rejected, found


def compared(name: str, folder: Path, notes: list[str]) -> list[int]:
    """Count the entries, our alarms beyond msgfmt's, its rejections, and those that we pass."""
    counts, rng = [0, 0, 0, 0], Random(0)
    for language in LANGUAGES:
        for catalogue in catalogues(name, language, folder):
            entries = catalogue.translated_entries()
            shipped, found = verdicts(catalogue, language, folder)
            alarms = [f"alarm\t{name}\t{found[index]}" for index in found.keys() - shipped]
            passed = [f"passed\t{name}\t{entries[index]!s}" for index in shipped - found.keys()]
            for entry in entries:
                entry.msgstr = entry.msgstr and damaged(entry.msgstr, rng)
                entry.msgstr_plural = {n: damaged(t, rng) for n, t in entry.msgstr_plural.items()}
            rejected, found = verdicts(catalogue, language, folder)
            passed += [f"passed\t{name}\t{entries[index]!s}" for index in rejected - found.keys()]
            own = len(entries), len(alarms), len(shipped) + len(rejected), len(passed)
            counts = [total + count for total, count in zip(counts, own, strict=True)]
            notes += alarms + passed
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=SOURCES, default="test")
    split, notes = parser.parse_args().split, []
    with TemporaryDirectory() as folder:
        rows = [[name, *compared(name, Path(folder), notes)] for name in SOURCES[split]]
    rows.append(["All", *map(sum, zip(*(row[1:] for row in rows), strict=True))])
    header = [
        "Catalogues",
        "Entries",
        "Alarms beyond msgfmt's",
        "Rejected by msgfmt",
        "Of them, passed",
    ]
    shown = (
        [n, all_, f"{alarms} ({alarms / all_:.2%})", *rest]
        for n, all_, alarms, *rest in rows
        if all_
    )
    print_table(f"check against msgfmt, on {split}", header, shown)
    write_lines(ROOT / "results/checking.txt", notes)


if __name__ == "__main__":
    main()
