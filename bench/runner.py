"""Runs and times builds of a benchmark kernel, on the device that LLPTX_DEVICE names."""

import contextlib
import ctypes
import multiprocessing
import os
import signal
import statistics
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

import numpy as np

from bench import launches
from bench.launches import Array, Size
from harness import device
from harness.device import u64

Outputs = dict[str, Array]
Result = TypeVar("Result")

ROUNDS = 21
# Launches that go untimed, while the clocks rise and the queue fills.
WARM_UP_ROUNDS = 10
SECONDS_PER_TASK = 20


class Bench(contextlib.ExitStack):
    """A kernel's buffers on the device, for one build of it after another."""

    def __init__(self, name: str, size: Size) -> None:
        super().__init__()
        self.name = name
        self.launch = launches.load(name, size)
        self.arrays = {k: v for k, v in self.launch.arguments.items() if not isinstance(v, bytes)}
        self.buffers: dict[str, device.Buffer] = {}
        for key, array in self.arrays.items():
            address = device.create("cuMemAlloc_v2", u64(array.nbytes)).value
            buffer = device.Buffer(address, array.nbytes, "cuMemFree_v2")
            self.buffers[key] = self.enter_context(buffer)
            if key not in self.launch.outputs:
                self._upload(key)

    def _upload(self, key: str) -> None:
        array = self.arrays[key]
        device.call("cuMemcpyHtoD_v2", self.buffers[key].handle, array.ctypes, u64(array.nbytes))

    def _download(self, key: str) -> Array:
        array = np.empty_like(self.arrays[key])
        device.call("cuMemcpyDtoH_v2", array.ctypes, self.buffers[key].handle, u64(array.nbytes))
        return array

    def _values(self) -> list[Any]:
        return [self.buffers.get(key, value) for key, value in self.launch.arguments.items()]

    def load(self, image: str | bytes) -> device.Module:
        module = device.Module(image)
        self.enter_context(module)
        return module

    def run(self, module: device.Module) -> Outputs:
        launch = self.launch
        for key in launch.outputs:
            self._upload(key)
        module.launch(
            self.name, *self._values(), grid=launch.grid, block=launch.block, shared=launch.shared
        )
        return {key: self._download(key) for key in launch.outputs}

    def mismatches(self, actual: Outputs, expected: Outputs) -> list[str]:
        found = [self.launch.mismatch(key, actual[key], expected[key]) for key in expected]
        idle = [key for key in expected if np.array_equal(expected[key], self.arrays[key])]
        return [*filter(None, found), *(f"the reference left {key} as it was" for key in idle)]

    def time(self, modules: list[device.Module]) -> list[float]:
        """Each build's median, in microseconds. The builds take turns, so that a drifting clock
        treats them alike, and nothing waits in between, so that the host's time is not counted."""
        launch = self.launch
        values = [device.argument(value) for value in self._values()]
        pointers = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
        shape = [*device.three(launch.grid), *device.three(launch.block), launch.shared]
        turns = [module.function(self.name) for module in modules] * (WARM_UP_ROUNDS + ROUNDS)
        events = [device.create("cuEventCreate", 0) for _ in turns]
        for function, event in zip(turns, events, strict=True):
            device.call("cuLaunchKernel", function, *shape, None, pointers, None)
            device.call("cuEventRecord", event, None)
        device.call("cuCtxSynchronize")
        times = []
        for turn in range(WARM_UP_ROUNDS * len(modules), len(turns)):
            milliseconds = ctypes.c_float()
            device.call(
                "cuEventElapsedTime", ctypes.byref(milliseconds), *events[turn - 1 : turn + 1]
            )
            times.append(1000 * milliseconds.value)
        for event in events:
            device.call("cuEventDestroy_v2", event)
        return [statistics.median(times[build :: len(modules)]) for build in range(len(modules))]


class TaskError(Exception):
    """A task in a Worker failed."""


def _perform(task: Callable[..., Result], *arguments: Any) -> Result:
    signal.alarm(SECONDS_PER_TASK)
    try:
        return task(*arguments)
    except (device.CudaError, OSError) as error:
        raise TaskError(error) from None
    finally:
        signal.alarm(0)


def _device_name() -> str:
    name = ctypes.create_string_buffer(256)
    device.call("cuDeviceGetName", name, len(name), 0)
    return name.value.decode()


class Worker:
    """Runs tasks in a process of their own, on "gpu" or "sim". A kernel that faults or hangs spoils
    its process for good, so a new one takes over."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.pool: ProcessPoolExecutor | None = None

    def call(self, task: Callable[..., Result], *arguments: Any) -> Result:
        if self.pool is None:
            os.environ["LLPTX_DEVICE"] = self.kind
            self.pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        try:
            return self.pool.submit(_perform, task, *arguments).result()
        except (TaskError, BrokenProcessPool) as error:
            self.pool.shutdown()
            self.pool = None
            if isinstance(error, TaskError):
                raise
            raise TaskError(f"crashed, or ran for more than {SECONDS_PER_TASK} s") from None

    def device_name(self) -> str:
        return self.call(_device_name)
