import shutil

import pytest

from gitmem.log import writer
from logs import Bare


@pytest.fixture
def bare(tmp_path):
    """An empty log."""
    return Bare(tmp_path / "store")


@pytest.fixture
def small(monkeypatch):
    """Seal after 8 frames, and begin a segment after 20 KB."""
    monkeypatch.setattr(writer, "SEAL_AT", 8)
    monkeypatch.setattr(writer, "SEGMENT_BYTES", 20_000)


@pytest.fixture
def stock_zstd():
    if not shutil.which("zstd"):
        pytest.skip("the zstd program is not installed")
