"""The tables of API keys and dashboard sessions. Only hashes of their secrets are stored."""

import hashlib
import secrets
import time
from collections.abc import Iterable

from crawlerproj.service.records import Key
from crawlerproj.service.store.database import Table

SESSION_SECONDS = 12 * 3600
RENEWAL_SECONDS = 7 * 24 * 3600  # How long after it expires a session can be renewed.
_PREFIX = "cp_"
_PREFIX_LENGTH = 10


class KeyTable(Table[Key]):
    name, record = "keys", Key

    def create(self, workspace: str, name: str, scopes: Iterable[str]) -> tuple[Key, str]:
        """Creates a key. Returns its record and its secret, which can't be recovered later."""
        secret = _PREFIX + secrets.token_hex(24)
        key = Key(
            workspace=workspace,
            name=name,
            hash=_hashed(secret),
            prefix=secret[:_PREFIX_LENGTH],
            scopes=list(dict.fromkeys(scopes)),
        )
        return self.add(key), secret

    def list_all(self) -> list[Key]:
        return self._select("1 ORDER BY workspace, created_at")

    def matching(self, text: str) -> list[Key]:
        """Returns the keys whose id, prefix or whole secret equals `text`."""
        return self._select("id = ? OR prefix = ? OR hash = ?", text, text, _hashed(text))

    def revoke(self, key: Key) -> Key:
        return self.change(key, revoked_at=key.revoked_at or time.time())

    def by_secret(self, secret: str) -> Key | None:
        return self._first("hash = ? AND revoked_at IS NULL", _hashed(secret))

    def sign_in(self, key: Key, previous: str = "") -> str:
        """Starts a session in place of the browser's previous one, and returns its secret.

        It renews one of the same key, by keeping its `lineage`, so that its forms stay valid.
        """
        now = time.time()
        self._db.run("DELETE FROM sessions WHERE expires_at < ?", now - RENEWAL_SECONDS)
        sql = "SELECT 1 FROM sessions WHERE hash = ? AND key = ?"
        renews = self._db.run(sql, _hashed(previous), key.id)
        self.sign_out(previous)
        kept = lineage(previous) if renews else secrets.token_urlsafe(32)
        session = f"{secrets.token_urlsafe(32)}.{kept}"
        sql = "INSERT INTO sessions VALUES (?, ?, ?)"
        self._db.run(sql, _hashed(session), key.id, now + SESSION_SECONDS)
        return session

    def sign_out(self, session: str) -> None:
        self._db.run("DELETE FROM sessions WHERE hash = ?", _hashed(session))

    def by_session(self, session: str) -> Key | None:
        return self._first(
            """revoked_at IS NULL
               AND id = (SELECT key FROM sessions WHERE hash = ? AND expires_at > ?)""",
            *(_hashed(session), time.time()),
        )


def lineage(session: str) -> str:
    """Returns the part of a session's secret that its renewals share."""
    return session.rpartition(".")[2]


def _hashed(secret: str) -> str:
    """Hashes a secret for storage. A fast hash will do, because secrets are long and random."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
