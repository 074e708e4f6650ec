"""The garbage collector's settings for a process that does nothing but crawl."""

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def importing() -> Iterator[None]:
    """Imports make many objects and no garbage, and a page's objects are freed by their counts."""
    gc.disable()
    try:
        yield
    finally:
        imports_are_done()


def imports_are_done() -> None:
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
