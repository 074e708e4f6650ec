"""Hands a document to another process, so that a crash or a hang costs only that file."""

import atexit
import contextlib
import os
import pickle
import subprocess
import sys
import threading
import time

from crawlerproj.document_types import INSTALL_COMMAND, is_installed
from crawlerproj.extract.model import ExtractOptions, ParsedPage, UnreadableDocument
from crawlerproj.records import Body, printable

MOST_SECONDS = 120
MOST_BYTES = 2 * 2**30


class DocumentProcesses:
    """Keeps a process for each thread that reads at the same time, and replaces those that die."""

    def __init__(self, most_seconds: int = MOST_SECONDS, most_bytes: int = MOST_BYTES) -> None:
        self._most_seconds, self._most_bytes = most_seconds, most_bytes
        self._idle: list[subprocess.Popen[bytes]] = []
        self._busy: set[subprocess.Popen[bytes]] = set()
        self._lock, self._is_closed = threading.Lock(), False

    def read(self, body: Body, url: str, extraction: ExtractOptions | None) -> ParsedPage:
        """Parses a document, and blocks meanwhile. Raises `UnreadableDocument`."""
        process, started = self._take(), time.monotonic()
        assert process.stdin
        assert process.stdout
        deadline = threading.Timer(self._most_seconds, process.kill)
        deadline.daemon = True
        deadline.start()
        try:
            pickle.dump((body, url, extraction), process.stdin)
            process.stdin.flush()
            answer: ParsedPage | str = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            _end(process)
            answer = f"its reader crashed, or needed over {self._most_bytes // 2**20:,} MiB"
            if time.monotonic() - started >= self._most_seconds:
                answer = f"it was not read within {self._most_seconds} s"
        finally:
            deadline.cancel()
            with self._lock:
                self._busy.discard(process)
        with self._lock:
            self._idle.append(process)
        if isinstance(answer, str):
            raise UnreadableDocument(printable(answer))
        return answer

    def close(self) -> None:
        """Ends every process. Documents that are being read fail, and so do later ones."""
        with self._lock:
            self._is_closed = True
            for process in self._busy:
                process.kill()
            while self._idle:
                _end(self._idle.pop())

    def _take(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._is_closed:
                raise UnreadableDocument("the crawl stopped")
            while self._idle and self._idle[-1].poll() is not None:
                _end(self._idle.pop())
            process = self._idle.pop() if self._idle else self._start()
            self._busy.add(process)
            return process

    def _start(self) -> "subprocess.Popen[bytes]":
        if not is_installed():
            raise UnreadableDocument(f"it needs the extra `documents`: {INSTALL_COMMAND}")
        program = "from crawlerproj.extract.documents.worker import main;"
        program += f"main({self._most_bytes}, {self._most_seconds})"
        return subprocess.Popen(
            [sys.executable, "-P", "-c", program],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Our own path, which under Scrapyd holds the project's egg.
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with contextlib.suppress(OSError):
            pipe.close()
    process.wait()


SHARED = DocumentProcesses()  # For whatever reads a stored document again, such as an export.
atexit.register(SHARED.close)
