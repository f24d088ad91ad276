"""Running a network: in PyTorch, or exported to ONNX Runtime in 8 bits."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from termweave.runtime.placement import Placement
from termweave.runtime.runner import Runner

if TYPE_CHECKING:
    from termweave.models.steps import Decodes


def open_runner(
    build: "Callable[[], Sequence[Decodes]]", files: Sequence[Path], placement: Placement
) -> Runner:
    """`build` makes an ensemble from `files`. It is not called if their export is in the cache."""
    if placement.precision != "int8":
        from termweave.runtime.eager import EagerRunner

        return EagerRunner(build(), placement)
    from termweave.runtime.cache import cached_folder
    from termweave.runtime.compiled import CompiledRunner

    def export(folder: Path) -> None:
        from termweave.runtime.export import export_graphs

        export_graphs(build(), folder)

    return CompiledRunner(cached_folder("graphs", files, export))
