"""The ledger as a running crawl uses it: add links, lease URLs, end leases."""

import itertools
import time
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson

from crawlerproj.records import (
    LINK_REASONS,
    PLACES_A_RANK,
    CacheWrite,
    Entry,
    Fate,
    Hold,
    Lease,
    Link,
    Outcome,
    Reason,
)
from crawlerproj.rules.cache import change_of, is_lasting
from crawlerproj.store.branches import Branches
from crawlerproj.store.cache import ResponseCache
from crawlerproj.store.codec import Packer, to_fate
from crawlerproj.store.database import Database, atomic
from crawlerproj.store.runs import Runs
from crawlerproj.store.view import RunView
from crawlerproj.urls import host_of, natural_key

_FETCHES_A_COMMIT = 16  # On a fast site the clock alone would leave many to a kill.
_QUEUED = Fate(Outcome.QUEUED)
LEASE_COLUMNS = """
    u.id, u.url, u.key, u.host, u.depth, u.place, p.url, u.requested_url, u.hops, u.laps,
    u.parent, coalesce(p.standing, 0), coalesce(p.fruitful, 0), u.suspicion, u.status IS NOT NULL
"""
_LEASES = f"SELECT {LEASE_COLUMNS} FROM urls u LEFT JOIN urls p ON p.id = u.parent"


class Outdated(Exception):
    """Nothing was written, because another worker has just ended the row in `Lease.leads_to`."""


class Source(NamedTuple):
    """How some links were found."""

    depth: int  # Theirs, not their parent's.
    parent: int | None = None
    requested_url: str | None = None
    hops: int = 0
    laps: int = 0


class NewRow(NamedTuple):
    key: str
    url: str
    host: str
    outcome: Outcome
    reason: Reason | None
    detail: str
    hold: Hold
    account: int | None
    suspicion: str | None
    rank: int


class KnownRow(NamedTuple):
    key: str
    id: int
    outcome: str
    reason: str | None
    depth: int
    hold: int
    is_suspect: bool


class StoredPage(NamedTuple):
    record: bytes
    original: bytes  # The record before the pipelines.
    content_hash: str
    fingerprint: bytes | None = None


@dataclass(slots=True)
class Added:
    """What adding some links changed in the ledger."""

    queued: Counter[str] = field(default_factory=Counter)  # By host.
    promoted: Counter[str] = field(default_factory=Counter)  # Queued before, but deeper.
    moved: list[Lease] = field(default_factory=list)  # Leased before, but deeper.
    waiting: int = 0  # Queued, but held back.
    refused: list[Fate] = field(default_factory=list)


