"""Builds PostgreSQL statements from the SQL that the store shares with SQLite."""

import functools
import re
from collections.abc import Iterable

from crawlerproj.store.database import Values


class PendingId(int):
    """Stands for the id of a row that an earlier part of the same statement inserts."""

    __slots__ = ()


class CombinedWrites:
    """Collects writes, to send them as the WITH clauses of one statement.

    The writes all see one snapshot, so none may read or change a row that another one changes.
    """

    def __init__(self) -> None:
        self._parts: list[tuple[str, tuple[int | None, ...]]] = []
        self._values: list[object] = []

    def add(self, sql: str, values: Values) -> PendingId:
        """Adds a write. The result may be a value in later ones, if this one returns `id`."""
        sources = tuple(int(x) if isinstance(x, PendingId) else None for x in values)
        self._parts.append((sql, sources))
        self._values += (x for x in values if not isinstance(x, PendingId))
        return PendingId(len(self._parts))  # From 1, so that it is true, as a real id is.

    def clauses(self, after: int) -> tuple[str, list[object]]:
        """The clauses and their values, for a statement that has `after` values before these."""
        return _clauses(tuple(self._parts), after), self._values


@functools.lru_cache(maxsize=64)
def _clauses(parts: tuple[tuple[str, tuple[int | None, ...]], ...], used: int) -> str:
    clauses = []
    for number, (sql, sources) in enumerate(parts, 1):
        marks = []
        for source in sources:
            used += source is None
            marks.append(f"?{used}" if source is None else f"(SELECT id FROM write_{source})")
        clauses.append(f"write_{number} AS ({_with_marks(sql, marks)})")
    return ", ".join(clauses)


def _with_marks(sql: str, marks: list[str]) -> str:
    return re.sub(r"\$(\d+)", lambda mark: marks[int(mark[1]) - 1], numbered(sql))


@functools.lru_cache(maxsize=512)
def numbered(sql: str) -> str:
    """Numbers a statement's parameters. As in SQLite, a bare `?` follows the highest so far."""
    highest = 0

    def number(mark: re.Match[str]) -> str:
        nonlocal highest
        own = int(mark[1] or highest + 1)
        highest = max(highest, own)
        return f"${own}"

    return re.sub(r"\?(\d*)", number, sql)


def plain(values: Iterable[object]) -> list[object]:
    """Converts parameters: psycopg would send an enum's name, and PostgreSQL's text has no NUL."""
    return [
        str(x).replace("\0", "\ufffd")
        if isinstance(x, str)
        else int(x)
        if isinstance(x, int)
        else x
        for x in values
    ]
