"""Compress and decompress one zstd frame, with a checksum and within a bound."""

from __future__ import annotations

import sys
from importlib.machinery import PathFinder

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from typing import Any


def _load() -> Any:
    """The C module of `zstandard`, without the package, whose imports cost half a Python start."""
    name = "zstandard.backend_c"
    if name in sys.modules:
        return sys.modules[name]
    package = PathFinder.find_spec("zstandard")
    spec = package and PathFinder.find_spec(name, package.submodule_search_locations)
    if spec and spec.loader and (module := spec.loader.create_module(spec)):
        spec.loader.exec_module(module)
        return module
    import zstandard

    return zstandard


_zstd = _load()


def compress(raw: bytes) -> bytes:
    body: bytes = _zstd.ZstdCompressor(level=3, write_checksum=True).compress(raw)
    return body


def decompress(body: bytes, limit: int) -> bytes | None:
    """The content of exactly one whole, checksummed frame of at most `limit` bytes, or None."""
    try:
        # `max_output_size` is ignored when a frame declares its size, so check the declaration.
        declared = _zstd.get_frame_parameters(body)
        if not declared.has_checksum or not 0 < declared.content_size <= limit:
            return None
        raw: bytes = _zstd.ZstdDecompressor().decompress(body, allow_extra_data=False)
    except _zstd.ZstdError:
        return None
    return raw
