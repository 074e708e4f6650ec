"""The caller's end of a crawl's process. `engine/child.py` is the other."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import orjson

from crawlerproj.engine.ipc.protocol import STOP, Kind, Order


class CrawlProcess:
    """A fresh interpreter: the reactor can't restart, and a notebook has a loop of its own."""

    def __init__(self, order: Order, cwd: Path) -> None:
        self._owner = os.getpid()
        self._process = subprocess.Popen(
            python_running("crawlerproj.engine.ipc.child"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=cwd,
            env=environment_for(cwd),
            # An interrupt goes to a whole group, but the crawl must hear of it once, from us.
            start_new_session=True,
        )
        assert self._process.stdin
        assert self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self.send(orjson.dumps(order) + b"\n")  # By pipe, since it may hold secrets.

    @property
    def exit_status(self) -> int | None:
        return self._process.returncode

    def send(self, line: bytes) -> None:
        # That it has ended shows when its output does. A fork of the caller has no say.
        with contextlib.suppress(OSError, ValueError):
            if os.getpid() == self._owner:
                self._input.write(line)
                self._input.flush()

    def receive(self) -> tuple[Kind, Any] | None:
        """Waits for the next message. None once there are no more."""
        line = self._output.readline()
        if not line.endswith(b"\n"):
            return None
        kind, value = orjson.loads(line)
        return Kind(kind), value

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        """Stops the crawl if it still runs, and waits. An interrupt meanwhile kills it."""
        if self._output.closed or os.getpid() != self._owner:
            return
        try:
            self.send(STOP)
            while self._output.read(1 << 16):
                pass
            self._process.wait()
        finally:
            self._process.kill()
            self._process.wait()
            self._output.close()
            with contextlib.suppress(OSError):
                self._input.close()


def python_running(module: str) -> list[str]:
    """The command for a fresh interpreter that calls a module's `main`."""
    return [sys.executable, "-P", "-c", f"from {module} import main; main()"]


def environment_for(cwd: Path) -> dict[str, str]:
    """The environment in which such an interpreter finds the caller's packages."""
    return {**os.environ, "PYTHONPATH": _import_path(cwd)}


def _import_path(cwd: Path) -> str:
    """The caller's, less the folders of its own scripts, where one may be named `scrapy.py`."""
    script = getattr(sys.modules.get("__main__"), "__file__", None)
    scripts = {cwd, Path(script).resolve().parent if script else cwd}
    scripts.discard(Path(__file__).resolve().parents[2])
    folders = (Path(entry).resolve() for entry in sys.path)
    return os.pathsep.join(str(folder) for folder in folders if folder not in scripts)
