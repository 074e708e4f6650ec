"""Learns which kinds of URL give the pages that `only` asks for, so that the others can wait."""

import re
import zlib
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from crawlerproj.urls import split

_SCOUTS_AT_A_DEPTH = 4
_SCOUTS = 12  # Over all depths, or a blog's endless pages would each bring their own.
_MOST_COUNTED = 100_000
_MANY_WORDS = 3
_DEPTHS = 256
_EXTENSION = re.compile(r"\.[a-z]{2,5}$")
_WORD = re.compile(r"[^-_+]+")
_NUMBER = re.compile(r"[0-9]+")


def kind_of(url: str) -> int:
    """A number for the URLs with the same host, first folder, shape of name and parameters."""
    _, host, target = split(url)
    path, _, query = target.partition("?")
    *folders, name = path.strip("/").split("/")
    extension = "".join(_EXTENSION.findall(name))
    shape = (
        host,
        [_NUMBER.sub("0", folder) for folder in folders[:1]],
        len(folders),
        extension,
        name.removesuffix(extension)[-1:].isdigit(),
        len(_WORD.findall(name)) >= _MANY_WORDS,
        sorted({pair.partition("=")[0] for pair in query.split("&")}),
    )
    return zlib.crc32(ascii(shape).encode())


class Line(NamedTuple):
    """The URLs of one kind at one depth. Where kinds look alike, depth still tells them apart."""

    kind: int
    depth: int

    @classmethod
    def of(cls, url: str, depth: int) -> "Line":
        return cls(kind_of(url), min(depth, _DEPTHS - 1))

    @classmethod
    def with_account(cls, account: int) -> "Line":
        return cls(*divmod(-1 - account, _DEPTHS))

    @property
    def account(self) -> int:
        """What its URLs wait under in the ledger. Trap control's waiting URLs have no negative."""
        return -1 - (self.kind * _DEPTHS + self.depth)


class Prospects:
    """Lets a few scouts of each kind of URL go first, and the rest once that kind has paid."""

    def __init__(self) -> None:
        self._giving: set[int] = set()
        self._leading: set[int] = set()  # Kinds that have linked to a wanted page.
        self._scouts: Counter[Line | int] = Counter()
        self._let_in: Counter[Line] = Counter()

    def note_wanted(self, url: str, parent: str | None) -> None:
        self._giving.add(kind_of(url))
        if parent:
            self._leading.add(kind_of(parent))

    def must_wait(self, line: Line) -> bool:
        """Whether a new URL should wait. If not, it may be counted as a scout."""
        if line.kind in self._giving:
            return False
        if self._scouts[line] >= _SCOUTS_AT_A_DEPTH or self._scouts[line.kind] >= _SCOUTS:
            return True
        if len(self._scouts) > _MOST_COUNTED:
            self._scouts.clear()
        self._scouts.update((line, line.kind))
        return False

    def next_turns(self, waiting: Collection[Line]) -> dict[Line, int]:
        """How many URLs to let in from which lines, when nothing else is left.

        Turns grow, so that a crawl which needs every URL in the end is seldom idle.
        """
        best = max(map(self._promise, waiting), default=None)
        turns = {
            line: max(_SCOUTS_AT_A_DEPTH, self._let_in[line] // 2)
            for line in sorted(waiting)
            if self._promise(line) == best
        }
        self._let_in.update(turns)
        return turns

    def _promise(self, line: Line) -> bool:
        return line.kind in self._leading or line.kind in self._giving
