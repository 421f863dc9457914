import pytest

from harness.cuda import need_cuda


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    need_cuda()
    monkeypatch.chdir(tmp_path)
