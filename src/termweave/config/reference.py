"""The tables that end docs/config.md, made from the schema by `make docs`."""

import json
import sys
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from termweave.config.base import Section
from termweave.config.experiment import Experiment
from termweave.config.post_editing import PostEditingExperiment
from termweave.files import StrPath, read_lines, write_lines

HEADING = "## Every setting"
POST_EDITING = "A post-editing experiment"


def setting_names() -> list[str]:
    """Every key, with dots between its levels."""
    return [name for kind in (Experiment, PostEditingExperiment) for name, _ in _fields(kind)]


def reference_tables() -> str:
    """A Markdown table for each top-level section."""
    tables: dict[str, list[str]] = {"Top level": []}
    for name, field in _fields(Experiment):
        if field.description:
            title = f"`{name.partition('.')[0]}`" if "." in name else "Top level"
            tables.setdefault(title, []).append(_row(name, field))
    tables[POST_EDITING] = [
        _row(name, field)
        for name, field in _fields(PostEditingExperiment)
        if field.description and not name.startswith(("finetuned.", "adapters.", "decoding."))
    ]
    return "\n".join(
        "\n".join([f"### {title}", "", "| Key | Default | Meaning |", "|---|---|---|", *rows, ""])
        for title, rows in tables.items()
    )


def update_page(path: StrPath) -> None:
    lines = list(read_lines(path))
    write_lines(path, [*lines[: lines.index(HEADING) + 1], "", *reference_tables().splitlines()])


def _fields(section: type[Section], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    for name, field in section.model_fields.items():
        yield f"{prefix}{name}", field
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, Section):
                yield from _fields(kind, f"{prefix}{name}.")


def _row(name: str, field: FieldInfo) -> str:
    return f"| `{name}` | {_default(field)} | {_use(field)} |"


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default in (None, (), {}):
        return ""
    return "`{}`".format(json.dumps(field.default).replace('"', ""))


def _use(field: FieldInfo) -> str:
    choices = ", ".join(f"`{choice}`" for choice in _choices(field.annotation))
    return f"{field.description} ({choices})" if choices else f"{field.description}"


def _choices(annotation: Any) -> list[Any]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for part in get_args(annotation) for choice in _choices(part)]


if __name__ == "__main__":
    update_page(sys.argv[1])
