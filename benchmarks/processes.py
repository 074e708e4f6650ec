"""What a tree of running processes uses, as Linux tells it."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path


def descendants(pid: int | str) -> Iterator[str]:
    with contextlib.suppress(OSError):  # Processes end while they are being listed.
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                yield child
                yield from descendants(child)


def proportional_mib(pid: str) -> float:
    """PSS, which shares out the memory that processes have in common."""
    with contextlib.suppress(OSError):
        if match := re.search(r"^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M):
            return int(match[1]) / 1024
    return 0.0


def cpu_seconds(pid: str) -> float:
    with contextlib.suppress(OSError):
        user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
    return 0.0
