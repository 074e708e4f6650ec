"""Standard error during a crawl: a live line on a terminal, and plain lines anywhere else."""

import contextlib
import logging
import sys
from collections.abc import Callable, Iterator

from crawlerproj.controls import without_controls


class _Lines(logging.Handler):
    def __init__(self, *, verbose: bool) -> None:
        super().__init__()
        self._verbose = verbose

    def emit(self, record: logging.LogRecord) -> None:
        if self._verbose or record.levelno >= logging.WARNING or record.name == "crawlerproj":
            # Looked up each time, because the live display replaces it.
            print(without_controls(self.format(record)), file=sys.stderr, flush=True)


@contextlib.contextmanager
def console(*, verbose: bool, live: bool = True) -> Iterator[Callable[[str], None] | None]:
    """Gives a function that shows a line of progress, or None if progress should be logged."""
    root = logging.getLogger()
    root.addHandler(_Lines(verbose=verbose))
    logging.disable(logging.NOTSET if verbose else logging.DEBUG)
    root.setLevel(logging.DEBUG)
    if not (live and sys.stderr.isatty()):
        yield None
        return

    from rich.console import Console
    from rich.status import Status
    from rich.text import Text

    with Status("Starting", console=Console(stderr=True, soft_wrap=True)) as status:
        yield lambda line: status.update(Text(without_controls(line)))
