"""What the store needs of a database. Its SQL is that which SQLite and PostgreSQL share."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from crawlerproj.errors import UsageError

SCHEMA_VERSION = 3  # SQLite's: schema/N.sql makes format N of the one before.

Values = Sequence[object]
P = ParamSpec("P")
T = TypeVar("T")


class Database(ABC):
    """A connection to the ledger's database.

    Parameters are `?` or `?N`. Every fault is raised as a `CrawlError`.
    """

    @abstractmethod
    def rows(self, sql: str, *values: object) -> Iterator[Any]:
        """Runs a query and yields its rows.

        They may all be in memory at once, so a query that grows with the crawl has a LIMIT.
        """

    def row(self, sql: str, *values: object) -> Any:
        return next(self.rows(sql, *values), None)

    @abstractmethod
    def write(self, sql: str, *values: object) -> int:
        """Runs a statement, and returns the number of rows that it changed."""

    @abstractmethod
    def write_many(self, sql: str, rows: Iterable[Values]) -> None: ...

    @abstractmethod
    def insert(self, sql: str, *values: object) -> int:
        """Runs an INSERT, and returns the new row's id."""

    @abstractmethod
    def commit(self) -> None:
        """Makes all that was written so far survive a kill."""

    @abstractmethod
    def close(self) -> None:
        """Closes the connection, and drops what was not committed."""

    def prepare_to_close(self) -> None:  # noqa: B027
        """Starts, in the background, work that `close` would otherwise have to do."""

    def atomically(self, work: Callable[[], T]) -> T:
        """Runs `work` in a transaction, committed whole or not at all.

        It may be run more than once.
        """
        return work()

    async def transact(self, work: Callable[[], T]) -> T:
        """Runs `work` as `atomically` does, without blocking the event loop.

        Calls finish in order.
        """
        return work()

    def fit(self, text: str) -> str:
        """Shortens a text to fit in an index. Texts that differ stay different."""
        return text


class _HasDatabase(Protocol):
    _db: Any


S = TypeVar("S", bound=_HasDatabase)


def atomic(
    method: Callable[Concatenate[S, P], T],
) -> Callable[Concatenate[S, P], Coroutine[Any, Any, T]]:
    """Makes a method one awaitable transaction."""

    def transact(self: S, /, *args: P.args, **kwargs: P.kwargs) -> Coroutine[Any, Any, T]:
        database: Database = self._db
        return database.transact(functools.partial(method, self, *args, **kwargs))

    functools.update_wrapper(transact, method)
    return transact


def check_version(where: object, found: int, newest: int) -> None:
    if found > newest:
        raise UsageError(
            f"{where} was written by a newer crawlerproj (format {found}; this one reads up to"
            f" {newest}). Upgrade, or start another crawl."
        )
