import os

import pytest

from harness import opencl


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """OPENCL_TEST_CACHE names one to keep, for a machine that has a GPU and no clang."""
    opencl.need_platform()
    folder = os.environ.get("OPENCL_TEST_CACHE") or tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LLPTX_CACHE_DIR", str(folder))
        yield


@pytest.fixture(scope="session")
def cl():
    return opencl.Session(opencl.find_platform("llptx"))
