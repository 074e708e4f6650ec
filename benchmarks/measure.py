"""Runs one crawler as a whole process, start-up included, and says what it cost."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    """Of the process and the children that it waited for."""
    peak_mib: float
    """Resident memory of the largest of those processes."""


def measure(command: list[str], folder: Path) -> Cost:
    env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    # Without cached bytecode, every run would pay to compile its libraries.
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            raise SystemExit(f"{command} exited with {process.returncode}:\n{log.read()[-4000:]}")
    peak_mib = usage.ru_maxrss * BYTES_PER_RSS_UNIT / 2**20
    return Cost(seconds, usage.ru_utime + usage.ru_stime, peak_mib)


def crawlerproj_command(url: str, out: Path, concurrency: int) -> list[str]:
    """A crawl with the default formats, which writes pages.jsonl and context.md."""
    options = ["--out", str(out), "--concurrency", str(concurrency)]
    return [sys.executable, "-m", "crawlerproj", "crawl", url, *options]


def collected_urls(out: Path) -> Iterator[str]:
    with (out / "pages.jsonl").open("rb") as lines:
        for line in lines:
            yield json.loads(line)["url"]
