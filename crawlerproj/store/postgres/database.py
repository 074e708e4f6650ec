"""A connection to PostgreSQL that outlasts the server's restarts."""

import asyncio
import functools
import hashlib
import itertools
import logging
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict

from crawlerproj.errors import LeftBehind, StorageError, UsageError
from crawlerproj.records import printable
from crawlerproj.store.database import Database, Values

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
    -- Nor a machine that has vanished the crawl's gate, which by default it would for two hours.
    SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 3; SET tcp_keepalives_count = 3;
    SET tcp_user_timeout = 20000;
    SET client_encoding = 'UTF8';
    -- Plans are made while the tables are still empty, and every query has an index to use.
    SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;
"""
_NO_USE_WAITING = re.compile(r"authentication|password|does not exist|pg_hba|permission|certif")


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
        self._turn = threading.RLock()
        self._thread = ThreadPoolExecutor(1, "crawlerproj-store")
        self._working = self._begun = False
        try:
            self._connect(_FIRST_PATIENCE, first=True)
        except StorageError as error:
            raise UsageError(f"store: {error}") from None
        except UnicodeError:
            raise UsageError("store: its host is not a valid name") from None

    def rows(self, sql: str, *values: object) -> Iterator[Any]:
        if not self._working_here():
            return self.atomically(lambda: self.rows(sql, *values))
        return iter(self._cursor.execute(_numbered(sql), _plain(values)).fetchall())

    def locked(self, sql: str, *values: object) -> list[Any]:
        """Runs a statement that writes or takes locks, and returns its rows."""
        if not self._working_here():
            return self.atomically(lambda: self.locked(sql, *values))
        self._begin()
        return list(self.rows(sql, *values))

    def write(self, sql: str, *values: object) -> int:
        if not self._working_here():
            return self.atomically(lambda: self.write(sql, *values))
        self._begin()
        return self._cursor.execute(_numbered(sql), _plain(values)).rowcount

    def write_many(self, sql: str, rows: Iterable[Values]) -> None:
        remaining = iter(rows)
        while batch := list(itertools.islice(remaining, 1000)):
            self.atomically(functools.partial(self._write_batch, sql, batch))

    def insert(self, sql: str, *values: object) -> int:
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
        return await asyncio.get_running_loop().run_in_executor(self._thread, self.atomically, work)

    def atomically(self, work: Callable[[], T]) -> T:
        with self._turn:
            if self._working:
                return work()
            self._working, self.attempts = True, 0
            try:
                return self._keep_trying(work)
            finally:
                self._working = False

    def _working_here(self) -> bool:
        with self._turn:  # Another thread's work has ended by the time that we get it.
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


@functools.lru_cache(maxsize=512)
def _numbered(sql: str) -> str:
    """Numbers a statement's parameters. As in SQLite, a bare `?` follows the highest so far."""
    highest = 0

    def number(mark: re.Match[str]) -> str:
        nonlocal highest
        own = int(mark[1] or highest + 1)
        highest = max(highest, own)
        return f"${own}"

    return re.sub(r"\?(\d*)", number, sql)


def _plain(values: Iterable[object]) -> list[object]:
    """Converts parameters: psycopg would send an enum's name, and PostgreSQL's text has no NUL."""
    return [
        str(x).replace("\0", "\ufffd")
        if isinstance(x, str)
        else int(x)
        if isinstance(x, int)
        else x
        for x in values
    ]