class Ledger:
    """The ledger of one run, for a process that has it to itself.

    `postgres/ledger.py` shares one.
    """

    def __init__(self, database: Database, run: int) -> None:
        self._db, self._run = database, run
        self._pack = Packer().pack
        self.cache, self.branches = ResponseCache(database, run), Branches(database, run)
        self._view = RunView(database, run)
        self._last_ended = 0
        self._fetches = itertools.count(1)
        self._last_place: int | None = None

    @atomic
    def add(self, links: Sequence[Link], source: Source) -> Added:
        """Gives each new page a row, and a known one the better way to it. Harmless to repeat."""
        added, fit = Added(), self._db.fit
        best: dict[str, Link] = {}
        for link in links:
            key = fit(link.key)
            if key not in best or (best[key].refusal and not link.refusal):
                best[key] = link
        while best:
            known = {row.key: row for row in map(KnownRow._make, self._known(list(best)))}
            new = []
            for key, link in best.items():
                if key not in known:
                    new.append(self._new_row(key, link))
                elif not link.refusal:
                    self._improve(known[key], link, source, added)
            forestalled = self._insert(new, source) if new else ()
            for row in new:
                if row.key not in forestalled:
                    _count(row, added)
            best = {key: best[key] for key in forestalled}
        return added

    @atomic
    def lease(self, host: str, count: int) -> list[Lease]:
        """Leases a host's next URLs, breadth first."""
        leases = [Lease(*row) for row in self._take(host, count)]
        self.cache.attach(leases)
        return leases

    @atomic
    def finish(self, lease: Lease, fate: Fate, page: StoredPage | None = None) -> Fate | None:
        """Ends a lease, together with its page. Gives the fate that was written, if one was."""
        return self._finish(lease, fate, page)

    @atomic
    def put_back(self, lease: Lease, status: int | None) -> None:
        """Ends a lease but keeps its URL queued, and waiting, with the answer that it got."""
        if self._finish(lease, Fate(Outcome.QUEUED, status=status), None):
            self._make_wait(lease.id)

    @atomic
    def rows_of(self, keys: Collection[str]) -> dict[str, KnownRow]:
        """The row of each of these pages that has one."""
        fitted = {self._db.fit(key): key for key in keys}
        return {fitted[row.key]: row for row in map(KnownRow._make, self._known(list(fitted)))}

    @atomic
    def bounce(
        self, lease: Lease, fate: Fate, loop: Sequence[Entry], url: str, source: Source
    ) -> list[tuple[str, int]]:
        """Ends a lease that redirects back to the first of `loop`, and queues that again at `url`.

        Other pages that were sent the same way get a second chance too. Gives the host and the
        depth of all that it queued.
        """
        if not self._finish(lease, fate, None):
            return []
        first = loop[0].id
        self._db.write("UPDATE urls SET laps = ? WHERE id = ?", source.laps, lease.id)
        self._db.write(
            "UPDATE urls SET url = ?, requested_url = ?, hops = ? WHERE id = ?",
            *(url, source.requested_url, source.hops, first),
        )
        redirected = "SELECT id, host, depth FROM urls WHERE outcome = 'redirected' AND"
        again = set(self._db.rows(f"{redirected} id = ?", first))
        for step in {lease.url, *(entry.url for entry in loop[1:])}:
            sql = f"{redirected} run = ? AND detail = ? AND laps = 0"
            again.update(self._db.rows(sql, self._run, step))
        steps = {entry.id for entry in loop[1:]}
        queued = sorted(row for row in again if row[0] not in steps)
        for row, _, _ in queued:
            self._requeue(row, source.laps)
        return [(host, depth) for _, host, depth in queued]

    @atomic
    def take_back(self, rows: Sequence[int]) -> list[tuple[str, int, Fate]]:
        """Queues again those rows that failed or redirected with no record, less their answers.

        Gives the host, the depth and the former fate of each.
        """
        sql = """SELECT key, host, depth, laps, outcome, reason, detail, status FROM urls u
                 WHERE id = ? AND outcome IN ('failed', 'redirected')
                 AND NOT EXISTS (SELECT 1 FROM pages p WHERE p.id = u.id)"""
        taken = []
        for row in rows:
            if found := self._db.row(sql, row):
                key, host, depth, laps, *fate = found
                self._requeue(row, laps)
                self._db.write("DELETE FROM answers WHERE key = ?", key)
                taken.append((host, depth, to_fate(*fate)))
        return taken

    @atomic
    def count_fetch(self, entry: int) -> None:
        self._db.write("UPDATE urls SET fetches = fetches + 1 WHERE id = ?", entry)

    @atomic
    def find(self, key: str) -> Entry | None:
        return self._view.find(key)

    @atomic
    def page_with(self, fingerprint: bytes) -> str | None:
        """The URL of the collected page with that content."""
        sql = "SELECT url FROM pages WHERE run = ? AND fingerprint = ?"
        row = self._db.row(sql, self._run, fingerprint)
        return row[0] if row else None

    @atomic
    def off_site(self, host: str) -> list[tuple[Link, Source]]:
        """The links to a host that were refused for being on another site."""
        found: list[tuple[Link, Source]] = []
        for scheme in ("http", "https"):
            rows = self._db.rows(
                """SELECT url, key, depth, parent FROM urls
                   WHERE run = ? AND key >= ? AND key < ? AND reason = 'domain' ORDER BY +place""",
                *(self._run, f"{scheme}://{host}/", f"{scheme}://{host}0"),  # "0" follows "/".
            )
            found += ((Link(url, key), Source(depth, parent)) for url, key, depth, parent in rows)
        return found

    @atomic
    def seed_targets(self) -> list[str]:
        """One URL for each host that a seed redirects to."""
        sql = "SELECT min(url) FROM urls WHERE run = ? AND depth = 0 AND hops > 0 GROUP BY host"
        return [url for (url,) in self._db.rows(sql, self._run)]

    @atomic
    def queued_hosts(self) -> list[str]:
        rows = self._db.rows(
            """SELECT host FROM urls WHERE run = ? AND outcome = 'queued' AND hold = 0
               GROUP BY host ORDER BY min(place)""",
            self._run,
        )
        return [host for (host,) in rows]

    @atomic
    def skip_queued(self, reason: Reason, detail: str = "") -> None:
        self._db.write(
            """UPDATE urls SET outcome = 'skipped', reason = ?, detail = ?, hold = 0, status = NULL
               WHERE run = ? AND outcome = 'queued'""",
            *(reason, detail, self._run),
        )

    @atomic
    def note(self, topic: str, values: Mapping[str, object]) -> None:
        Runs(self._db).note(self._run, topic, values)

    @atomic
    def commit(self, seconds: float) -> None:
        """Commits what was written, together with `seconds`: how long the run has taken so far."""
        self._db.write("UPDATE runs SET seconds = ? WHERE id = ?", seconds, self._run)
        self._db.commit()

    def _known(self, keys: list[str]) -> Any:
        return self._db.rows(
            """SELECT u.key, u.id, u.outcome, u.reason, u.depth, u.hold, u.suspicion IS NOT NULL
               FROM json_each(?) keys CROSS JOIN urls u ON u.run = ? AND u.key = keys.value""",
            *(orjson.dumps(keys).decode(), self._run),
        )

    def _insert(self, rows: list[NewRow], source: Source) -> Collection[str]:
        """Inserts new rows, and returns the keys that another process has added meanwhile."""
        self._db.write_many(
            """INSERT INTO urls (run, place, key, url, host, outcome, reason, detail, hold, account,
                                 suspicion, depth, parent, requested_url, hops, laps)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            [(self._run, self._place_for(row.rank), *row[:-1], *source) for row in rows],
        )
        return ()

    def _take(self, host: str, count: int) -> list[Any]:
        rows = list(
            self._db.rows(
                f"""{_LEASES} WHERE u.run = ? AND u.host = ? AND u.outcome = 'queued' AND u.hold = 0
                    ORDER BY u.depth, u.place LIMIT ?""",
                *(self._run, host, count),
            )
        )
        self._db.write_many("UPDATE urls SET hold = 1 WHERE id = ?", [row[:1] for row in rows])
        return rows

    def _finish(self, lease: Lease, fate: Fate, page: StoredPage | None) -> Fate | None:
        if lease.tries and next(self._fetches) % _FETCHES_A_COMMIT == 0:
            self._db.commit()
        answer = lease.answer or (CacheWrite() if is_lasting(fate) else None)
        body = answer and self.cache.keep(lease, fate, answer, page and page.content_hash)
        if page:
            original = None if page.original == page.record else self._pack(page.original)
            self._db.write(
                "INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(lease.id, self._run, self._db.fit(natural_key(lease.url)), lease.url),
                *(page.fingerprint, change_of(lease, page.content_hash), body),
                *(self._pack(page.record), original),
            )
        self._last_ended = max(self._last_ended + 1, time.time_ns() // 1000)
        ended = None if fate.outcome is Outcome.REDIRECTED else self._last_ended
        rendered = answer is not None and answer.slots is not None
        self._db.write(
            """UPDATE urls SET outcome = ?, reason = ?, detail = ?, status = ?, hold = 0,
                               fetches = fetches + ?, ended = ?, rendered = ? WHERE id = ?""",
            *(*fate, int(lease.requested), ended, int(rendered), lease.id),
        )
        return fate

    def _make_wait(self, entry: int) -> None:
        sql = "UPDATE urls SET hold = 3, ended = NULL, account = coalesce(account, 0) WHERE id = ?"
        self._db.write(sql, entry)

    def _place_for(self, rank: int) -> int:
        return rank * PLACES_A_RANK + self._next_place()

    def _next_place(self) -> int:
        if self._last_place is None:
            sql = "SELECT coalesce(max(place & ?), 0) FROM urls WHERE +run = ?"
            self._last_place = int(self._db.row(sql, PLACES_A_RANK - 1, self._run)[0])
        self._last_place += 1
        return self._last_place

    def _requeue(self, entry: int, laps: int) -> None:
        self._db.write(
            """UPDATE urls SET outcome = 'queued', reason = NULL, detail = '', status = NULL,
                   ended = NULL, place = ?, laps = ?
               WHERE id = ? AND outcome IN ('redirected', 'failed')""",
            *(self._next_place(), laps, entry),
        )

    def _new_row(self, key: str, link: Link) -> NewRow:
        outcome, reason, detail, _ = link.refusal or _QUEUED
        account = None if link.refusal else link.waits_in
        hold = Hold.NONE if account is None else Hold.WAITING
        host = self._db.fit(host_of(link.url))
        fate = (outcome, reason, detail)
        return NewRow(key, link.url, host, *fate, hold, account, link.suspicion, link.rank)

    def _may_change(self, row: KnownRow) -> bool:
        return True

    def _improve(self, row: KnownRow, link: Link, source: Source, added: Added) -> None:
        revived = row.reason in LINK_REASONS
        is_better = revived or (row.outcome == Outcome.QUEUED and source.depth < row.depth)
        if not (is_better and self._may_change(row)):
            return
        self._db.write(
            """UPDATE urls SET outcome = 'queued', reason = NULL, detail = '', place = ?,
                   url = coalesce(?, url), depth = ?, parent = ?, requested_url = ?, hops = ?,
                   laps = ?, suspicion = ? WHERE id = ?""",
            *(self._place_for(link.rank), link.url if revived else None, *source),
            *(link.suspicion, row.id),
        )
        if row.hold == Hold.LEASED:
            added.moved.append(Lease(*self._db.row(f"{_LEASES} WHERE u.id = ?", row.id)))
        elif row.hold == Hold.NONE:
            (added.queued if revived else added.promoted)[self._db.fit(host_of(link.url))] += 1


def _count(row: NewRow, added: Added) -> None:
    if row.outcome is not Outcome.QUEUED:
        added.refused.append(Fate(row.outcome, row.reason, row.detail))
    elif row.hold is Hold.WAITING:
        added.waiting += 1
    else:
        added.queued[row.host] += 1
