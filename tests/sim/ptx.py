"""Kernels written in PTX, around a few lines that a test is about."""

import numpy as np

from harness.device import Buffer, Module

HEADER = ".version 8.8\n.target sm_90\n.address_size 64\n"


def kernel(body, outside="", tuning=""):
    """`%out` and `%in` point at two buffers. `%at` is the thread's own word of `%out`."""
    return f"""{HEADER}{outside}
    .visible .entry test(.param .u64 out, .param .u64 in) {tuning} {{
        .reg .pred %p<8>;
        .reg .b16 %h<8>;
        .reg .b32 %r<32>, %thread, %block, %index, %lane;
        .reg .b64 %q<16>, %out, %in, %at;
        ld.param.u64 %out, [out];
        ld.param.u64 %in, [in];
        mov.u32 %thread, %tid.x;
        mov.u32 %block, %ctaid.x;
        mov.u32 %lane, %laneid;
        mov.u32 %index, %ntid.x;
        mad.lo.u32 %index, %block, %index, %thread;
        mad.wide.u32 %at, %index, 4, %out;
        {body}
        ret;
    }}"""


def run(source, out=None, given=b"\0", **shape):
    """Returns what `out` has become; by default it is a zeroed word for each thread."""
    if out is None:
        out = np.zeros(shape.get("grid", 1) * shape.get("block", 1), "I")
    with Module(source) as module, Buffer.of(out) as result:
        with Buffer.of(given) as inputs:
            module.launch("test", result, inputs, **shape)
        return np.frombuffer(result.bytes(), out.dtype).reshape(out.shape)
