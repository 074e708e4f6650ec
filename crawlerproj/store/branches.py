"""The ledger as trap control uses it: which pages are productive, and which URLs are held back."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from crawlerproj.records import Fate, Hold, Lease
from crawlerproj.store.codec import Packer, to_fate
from crawlerproj.store.database import Database, atomic


class Released(NamedTuple):
    id: int
    host: str
    depth: int
    account: int


class Productive(NamedTuple):
    id: int
    account: int | None
    standing: int
    suspicion: str | None


class Branches:
    """Reads and writes trap control's columns for one run.

    A held URL is still `queued`, but is not leased until it is released.

    Holds are written as numbers in the SQL, which lets SQLite use their partial indexes.
    """

    def __init__(self, database: Database, run: int) -> None:
        self._db, self._run = database, run
        self._packer = Packer()

    @atomic
    def judge(self, entry: int, account: int, standing: int) -> None:
        self._db.write(
            "UPDATE urls SET account = ?, standing = ? WHERE id = ?", account, standing, entry
        )

    @atomic
    def standing(self, entry: int) -> tuple[int | None, int, bool]:
        """A row's budget id (`account`), its standing and whether it is productive."""
        account, standing, fruitful = self._db.row(
            "SELECT account, standing, fruitful FROM urls WHERE id = ?", entry
        )
        return account, standing, bool(fruitful)

    @atomic
    def mark_productive(self, entry: int | None) -> list[Productive]:
        """Marks a page and its ancestors as productive. Returns those that were not so before."""
        turned = []
        sql = "SELECT parent, id, account, standing, suspicion FROM urls WHERE id = ?"
        while row := self._db.row(f"{sql} AND fruitful = 0", entry):
            self._db.write("UPDATE urls SET fruitful = 1 WHERE id = ?", entry)
            turned.append(Productive._make(row[1:]))
            entry = row[0]
        return turned

    @atomic
    def park(self, lease: Lease, account: int) -> None:
        self._db.write(
            "UPDATE urls SET hold = ?, account = ? WHERE id = ?", Hold.PARKED, account, lease.id
        )

    @atomic
    def waiting_accounts(self) -> set[int]:
        accounts: set[int] = set()
        sql = "SELECT min(account) FROM urls WHERE run = ? AND hold = 3 AND account > ?"
        last = -1  # It hops along the index, so that a long line of URLs costs nothing.
        while (last := self._db.row(sql, self._run, last)[0]) is not None:
            accounts.add(last)
        return accounts

    @atomic
    def parked(self) -> Counter[int]:
        """Counts the parked URLs of each budget."""
        sql = "SELECT account, count(*) FROM urls WHERE run = ? AND hold = 2 GROUP BY account"
        return Counter(dict(self._db.rows(sql, self._run)))

    @atomic
    def release(self, hold: Hold, account: int, count: int, skip: int = 0) -> list[Released]:
        """Releases a budget's `count` oldest held URLs, after `skip` of them."""
        return self._release(
            hold,
            f"run = ? AND hold = {hold:d} AND account = ? ORDER BY id LIMIT ? OFFSET ?",
            *(self._run, account, count, skip),
        )

    @atomic
    def release_children(self, parent: int) -> list[Released]:
        return self._release(Hold.PARKED, "parent = ? AND hold = 2", parent)

    @atomic
    def release_waiting(self, entry: int) -> list[Released]:
        return self._release(Hold.WAITING, "id = ? AND hold = 3", entry)

    @atomic
    def postponed_accounts(self) -> list[int]:
        """The accounts that URLs wait under for the sake of `only`, which are the negative ones."""
        accounts = [0]
        sql = "SELECT max(account) FROM urls WHERE run = ? AND hold = 3 AND account < ?"
        while (account := self._db.row(sql, self._run, accounts[-1])[0]) is not None:
            accounts.append(account)
        return accounts[1:]

    @atomic
    def release_postponed(self, account: int, count: int) -> list[Released]:
        condition = "run = ? AND hold = 3 AND account = ? ORDER BY id LIMIT ?"
        return self._release_postponed(condition, self._run, account, count)

    @atomic
    def release_if_postponed(self, entry: int) -> list[Released]:
        condition = "id = ? AND hold = 3 AND account < 0 AND status IS NULL"
        return self._release_postponed(condition, entry)

    @atomic
    def failed_suspects(self) -> list[tuple[int, str, Fate]]:
        """The id, suspicion and fate of each suspect that failed and has no stale record."""
        rows = self._db.rows(
            """SELECT id, suspicion, outcome, reason, detail, status FROM urls
               WHERE +run = ? AND outcome = 'failed' AND suspicion IS NOT NULL
               AND NOT EXISTS (SELECT 1 FROM pages WHERE pages.id = urls.id)""",
            self._run,
        )
        return [(entry, suspicion, to_fate(*fate)) for entry, suspicion, *fate in rows]

    @atomic
    def change_fates(self, fates: Mapping[int, Fate]) -> None:
        self._db.write_many(
            "UPDATE urls SET outcome = ?, reason = ?, detail = ?, status = ? WHERE id = ?",
            [(*fate, entry) for entry, fate in fates.items()],
        )

    @atomic
    def refuse(self, account: int, fate: Fate) -> None:
        self._db.write(
            """UPDATE urls SET outcome = ?, reason = ?, detail = ?, hold = 0
               WHERE run = ? AND hold = 2 AND account = ?""",
            *(*fate[:3], self._run, account),
        )

    def load(self, name: str) -> bytes | None:
        row = self._db.row("SELECT data FROM learnt WHERE run = ? AND name = ?", self._run, name)
        return self._packer.unpack(row[0]) if row else None

    @atomic
    def save(self, name: str, data: bytes | memoryview) -> None:
        self._db.write(
            """INSERT INTO learnt VALUES (?, ?, ?)
               ON CONFLICT (run, name) DO UPDATE SET data = excluded.data""",
            *(self._run, name, self._packer.pack(data)),
        )

    def _release_postponed(self, condition: str, *values: object) -> list[Released]:
        released = self._release(Hold.WAITING, condition, *values)
        if released:  # Or trap control would take the account for one of its own.
            sql = "UPDATE urls SET account = NULL WHERE id = ? AND account = ?"
            self._db.write_many(sql, [(row.id, row.account) for row in released])
        return released

    def _release(self, hold: Hold, condition: str, *values: object) -> list[Released]:
        rows = self._db.rows(
            f"SELECT id, host, depth, account FROM urls WHERE {condition}", *values
        )
        released = [Released(*row) for row in rows]
        if released:
            self._db.write_many(
                "UPDATE urls SET hold = 0 WHERE id = ?", [row[:1] for row in released]
            )
        return released
