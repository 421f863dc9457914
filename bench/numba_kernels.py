"""The numba-cuda workloads of numba_time.py. Each function makes seeded inputs, and says how to
launch a kernel on them. The last argument is the output."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import cuda, float32

Array = Any  # numba's own array type has no annotations
TILE = 16


@dataclass(frozen=True)
class Workload:
    kernel: Any
    grid: int | tuple[int, int]
    block: int | tuple[int, int]
    arguments: list[Any]


def _uniform(*shape: int, kind: type = np.float32) -> Array:
    return np.random.default_rng(shape).random(shape, dtype=kind)


def _over(count: int, kernel: Any, *arguments: Any) -> Workload:
    return Workload(kernel, math.ceil(count / 256), 256, list(arguments))


def _over_square(side: int, kernel: Any, *arguments: Any) -> Workload:
    return Workload(kernel, (side // TILE, side // TILE), (TILE, TILE), list(arguments))


def scaled_sum() -> Workload:
    def kernel(a: float, x: Array, y: Array, out: Array) -> None:
        for i in range(cuda.grid(1), out.size, cuda.gridsize(1)):
            out[i] = a * x[i] + y[i]

    x = _uniform(20_000_000)
    return _over(x.size // 16, kernel, np.float32(1.5), x, x[::-1].copy(), np.zeros_like(x))


def stencil() -> Workload:
    def kernel(grid: Array, out: Array) -> None:
        j, i = cuda.grid(2)
        if 0 < i < grid.shape[0] - 1 and 0 < j < grid.shape[1] - 1:
            out[i, j] = (grid[i - 1, j] + grid[i + 1, j] + grid[i, j - 1] + grid[i, j + 1]) / 4

    grid = _uniform(4096, 4096, kind=np.float64)
    return _over_square(4096, kernel, grid, np.zeros_like(grid))


def matrix_product() -> Workload:
    def kernel(a: Array, b: Array, out: Array) -> None:
        j, i = cuda.grid(2)
        total = float32(0)
        for k in range(a.shape[1]):
            total += a[i, k] * b[k, j]
        out[i, j] = total

    a = _uniform(1024, 1024)
    return _over_square(1024, kernel, a, a.T.copy(), np.zeros_like(a))


def tiled_product() -> Workload:
    def kernel(a: Array, b: Array, out: Array) -> None:
        left = cuda.shared.array((TILE, TILE), float32)
        right = cuda.shared.array((TILE, TILE), float32)
        j, i = cuda.grid(2)
        x, y = cuda.threadIdx.x, cuda.threadIdx.y
        total = float32(0)
        for first in range(0, a.shape[1], TILE):
            left[y, x] = a[i, first + x]
            right[y, x] = b[first + y, j]
            cuda.syncthreads()
            for k in range(TILE):
                total += left[y, k] * right[k, x]
            cuda.syncthreads()
        out[i, j] = total

    a = _uniform(1024, 1024)
    return _over_square(1024, kernel, a, a.T.copy(), np.zeros_like(a))


def column_sums() -> Workload:
    def kernel(table: Array, out: Array) -> None:
        j = cuda.grid(1)
        if j < out.size:
            total = 0.0
            for value in table[:, j]:
                total += value
            out[j] = total

    return _over(200_000, kernel, _uniform(100, 200_000), np.zeros(200_000))


def mandelbrot() -> Workload:
    def kernel(step: float, out: Array) -> None:
        j, i = cuda.grid(2)
        c = complex(j * step - 2, i * step - 1.25)
        z, count = 0j, 0
        while count < 200 and z.real * z.real + z.imag * z.imag < 4:
            z = z * z + c
            count += 1
        out[i, j] = count

    return _over_square(2048, kernel, 2.5 / 2048, np.zeros((2048, 2048), np.uint8))


def great_circles() -> Workload:
    def kernel(places: Array, out: Array) -> None:
        i = cuda.grid(1)
        if i < out.size:
            north, east, other_north, other_east = places[i]
            across = (
                math.cos(north) * math.cos(other_north) * math.sin((east - other_east) / 2) ** 2
            )
            out[i] = 2 * math.asin(math.sqrt(math.sin((north - other_north) / 2) ** 2 + across))

    return _over(4_000_000, kernel, _uniform(4_000_000, 4, kind=np.float64), np.zeros(4_000_000))


def histogram() -> Workload:
    def kernel(values: Array, out: Array) -> None:
        for i in range(cuda.grid(1), values.size, cuda.gridsize(1)):
            cuda.atomic.add(out, int(values[i] * 1e9) % out.size, 1)

    return _over(500_000, kernel, _uniform(10_000_000), np.zeros(100_003, np.int32))


def nearest_centres() -> Workload:
    def kernel(points: Array, centres: Array, out: Array) -> None:
        i = cuda.grid(1)
        if i >= out.size:
            return
        point = cuda.local.array(8, float32)
        for k in range(8):
            point[k] = points[k, i]
        least = float32(math.inf)
        for index in range(centres.shape[0]):
            distance = float32(0)
            for k in range(8):
                distance += (point[k] - centres[index, k]) ** 2
            if distance < least:
                least, out[i] = distance, index

    out = np.zeros(1_000_000, np.int32)
    return _over(out.size, kernel, _uniform(8, out.size), _uniform(64, 8), out)


WORKLOADS: list[Callable[[], Workload]] = [
    scaled_sum,
    stencil,
    matrix_product,
    tiled_product,
    column_sums,
    mandelbrot,
    great_circles,
    histogram,
    nearest_centres,
]
