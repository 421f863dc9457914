import pytest

from harness.cuda import need_cuda


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    need_cuda()
    monkeypatch.chdir(tmp_path)
    for name in ("LD_LIBRARY_PATH", "MATLAB_ROOT", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)
