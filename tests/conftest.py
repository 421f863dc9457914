"""Settings that every test shares."""

import os

if "LLPTX_SANITIZER_RUNTIME" in os.environ:
    # This process has the sanitizer's runtime preloaded. The programs that it starts either bring
    # their own or want none, and a report must not pass for the exit status of a faulty input.
    os.environ.pop("LD_PRELOAD", None)
    os.environ["ASAN_OPTIONS"] = "exitcode=99:allocator_may_return_null=1"
    os.environ["UBSAN_OPTIONS"] = "exitcode=99:print_stacktrace=1"
