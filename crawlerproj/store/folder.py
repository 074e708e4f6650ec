"""A crawl's folder: its lock, its ledger, and which of its files are ours."""

import contextlib
import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from crawlerproj.errors import DamagedLedger, StorageError, UsageError
from crawlerproj.store.chunk_ids import ChunkIds
from crawlerproj.store.damaged_folder import has_own_report, set_aside
from crawlerproj.store.database import Database
from crawlerproj.store.memos import Memos
from crawlerproj.store.runs import Runs
from crawlerproj.store.sqlite import SqliteDatabase
from crawlerproj.store.view import RunView

LEDGER = "crawl.db"
SEARCH_INDEX = ".crawlerproj.search"
_LOCK = ".crawlerproj.lock"


class FolderInUse(UsageError):
    pass


class Folder:
    """An open crawl folder with its ledger.

    With `lock`, no other process may crawl into the folder or export from it meanwhile. With
    `fresh` too, a damaged ledger is moved to the folder `set_aside`, and a new one is made.
    """

    set_aside: Path | None = None
    _file_prefix = ""  # Comes before its files' names, in a ledger that serves several folders.

    def __init__(
        self, path: Path, *, lock: bool = False, create: bool = False, fresh: bool = False
    ) -> None:
        self.path = path
        if not create and not (path / LEDGER).is_file():
            raise UsageError(f"There is no crawl in {path}: it has no {LEDGER}.")
        with contextlib.ExitStack() as opened:
            if lock:
                opened.callback(take_lock(path).release)
            try:
                self.database: Database = self._open_ledger(create=create, fresh=fresh)
            except DamagedLedger:
                if not (fresh and lock):
                    raise
                with self.writing():
                    self.set_aside = set_aside(path / LEDGER)
                self.database = SqliteDatabase(path / LEDGER, create=True)
            opened.callback(lambda: self.database.close())
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._opened.close()

    @property
    def runs(self) -> Runs:
        return Runs(self.database)

    def view(self, run: int) -> RunView:
        return RunView(self.database, run)

    def memos(self, run: int) -> Memos:
        return Memos(self.database, run)

    def chunk_ids(self, run: int) -> ChunkIds:
        return ChunkIds(self.database, run)

    def has_workers(self) -> bool:
        """Whether other processes are crawling into its ledger."""
        return False

    def own_files(self) -> Iterator[str]:
        return (name for (name,) in self.database.rows("SELECT name FROM files"))

    def check_free(self, names: Iterable[str]) -> None:
        """Refuses names that someone else's files have. A folder, such as `html/`, is shared."""
        for name in names:
            path = self.path / name
            taken = os.path.lexists(path) and not (name.endswith("/") and path.is_dir())
            sql = "SELECT 1 FROM files WHERE name = ?"
            if taken and not self.database.row(sql, self._file_prefix + name):
                raise UsageError(
                    f"{path} was not written by this crawl, and would be overwritten."
                    " Move it away, or choose another `out`."
                )

    def claim(self, names: Iterable[str]) -> None:
        """Records files as ours.

        Call it before they are written, so that a kill leaves none that seems foreign.
        """
        sql = "INSERT INTO files VALUES (?) ON CONFLICT DO NOTHING"
        self.database.write_many(sql, ((self._file_prefix + name,) for name in names))
        self.database.commit()

    def remove(self, names: Collection[str]) -> None:
        with self.writing():
            for name in names:
                path = self.path / name
                # The names come from a database, which may be anyone's.
                if path.parent.resolve().is_relative_to(self.path.resolve()):
                    path.unlink(missing_ok=True)
        inside = (Path(name) for name in names if ".." not in name.split("/"))
        parents = {it for path in inside if not path.is_absolute() for it in path.parents}
        for parent in sorted(parents - {Path()}, reverse=True):
            with contextlib.suppress(OSError):  # It holds other files too.
                (self.path / parent).rmdir()
        sql = "DELETE FROM files WHERE name = ?"
        self.database.write_many(sql, ((self._file_prefix + name,) for name in names))
        self.database.commit()

    def forget(self) -> None:
        """Removes all that is ours, and starts an empty ledger."""
        self.remove(list(self.own_files()))
        self.database.close()
        with self.writing():
            for suffix in ("-wal", "-shm", ""):
                (self.path / f"{LEDGER}{suffix}").unlink(missing_ok=True)
            for suffix in ("-journal", ""):
                (self.path / f"{SEARCH_INDEX}{suffix}").unlink(missing_ok=True)
        self.database = SqliteDatabase(self.path / LEDGER, create=True)

    def copy_ledger(self, path: Path) -> None:
        assert isinstance(self.database, SqliteDatabase)
        self.database.copy_to(path)

    def reopen(self) -> None:
        """Goes back to the last commit, after an error."""
        self.database.close()
        self.database = SqliteDatabase(self.path / LEDGER)

    def _open_ledger(self, *, create: bool, fresh: bool) -> Database:
        """Opens the ledger, and reads what the first steps need, so that damage shows here."""
        ledger = self.path / LEDGER
        database = SqliteDatabase(ledger, create=create, is_ours=lambda: has_own_report(self.path))
        with contextlib.ExitStack() as opened:
            opened.callback(database.close)
            if fresh:  # It goes on to remove our files, and then the ledger.
                if database.row("PRAGMA integrity_check(files)") != ("ok",):
                    raise DamagedLedger(ledger, "its list of files can't be read")
            else:
                try:
                    Runs(database).latest()
                    Runs(database).latest_good()
                except (ValueError, TypeError):
                    raise DamagedLedger(ledger, "a run's options can't be read") from None
            opened.pop_all()
        return database

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageError(f"Can't write to {self.path}: {error.strerror}.") from error


def take_lock(path: Path, patience: float = 0) -> FileLock:
    lock = FileLock(path / _LOCK, thread_local=False)
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=patience)
    except Timeout:
        raise FolderInUse(
            f"{path} is in use by another crawl. Wait for it, or choose another `out`."
        ) from None
    except OSError as error:
        raise UsageError(f"out: can't use {path} as a folder: {error.strerror}.") from None
    return lock
