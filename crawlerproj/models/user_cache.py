"""Files that are kept between runs in the user's cache folder, and can be made again."""

import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path


def cache_path(name: str) -> Path:
    return user_cache_path("crawlerproj", appauthor=False) / name


def keep(path: Path, content: bytes) -> None:
    """Write the whole file or nothing. A cache that can't be written only costs time."""
    partial = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content)
        partial.replace(path)
    except OSError:
        with suppress(OSError):
            partial.unlink()
