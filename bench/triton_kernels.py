"""The Triton and torch.compile workloads of triton_time.py. Each function makes seeded inputs, and
returns a call that runs the workload and gives its outputs."""

from collections.abc import Callable

import torch
import triton
import triton.language as tl

Workload = Callable[[], list[torch.Tensor]]


@triton.jit
def add_kernel(
    x: tl.tensor, y: tl.tensor, out: tl.tensor, n: tl.tensor, size: tl.constexpr
) -> None:
    i = tl.program_id(0) * size + tl.arange(0, size)
    tl.store(out + i, tl.load(x + i, mask=i < n) + tl.load(y + i, mask=i < n), mask=i < n)


def vector_add() -> Workload:
    x, y, out = torch.randn(3, 50_000_000)

    def run() -> list[torch.Tensor]:
        add_kernel[triton.cdiv(len(x), 1024),](x, y, out, len(x), 1024)
        return [out]

    return run


@triton.jit
def softmax_kernel(x: tl.tensor, out: tl.tensor, columns: tl.tensor, size: tl.constexpr) -> None:
    column = tl.arange(0, size)
    i = tl.program_id(0) * columns + column
    row = tl.load(x + i, mask=column < columns, other=-float("inf"))
    powers = tl.exp(row - tl.max(row))
    tl.store(out + i, powers / tl.sum(powers), mask=column < columns)


def softmax() -> Workload:
    x, out = torch.randn(2, 16384, 2000)

    def run() -> list[torch.Tensor]:
        softmax_kernel[len(x),](x, out, x.shape[1], 2048, num_warps=8)
        return [out]

    return run


@triton.jit
def matmul_kernel(
    a: tl.tensor, b: tl.tensor, out: tl.tensor, n: tl.tensor, tile: tl.constexpr, step: tl.constexpr
) -> None:
    rows = tl.program_id(0) * tile + tl.arange(0, tile)
    columns = tl.program_id(1) * 2 * tile + tl.arange(0, 2 * tile)
    k = tl.arange(0, step)
    a += rows[:, None] * n + k[None, :]
    b += k[:, None] * n + columns[None, :]
    total = tl.zeros((tile, 2 * tile), tl.float32)
    for done in range(0, n, step):
        left = tl.load(a, mask=k[None, :] < n - done, other=0.0)
        right = tl.load(b, mask=k[:, None] < n - done, other=0.0)
        total = tl.dot(left, right, total)
        a += step
        b += step * n
    tl.store(out + rows[:, None] * n + columns[None, :], total.to(tl.float16))


def matmul() -> Workload:
    n = 4096
    a, b, out = torch.randn(3, n, n, dtype=torch.float16)

    def run() -> list[torch.Tensor]:
        matmul_kernel[n // 128, n // 256](a, b, out, n, 128, 64, num_warps=8, num_stages=3)
        return [out]

    return run


@triton.jit
def persistent_kernel(
    a: tl.tensor, b: tl.tensor, out: tl.tensor, n: tl.tensor, specializes: tl.constexpr
) -> None:
    left = tl.make_tensor_descriptor(a, [n, n], [n, 1], [128, 64])
    right = tl.make_tensor_descriptor(b, [n, n], [n, 1], [128, 64])
    result = tl.make_tensor_descriptor(out, [n, n], [n, 1], [128, 128])
    across = n // 128
    for tile in tl.range(
        tl.program_id(0),
        across * across,
        tl.num_programs(0),
        flatten=not specializes,
        warp_specialize=specializes,
    ):
        row, column = tile // across * 128, tile % across * 128
        total = tl.zeros((128, 128), tl.float32)
        for k in range(0, n, 64):
            total = tl.dot(left.load([row, k]), right.load([column, k]).T, total)
        result.store([row, column], total.to(tl.float16))


def persistent_matmul(specializes: bool = False) -> Workload:
    """One block for each multiprocessor, with tiles loaded through tensor descriptors."""
    a, b, out = torch.randn(3, 4096, 4096, dtype=torch.float16)
    blocks = torch.cuda.get_device_properties(0).multi_processor_count
    triton.set_allocator(lambda size, *_: torch.empty(size, dtype=torch.int8, device="cuda"))

    def run() -> list[torch.Tensor]:
        persistent_kernel[blocks,](a, b, out, len(a), specializes)
        return [out]

    return run


def warp_specialized_matmul() -> Workload:
    return persistent_matmul(specializes=True)


@triton.jit
def attention_kernel(
    q: tl.tensor, k: tl.tensor, v: tl.tensor, out: tl.tensor, n: tl.tensor, size: tl.constexpr
) -> None:
    head = tl.program_id(1) * n * size
    tile = tl.arange(0, size)[:, None] * size + tl.arange(0, size)[None, :]
    own = head + tl.program_id(0) * size * size + tile
    queries = tl.load(q + own)
    highest = tl.full((size,), -float("inf"), tl.float32)
    weight = tl.zeros((size,), tl.float32)
    total = tl.zeros((size, size), tl.float32)
    for done in range(0, n, size):
        scores = tl.dot(queries, tl.trans(tl.load(k + head + done * size + tile))) * 0.18
        higher = tl.maximum(highest, tl.max(scores, 1))
        powers, decay = tl.exp2(scores - higher[:, None]), tl.exp2(highest - higher)
        weight = weight * decay + tl.sum(powers, 1)
        values = tl.load(v + head + done * size + tile)
        total = tl.dot(powers.to(tl.float16), values, total * decay[:, None])
        highest = higher
    tl.store(out + own, (total / weight[:, None]).to(tl.float16))


def attention() -> Workload:
    heads, n = 64, 2048
    q, k, v, out = torch.randn(4, heads, n, 64, dtype=torch.float16)

    def run() -> list[torch.Tensor]:
        attention_kernel[n // 64, heads](q, k, v, out, n, 64)
        return [out]

    return run


def transformer_layer() -> Workload:
    """Forward and backward. The plain form of attention leaves its softmax to Triton."""
    layer = torch.nn.TransformerEncoderLayer(
        1024, 16, 4096, dropout=0.0, activation="gelu", batch_first=True, dtype=torch.bfloat16
    )
    x = torch.randn(16, 512, 1024, dtype=torch.bfloat16, requires_grad=True)
    slope = torch.randn_like(x)
    # Tuning could give the two compilers different kernels to compile.
    compiled = torch.compile(layer, options={"triton.autotune_pointwise": False})

    def run() -> list[torch.Tensor]:
        with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH):
            y = compiled(x)
        return [y.detach(), *torch.autograd.grad(y, [x, *layer.parameters()], slope)]

    return run


WORKLOADS: list[Callable[[], Workload]] = [
    vector_add,
    softmax,
    matmul,
    persistent_matmul,
    warp_specialized_matmul,
    attention,
    transformer_layer,
]
