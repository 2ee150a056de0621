import pytest

from xpy.motion import compiled


@pytest.fixture(params=["numpy", "compiled"])
def engine(request, monkeypatch):
    """Runs a test as a small file is handled, and again as a large one is."""
    monkeypatch.setattr(compiled, "_kernels", None)
    if request.param == "compiled":
        compiled.use_kernels()
    return request.param


@pytest.fixture
def put(tmp_path):
    def write(name, text):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write
