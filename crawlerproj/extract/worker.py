"""A process that reads pages. It ends with its input, so it never outlives the crawl."""

import gc
import os
import pickle
import signal
import struct
import sys

from crawlerproj.extract.page import read_page
from crawlerproj.records import describe

LENGTH = struct.Struct("<Q")


def frame(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(data)) + data


def main() -> None:
    """Answers the arguments of each `read_page` with its result, or with its error in words."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the crawl's to handle.
    gc.freeze()
    gc.set_threshold(20_000)
    tasks, answers = sys.stdin.buffer, sys.stdout.buffer
    answer: object = None  # The first says that we are ready.
    try:
        while True:
            answers.write(frame(answer))
            answers.flush()
            (size,) = LENGTH.unpack(tasks.read(LENGTH.size))
            arguments = pickle.loads(tasks.read(size))
            try:
                answer = read_page(*arguments)
            except Exception as error:
                answer = describe(error)
    except (OSError, EOFError, struct.error, pickle.UnpicklingError):
        os._exit(0)  # Nobody is left to flush the output to.
