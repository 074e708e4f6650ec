"""The process that reads documents, one after another, within a bound on its memory."""

import contextlib
import os
import pickle
import signal
import sys
from collections.abc import Iterator

from crawlerproj.extract.documents.page import read_document
from crawlerproj.extract.model import UnreadableDocument
from crawlerproj.records import describe


def main(most_bytes: int, most_seconds: int) -> None:
    """Answers the arguments of each `read_document` with its result, or with why there is none."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the crawl's to handle.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not pass for an answer.
    if sys.platform == "linux":
        import resource

        allowed = resource.getrlimit(resource.RLIMIT_DATA)[0]
        most = most_bytes if allowed == resource.RLIM_INFINITY else min(allowed, most_bytes)
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    while True:
        arguments = pickle.load(sys.stdin.buffer)  # At the input's end, its error ends us.
        answer: object
        with _ending_with_parent(most_seconds):
            try:
                answer = read_document(*arguments)
            except MemoryError:
                raise
            except Exception as error:
                answer = str(error) if isinstance(error, UnreadableDocument) else describe(error)
        pickle.dump(answer, answers)
        answers.flush()


@contextlib.contextmanager
def _ending_with_parent(most_seconds: int) -> Iterator[None]:
    """Has the kernel end this process, since native code may never come back to Python.

    On Linux, SIGIO does so as soon as the input closes. Elsewhere the alarm does, later.
    """
    if sys.platform == "win32":
        yield
        return
    import fcntl
    import select

    flags = fcntl.fcntl(0, fcntl.F_GETFL)
    fcntl.fcntl(0, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(0, fcntl.F_SETFL, flags | os.O_ASYNC)
    if select.select([0], [], [], 0)[0]:  # It has closed already.
        sys.exit()
    signal.alarm(2 * most_seconds)
    yield
    signal.alarm(0)
    fcntl.fcntl(0, fcntl.F_SETFL, flags)
