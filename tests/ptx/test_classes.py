"""C++ classes as arguments and results, between our functions and nvcc's."""

from harness import build, cuda, tools
from harness.device import Buffer, Module, link

HEADER = """
struct Owner {
    int *releases;
    __device__ explicit Owner(int *releases) : releases(releases) {}
    __device__ Owner(Owner &&other) : releases(other.releases) { other.releases = nullptr; }
    __device__ ~Owner() { if (releases) ++*releases; }
};
__device__ float4 consume(Owner owner, int2 plain);
"""
CALLEE = """
__device__ float4 consume(Owner owner, int2 plain) {
    Owner taken(static_cast<Owner &&>(owner));
    *(volatile int *)&plain.x += 10;
    return {0, 0, 0, float(plain.x)};
}"""
CALLER = """
extern "C" __global__ void test(int *out) {
    int2 plain = {out[1], 0};
    auto *volatile pointer = consume;
    out[2] = consume(Owner(out), plain).w;
    out[3] = pointer(Owner(out), plain).w + plain.x;
}"""


def test_a_class_with_a_destructor_goes_by_address(tmp_path):
    """So what the callee has moved from is released once, and a plain struct is still a copy."""
    cuda.need_cuda()
    options = ["-rdc=true", "-ptx", "-arch=sm_90", "-o", "-"]
    caller = cuda.cc(*options, cuda.write(tmp_path / "caller.cu", HEADER + CALLER)).stdout
    source = cuda.write(tmp_path / "callee.cu", HEADER + CALLEE)
    for callee in cuda.cc(*options, source), build.run(tools.need("nvcc"), *options, source):
        with Module(link(caller, callee.stdout)) as module, Buffer.pack("i", [0, 1, 0, 0]) as out:
            module.launch("test", out)
            assert out.read("i") == [2, 1, 11, 12]
