"""Decoding on ONNX Runtime, from the graphs that `export.py` wrote."""

from pathlib import Path

import numpy as np
import onnxruntime

from termweave.runtime.runner import Arrays, NextTokens, StepInputs
from termweave.workers import core_count

START, STEP, WEIGHTS = "start.onnx", "step.onnx", "weights.bin"
THREADED_BYTES = 30_000_000  # with fewer, waking a thread takes longer than its share of a product
MOST_THREADS = 8


class _Graph:
    def __init__(self, path: Path, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 3
        options.enable_mem_pattern = False  # no two steps have the same shapes
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        self._inputs = [own.name for own in self._session.get_inputs()]
        self.outputs = [own.name for own in self._session.get_outputs()]

    def run(self, given: dict[str, np.ndarray]) -> list[np.ndarray]:
        return self._session.run(self.outputs, {name: given[name] for name in self._inputs})


class CompiledRunner:
    """It is safe to fork: a worker has one core, and so never uses its parent's threads."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.size = folder, (folder / WEIGHTS).stat().st_size
        self._graphs: dict[int, tuple[_Graph, _Graph]] = {}
        self._names = [name.removeprefix("first_") for name in self._for_process()[0].outputs]
        self._memories = sum(name.startswith("memory") for name in self._names)

    def prepare_to_fork(self) -> None:
        self._for_threads(1)

    def start(self, inputs: np.ndarray, mask: np.ndarray) -> tuple[Arrays, Arrays]:
        state = self._for_process()[0].run({"inputs": inputs, "mask": mask})
        return state[: self._memories], state[self._memories :]

    def step(
        self, inputs: StepInputs, count: int, memory: Arrays, cache: Arrays
    ) -> tuple[NextTokens, Arrays]:
        given = dict(zip(self._names, memory + cache, strict=True), count=np.array(count))
        outputs = self._for_process()[1].run(given | inputs._asdict())
        return NextTokens(*outputs[:3]), outputs[3:]

    def _for_process(self) -> tuple[_Graph, _Graph]:
        is_large = self.size > THREADED_BYTES
        return self._for_threads(min(core_count(), MOST_THREADS) if is_large else 1)

    def _for_threads(self, threads: int) -> tuple[_Graph, _Graph]:
        if threads not in self._graphs:
            start, step = (_Graph(self._folder / name, threads) for name in (START, STEP))
            self._graphs[threads] = start, step
        return self._graphs[threads]
