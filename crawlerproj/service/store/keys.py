"""The tables of API keys and dashboard sessions. Only hashes of their secrets are stored."""

import hashlib
import secrets
import time
from collections.abc import Iterable

from crawlerproj.service.records import Key
from crawlerproj.service.store.database import Table

SESSION_SECONDS = 12 * 3600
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

    def sign_in(self, key: Key) -> str:
        session, now = secrets.token_urlsafe(32), time.time()
        self._db.run("DELETE FROM sessions WHERE expires_at < ?", now)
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


def _hashed(secret: str) -> str:
    """Hashes a secret for storage. A fast hash will do, because secrets are long and random."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
