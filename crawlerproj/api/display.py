"""A crawl's one line of progress: in a notebook's cell, on a terminal, or nowhere."""

import shutil
import sys
from typing import Any


class ProgressLine:
    """Shows nothing."""

    _ended = False

    def show(self, text: str) -> None:
        if not self._ended:
            self._draw(text, last=False)

    def end(self, text: str) -> None:
        """The first such text stays."""
        if not self._ended:
            self._ended = True
            self._draw(text, last=True)

    def _draw(self, text: str, *, last: bool) -> None:
        pass


class _InCell(ProgressLine):
    _handle: Any = None

    def _draw(self, text: str, *, last: bool) -> None:
        if self._handle:
            self._handle.update({"text/plain": text}, raw=True)
        else:
            display = sys.modules["IPython.display"].display
            self._handle = display({"text/plain": text}, raw=True, display_id=True)


class _OnTerminal(ProgressLine):
    def _draw(self, text: str, *, last: bool) -> None:
        fitting = text[: shutil.get_terminal_size().columns - 1]
        # The cursor goes back, so that whatever else is printed starts at the margin.
        print(f"\x1b[K{fitting}", end="\n" if last and text else "\r", file=sys.stderr, flush=True)


def progress_line(*, wanted: bool, on_terminal: bool) -> ProgressLine:
    if wanted and _in_kernel():
        return _InCell()
    if wanted and on_terminal and sys.stderr and sys.stderr.isatty():
        return _OnTerminal()
    return ProgressLine()


def _in_kernel() -> bool:
    # A kernel has imported IPython already, and nobody else should pay for it.
    if "IPython.display" not in sys.modules:
        return False
    return hasattr(sys.modules["IPython"].get_ipython(), "kernel")
