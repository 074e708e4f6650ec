"""Writing to a pipe from a thread."""

import os
import threading

from crawlerproj.engine.ipc.pipe import Outlet


def test_a_full_pipe_that_does_not_block_is_waited_for():
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    data, broken = b"x" * 2**20, threading.Event()

    Outlet(writing, lambda _error: broken.set()).send(data, lambda: os.close(writing))

    assert not broken.wait(0.1)
    with os.fdopen(reading, "rb") as pipe:
        assert pipe.read() == data
