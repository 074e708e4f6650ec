"""A PostgreSQL server of a test's own, on loopback, which it may restart."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg

from crawlerproj.store.postgres.folder import schema_of

PASSWORD = "s3cret/pass word"
_ESCAPED = "s3cret%2Fpass%20word"


def find_postgres() -> Path | None:
    """The folder of the server's programs. Debian keeps them off the PATH."""
    if on_path := shutil.which("initdb"):
        return Path(on_path).resolve().parent
    return max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)


def count_workers(store: str, crawl_id: str) -> int:
    with psycopg.connect(store) as connection:
        try:
            sql = f"SELECT count(*) FROM {schema_of(crawl_id)}.workers"
            return connection.execute(sql).fetchone()[0]
        except psycopg.errors.UndefinedTable:
            return 0


class Postgres:
    def __init__(self, programs: Path, *, durable: bool = False) -> None:
        self._programs, self._durable = programs, durable
        self._user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        self._folder = Path(tempfile.mkdtemp(prefix="crawlerproj-postgres-"))
        if self._user:
            shutil.chown(self._folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"postgresql://crawler:{_ESCAPED}@127.0.0.1:{self.port}/postgres"
        (self._folder / "password").write_text(PASSWORD)
        login = ("-U", "crawler", "--pwfile=password", "-A", "scram-sha-256")
        self._run("initdb", "-D", "data", "--no-sync", "-E", "UTF8", "--no-locale", *login)
        self.start()

    def start(self) -> None:
        settings = f"-h 127.0.0.1 -p {self.port} -k '' -c fsync={self._durable}"
        self._run("pg_ctl", "-D", "data", "-l", "log", "-o", settings, "start")

    @property
    def pid(self) -> str:
        return (self._folder / "data/postmaster.pid").read_text().split()[0]

    def size(self) -> int:
        with psycopg.connect(self.url) as connection:
            return connection.execute("SELECT pg_database_size('postgres')").fetchone()[0]

    def crash(self) -> None:
        """Stops it with no checkpoint, so that it has to recover."""
        self._run("pg_ctl", "-D", "data", "-m", "immediate", "stop")

    def restart(self) -> None:
        """As an upgrade does, with a last word to each client."""
        self._run("pg_ctl", "-D", "data", "-m", "fast", "stop")
        self.start()

    def close(self) -> None:
        if (self._folder / "data/postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self._folder)

    def _run(self, program: str, *arguments: str) -> None:
        subprocess.run(
            [self._programs / program, *arguments],
            cwd=self._folder,
            user=self._user,
            check=True,
            stdout=subprocess.DEVNULL,
        )
