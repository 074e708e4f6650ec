"""A process that parses pages. It ends with its input, so it never outlives the crawl."""

import os
import pickle
import signal
import struct
import sys
from typing import NamedTuple

from crawlerproj.engine.startup import imports_are_done
from crawlerproj.extract import ExtractOptions, ParsedPage, parse_body, saving
from crawlerproj.records import Body, describe
from crawlerproj.store.codec import Packer

LENGTH = struct.Struct("<Q")
OUT_OF_MEMORY = 12  # The exit status.
_pack = Packer().pack


class Read(NamedTuple):
    """A parsed page, with it and its body compressed as the ledger keeps them."""

    parsed: ParsedPage
    packed_page: bytes
    packed_body: bytes


def read(body: Body, url: str, extraction: ExtractOptions | None, rendered: bool) -> Read | str:
    """Parses one page. Returns the result, or a message that says why it could not be parsed."""
    try:
        parsed = parse_body(body, url, extraction, rendered)
        return Read(parsed, _pack(saving.save(parsed)), _pack(body.data))
    except MemoryError:
        raise  # It is no fault of the page's.
    except Exception as error:
        return describe(error)


def frame(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(data)) + data


def main() -> None:
    """Answers the arguments of each `read` with its result."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the crawl's to handle.
    imports_are_done()
    tasks, answers = sys.stdin.buffer, sys.stdout.buffer
    answer: object = None  # The first says that we are ready.
    try:
        while True:
            answers.write(frame(answer))
            answers.flush()
            (size,) = LENGTH.unpack(tasks.read(LENGTH.size))
            answer = read(*pickle.loads(tasks.read(size)))
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    except (OSError, EOFError, struct.error, pickle.UnpicklingError):
        os._exit(0)  # Nobody is left to flush the output to.
