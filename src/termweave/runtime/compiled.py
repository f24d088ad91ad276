"""Decoding on ONNX Runtime, from the graphs that `export.py` wrote."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnxruntime

from termweave.runtime.runner import Arrays, DecoderState, NextTokens, StepInputs
from termweave.workers import core_count

START, STEP, WEIGHTS = "start.onnx", "step.onnx", "weights.bin"
THREADED_BYTES = 30_000_000  # with fewer, waking a thread takes longer than its share of a product
MOST_THREADS = 8


class _Graph:
    def __init__(self, path: Path, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 3
        options.enable_mem_pattern = False  # no two steps have the same shapes
        options.enable_cpu_mem_arena = path.name == STEP  # the encoder would hold on to its peak
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        self.inputs = {own.name for own in self.session.get_inputs()}
        self.outputs = [own.name for own in self.session.get_outputs()]


class CompiledState(DecoderState):
    """Each cache array is bound as an input and as an output, so the graph writes it in place."""

    def __init__(self, memory: Arrays, cache: Arrays, graph: _Graph) -> None:
        super().__init__(memory, cache)
        self._graph, self._binding = graph, graph.session.io_binding()
        self._size: object = None
        self._results: list[onnxruntime.OrtValue] = []
        self._bind_memory()

    def step(self, inputs: StepInputs, count: int) -> NextTokens:
        given = [*map(np.ascontiguousarray, inputs), np.array(count)]
        self._bind_inputs(zip((*StepInputs._fields, "count"), given, strict=True))
        size, names = (inputs.wanted.shape, count), NextTokens._fields
        if size != self._size:  # the last step's results cannot be written over
            for name in names:
                self._binding.bind_output(name)
        self._graph.session.run_with_iobinding(self._binding)
        if size != self._size:  # outputs are in the order of binding, and the cache came first
            self._size, self._results = size, self._binding.get_outputs()[-len(names) :]
        return NextTokens(*(own.numpy().copy() for own in self._results))

    def add_entries(self, count: int) -> None:
        for number, own in enumerate(self.cache):  # one by one, so that only one is held twice
            self.cache[number] = _with_zeros(own, count)
            self._bind_cache(number)

    def select(self, rows: np.ndarray) -> None:
        super().select(rows)
        self._bind_memory()
        for number in range(len(self.cache)):
            self._bind_cache(number)

    def _bind_memory(self) -> None:
        self._bind_inputs((f"memory{n}", own) for n, own in enumerate(self.memory))

    def _bind_cache(self, number: int) -> None:
        own = self.cache[number]
        self._binding.bind_cpu_input(f"cache{number}", own)
        self._binding.bind_output(
            f"written{number}", "cpu", 0, own.dtype, own.shape, own.ctypes.data
        )

    def _bind_inputs(self, arrays: Iterable[tuple[str, np.ndarray]]) -> None:
        for name, array in arrays:
            if name in self._graph.inputs:  # the exporter drops those that the network ignores
                self._binding.bind_cpu_input(name, array)


def _with_zeros(cache: np.ndarray, count: int) -> np.ndarray:
    sentences, heads, _, size = cache.shape
    zeros = np.zeros((sentences, heads, count, size), cache.dtype)
    return np.concatenate([cache, zeros], axis=2)


class CompiledRunner:
    """It is safe to fork: a worker has one core, and so never uses its parent's threads."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.size = folder, (folder / WEIGHTS).stat().st_size
        self._graphs: dict[int, tuple[_Graph, _Graph]] = {}
        self._memories = sum("memory" in name for name in self._for_process()[0].outputs)

    def prepare_to_fork(self) -> None:
        self._for_threads(1)

    def start(self, inputs: np.ndarray, mask: np.ndarray) -> CompiledState:
        start, step = self._for_process()
        state = start.session.run(start.outputs, {"inputs": inputs, "mask": mask})
        return CompiledState(state[: self._memories], state[self._memories :], step)

    def _for_process(self) -> tuple[_Graph, _Graph]:
        is_large = self.size > THREADED_BYTES
        return self._for_threads(min(core_count(), MOST_THREADS) if is_large else 1)

    def _for_threads(self, threads: int) -> tuple[_Graph, _Graph]:
        if threads not in self._graphs:
            start, step = (_Graph(self._folder / name, threads) for name in (START, STEP))
            self._graphs[threads] = start, step
        return self._graphs[threads]
