"""Runs the crawler as its users do: in a process of its own."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from .replies import PATIENCE, Gate
from .results import Result

PROJECT = Path(__file__).parents[2]
COMMIT_WINDOW = 0.5
"""The ledger groups its commits. After this many seconds, finished work must be on disk."""


class Running:
    """A command that has been started."""

    def __init__(self, arguments: list[str], env: dict[str, str], cwd: Path, out: Path) -> None:
        self._out = out
        self._process = subprocess.Popen(
            [sys.executable, *arguments],
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            # Its own group, so that a signal reaches its workers too, as a terminal's does.
            process_group=0,
        )
        self.pid = self._process.pid

    def wait_at(self, gate: Gate) -> None:
        """Return once the crawl has requested the gate's page."""
        deadline = time.monotonic() + PATIENCE
        while not gate.reached(timeout=0.05):
            if self._process.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"The crawl never reached the gate:\n{self.kill().output}")

    def kill_at(self, gate: Gate) -> None:
        """`kill -9` while the gate's page is the oldest one in flight, then open the gate."""
        self.wait_at(gate)
        time.sleep(COMMIT_WINDOW)
        self.kill()
        gate.open()

    def send(self, signum: signal.Signals) -> None:
        if self._process.poll() is None:
            os.killpg(self.pid, signum)

    def kill(self) -> Result:
        self.send(signal.SIGKILL)
        return self._collect()

    def finish(self) -> Result:
        """Wait for the end. A hang fails the test."""
        try:
            return self._collect()
        except subprocess.TimeoutExpired:
            pytest.fail(f"The command hung:\n{self.kill().output}")

    def _collect(self) -> Result:
        stdout, stderr = self._process.communicate(timeout=PATIENCE)
        # pytest shows this under a test that fails.
        print(f"$ {self._process.args}\n{stdout}{stderr}[exit {self._process.returncode}]")
        return Result(self._process.returncode, stdout, stderr, self._out)

    def close(self) -> None:
        if self._process.poll() is None:
            self.kill()


class Crawler:
    """The `crawl` fixture. Every crawl of a test shares one `out`, unless it names another."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.out = folder / "out"
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not name.lower().endswith("_proxy") and name not in ("FORCE_COLOR", "COLUMNS")
        }
        self._started: list[Running] = []

    def __call__(self, urls: str | list[str] | None = None, **options: object) -> Result:
        """Run `crawlerproj crawl --config FILE` to its end."""
        return self.start(urls, **options).finish()

    def start(
        self,
        urls: str | list[str] | None = None,
        *,
        largest_file: int | None = None,
        **options: object,
    ) -> Running:
        """Start a crawl. With `largest_file`, writes past so many bytes fail as on a full disk."""
        options = {"out": self.out, **options}
        if urls is not None:
            options["urls"] = [urls] if isinstance(urls, str) else urls
        config = self.folder / f"options-{len(self._started)}.json"
        config.write_text(json.dumps(options, default=str), encoding="utf-8")
        arguments = ["-m", "crawlerproj", "crawl", "--config", str(config)]
        if largest_file is not None:
            arguments = ["-c", _WITH_FILE_SIZE_LIMIT, str(largest_file), *arguments]
        return self.python(*arguments, out=options["out"])

    def command(self, *arguments: object) -> Result:
        """Run `crawlerproj` with these arguments."""
        return self.python("-m", "crawlerproj", *arguments).finish()

    def scrapy(self, urls: str, *arguments: object, **options: object) -> Result:
        """Run `scrapy crawl site` in the project, with each option as an `-a` argument."""
        return self.start_scrapy(urls, *arguments, **options).finish()

    def start_scrapy(self, urls: str, *arguments: object, **options: object) -> Running:
        options = {"urls": urls, "out": self.out, **options}
        pairs = [part for name, value in options.items() for part in ("-a", f"{name}={value}")]
        command = ["-m", "scrapy", "crawl", "site", *pairs, *arguments]
        return self.python(*command, cwd=PROJECT, out=options["out"])

    def python(self, *arguments: object, cwd: Path | None = None, out: object = None) -> Running:
        running = Running(
            [str(argument) for argument in arguments],
            self.env,
            cwd or self.folder,
            self.folder / str(out or self.out),
        )
        self._started.append(running)
        return running

    def close(self) -> None:
        for running in self._started:
            running.close()


# Not `preexec_fn`, which can deadlock in a process that runs the test sites' threads.
# -B, because a .pyc file that the limit cuts short would break later runs.
_WITH_FILE_SIZE_LIMIT = """
import os, resource, sys
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)
os.execv(sys.executable, [sys.executable, "-B", *sys.argv[2:]])
"""
