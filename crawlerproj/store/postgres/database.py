"""A connection to PostgreSQL that outlasts the server's restarts."""

import asyncio
import contextlib
import functools
import hashlib
import itertools
import logging
import re
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict

from crawlerproj.errors import LeftBehind, StorageError, UsageError
from crawlerproj.records import printable
from crawlerproj.store.database import Database, Values
from crawlerproj.store.postgres.statements import CombinedWrites, numbered, plain

T = TypeVar("T")

logger = logging.getLogger("crawlerproj")

_PATIENCE = 15 * 60.0  # Seconds, for a server that is down.
_FIRST_PATIENCE = 5.0  # It may be restarting just as this process joins, or not be there at all.
_HURRIED_PATIENCE = 2.0
_RETRY_EVERY = 0.25
_LONGEST_INDEXED = 2000  # Bytes. An entry of a B-tree has room for about 2,700.
_UNLESS_GIVEN = {
    "application_name": "crawlerproj",
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 3,
    "tcp_user_timeout": 20_000,
}
_SESSION = """
    SET search_path = "{schema}";
    SET default_transaction_isolation = 'read committed';
    SET client_min_messages = error;
    -- A process that is frozen in a transaction must not keep its locks.
    SET idle_in_transaction_session_timeout = '10s';
    -- Nor a machine that has vanished the crawl's lock, which by default it would for two hours.
    SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 3; SET tcp_keepalives_count = 3;
    SET tcp_user_timeout = 20000;
    SET client_encoding = 'UTF8';
    -- Plans are made while the tables are still empty, and every query has an index to use.
    SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;
"""
_NO_USE_WAITING = re.compile(r"authentication|password|does not exist|pg_hba|permission|certif")
_LEFT_BEHIND, _UNMET = "CP001", "CP002"  # The SQLSTATEs that the schema's `require` is given.


