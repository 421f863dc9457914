import pytest

from harness.cuda import findings, need_cuda


@pytest.fixture(scope="session", autouse=True)
def need_openmp():
    need_cuda()
    if (openmp := findings()["openmp"])["status"] != "ok":
        pytest.skip(f"OpenMP offload is {openmp['detail']}")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