class PostgresDatabase(Database):
    """A connection to one crawl's schema.

    A statement outside `atomically` is its own transaction.

    Work that a lost connection cut short is run again, although its commit may have gone through.
    """

    def __init__(self, url: str, schema: str) -> None:
        self.schema = schema
        try:
            self._parameters: dict[str, Any] = _UNLESS_GIVEN | conninfo_to_dict(url)
        except psycopg.Error as error:  # What it quotes may be part of a password.
            cause = str(error).partition('"')[0].strip(" :\n")
            raise UsageError(f"store: {cause}") from None
        except UnicodeError:
            raise UsageError("store: its percent-escapes should be of UTF-8") from None
        self.on_reconnect: Callable[[], object] | None = None
        self.fence = ""  # A query that must find a row, or nothing is written.
        self.attempts = 0  # At the present piece of work.
        self._patience = _PATIENCE
        self._lock = threading.RLock()
        self._thread = ThreadPoolExecutor(1, "crawlerproj-store")
        self._working = self._begun = False
        self._combined: CombinedWrites | None = None
        self._postponed: deque[Callable[[], object]] = deque()
        try:
            self._connect(_FIRST_PATIENCE, first=True)
        except StorageError as error:
            raise UsageError(f"store: {error}") from None
        except UnicodeError:
            raise UsageError("store: its host is not a valid name") from None

    def rows(self, sql: str, *values: object) -> Iterator[Any]:
        if not self._working_here():
            return self.atomically(lambda: self.rows(sql, *values))
        assert not self._combined, "A read would miss the writes that are not yet sent."
        return iter(self._cursor.execute(numbered(sql), plain(values)).fetchall())

    def locked(self, sql: str, *values: object) -> list[Any]:
        """Runs a statement that writes or takes locks, and returns its rows."""
        if not self._working_here():
            return self.atomically(lambda: self.locked(sql, *values))
        self._begin()
        return list(self.rows(sql, *values))

    def write(self, sql: str, *values: object) -> int:
        if not self._working_here():
            return self.atomically(lambda: self.write(sql, *values))
        if self._combined:
            self._combined.add(sql, values)
            return -1  # Not known yet.
        self._begin()
        return self._cursor.execute(numbered(sql), plain(values)).rowcount

    def write_alone(self, query: str, *values: object, only_if: str = "true") -> list[Any]:
        """Runs a query that writes, with the fence, in one round trip.

        The query must end where a WHERE can follow.
        Unless a transaction has begun, it is committed at once, and so stays if the work fails.
        """
        if not self._working_here():
            return self.atomically(lambda: self.write_alone(query, *values, only_if=only_if))
        # As a subquery it is checked once, before any row is made, and even if there is none.
        fence = f"require(EXISTS ({self.fence or 'SELECT'}), '{_LEFT_BEHIND}')"
        return list(self.rows(f"{query} WHERE (SELECT {fence} AND {only_if})", *values))

    def write_combined(
        self, work: Callable[[], object], clauses: str, condition: str, *values: object
    ) -> bool:
        """Commits all that `work` writes as one statement. False unless `condition` holds.

        `clauses` begin the statement's WITH, and `values` are theirs. `work` must not read.
        It is to be called inside `atomically`, before any other write.
        """
        assert self._working_here()
        assert not self._begun
        writes = self._combined = CombinedWrites()
        try:
            work()
        finally:
            self._combined = None
        own, more = writes.clauses(after=len(values))
        only_if = f"require({condition}, '{_UNMET}')"
        try:
            self.write_alone(f"WITH {clauses}, {own} SELECT", *values, *more, only_if=only_if)
        except psycopg.Error as error:
            if error.sqlstate != _UNMET:
                raise
            return False
        return True

    def postpone(self, work: Callable[[], object]) -> None:
        """Queues work to be committed before the next `transact`, which raises any error of it."""
        self._postponed.append(work)

    def withdraw(self, work: Callable[[], object]) -> bool:
        """Takes back postponed work. False if it has begun."""
        with contextlib.suppress(ValueError):
            self._postponed.remove(work)
            return True
        return False

    def write_many(self, sql: str, rows: Iterable[Values]) -> None:
        remaining = iter(rows)
        while batch := list(itertools.islice(remaining, 1000)):
            self.atomically(functools.partial(self._write_batch, sql, batch))

    def insert(self, sql: str, *values: object) -> int:
        if self._working_here() and self._combined:
            return self._combined.add(f"{sql} RETURNING id", values)
        return int(self.locked(f"{sql} RETURNING id", *values)[0][0])

    def commit(self) -> None:
        """Does nothing, since each transaction was committed as it ended."""

    def close(self) -> None:
        self.hurry()
        self._thread.shutdown()
        self._connection.close()

    def hurry(self) -> None:
        """Stops waiting long for a server that is down, in a process that was told to stop."""
        self._patience = _HURRIED_PATIENCE

    def fit(self, text: str) -> str:
        data = text.encode()
        if len(data) <= _LONGEST_INDEXED:
            return text
        digest = hashlib.sha256(data).hexdigest()
        return data[: _LONGEST_INDEXED - len(digest)].decode(errors="ignore") + digest

    async def transact(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._in_order, work)

    def atomically(self, work: Callable[[], T]) -> T:
        with self._lock:
            if self._working:
                return work()
            self._working, self.attempts = True, 0
            try:
                return self._keep_trying(work)
            finally:
                self._working = False

    def _in_order(self, work: Callable[[], T]) -> T:
        while self._postponed:
            try:
                postponed = self._postponed.popleft()
            except IndexError:  # The event loop has just withdrawn it.
                break
            self.atomically(postponed)
        return self.atomically(work)

    def _working_here(self) -> bool:
        with self._lock:  # Another thread's work has ended by the time that we get it.
            return self._working

    def _keep_trying(self, work: Callable[[], T]) -> T:
        while True:
            self.attempts += 1
            try:
                if self._connection.closed:
                    self._connect(None)
                result = work()
                if self._begun:
                    self._cursor.execute("COMMIT", prepare=False)
                return result
            except errors.DeadlockDetected:
                self._roll_back()
            except psycopg.Error as error:
                self._roll_back()
                if error.sqlstate == _LEFT_BEHIND:
                    raise LeftBehind from None
                if not self._connection.closed:
                    raise StorageError(f"Can't use the store: {self._cause(error)}.") from None
            except BaseException:
                self._roll_back()
                raise
            finally:
                self._begun = False

    def _write_batch(self, sql: str, batch: list[Values]) -> None:
        # Not `executemany`: the server doesn't time out a client that freezes in pipeline mode.
        for values in batch:
            self.write(sql, *values)

    def _begin(self) -> None:
        """Begins the transaction.

        Reads before the first write need none, which saves two round trips.
        """
        if self._begun:
            return
        self._cursor.execute(f"BEGIN; {self.fence}", prepare=False)
        self._begun = True
        if self._cursor.nextset() and not self._cursor.rowcount:
            raise LeftBehind

    def _roll_back(self) -> None:
        try:
            self._connection.rollback()
        except psycopg.Error:
            self._connection.close()

    def _connect(self, patience: float | None, *, first: bool = False) -> None:
        started = time.monotonic()
        for tries in itertools.count():
            try:
                self._connection = psycopg.connect(autocommit=True, **self._parameters)
                self._cursor = psycopg.RawCursor(self._connection)
                self._cursor.execute(_SESSION.format(schema=self.schema))
                break
            except psycopg.Error as error:
                cause, waited = self._cause(error), time.monotonic() - started
                if (first and _NO_USE_WAITING.search(cause)) or waited > (
                    patience or self._patience
                ):
                    self._patience = 0.0  # Or each piece of work that is queued would wait anew.
                    raise StorageError(f"Can't reach the database: {cause}.") from None
                if not (tries or first):
                    logger.warning("Waiting for the store's database: %s.", cause)
                time.sleep(_RETRY_EVERY)
        if not first:
            logger.info("Connected to the store's database again.")
            if self.on_reconnect:
                self.on_reconnect()

    def _cause(self, error: psycopg.Error) -> str:
        text = str(error).strip().partition("\n")[0]
        for secret in filter(None, map(self._parameters.get, ("password", "sslpassword"))):
            text = text.replace(secret, "***")
        return printable(text).rstrip(".")
