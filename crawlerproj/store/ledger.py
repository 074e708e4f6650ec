"""The ledger as a running crawl uses it: add links, lease URLs, end leases."""

import itertools
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import orjson

from crawlerproj.records import (
    LINK_REASONS,
    Answer,
    Entry,
    Fate,
    Hold,
    Lease,
    Link,
    Outcome,
    Reason,
)
from crawlerproj.rules.cache import change_of, is_lasting
from crawlerproj.store.answers import Answers
from crawlerproj.store.codec import Packer
from crawlerproj.store.database import Database
from crawlerproj.store.runs import Runs
from crawlerproj.store.view import RunView
from crawlerproj.urls import host_of, natural_key

_FETCHES_A_COMMIT = 16  # On a fast site the clock alone would leave many to a kill.
_QUEUED = Fate(Outcome.QUEUED)
_LEASES = """
    SELECT u.id, u.url, u.key, u.host, u.depth, u.place, p.url, u.requested_url, u.hops, u.laps,
           u.parent, coalesce(p.standing, 0), coalesce(p.fruitful, 0)
    FROM urls u LEFT JOIN urls p ON p.id = u.parent
"""


class Source(NamedTuple):
    """How some links were come by."""

    depth: int  # Theirs, not their parent's.
    parent: int | None = None
    requested_url: str | None = None
    hops: int = 0
    laps: int = 0


class StoredPage(NamedTuple):
    record: bytes
    original: bytes  # The record before the pipelines.
    content_hash: str
    fingerprint: bytes | None = None


@dataclass(slots=True)
class Added:
    """What some links changed."""

    queued: Counter[str] = field(default_factory=Counter)  # By host.
    promoted: Counter[str] = field(default_factory=Counter)  # Queued before, but deeper.
    moved: list[Lease] = field(default_factory=list)  # Leased before, but deeper.
    waiting: int = 0  # Queued, but held back.
    refused: list[Fate] = field(default_factory=list)


class Ledger:
    """One run. Whatever a method writes is committed whole or not at all.

    The methods are awaitable for the sake of a remote database. SQLite answers in microseconds,
    so they run on the event loop.
    """

    def __init__(self, database: Database, run: int) -> None:
        self._db, self._run = database, run
        self._pack = Packer().pack
        self.answers = Answers(database, run)
        self._view = RunView(database, run)
        (last,) = database.row("SELECT max(place) FROM urls WHERE run = ?", run)
        self._last_ended = 0
        self._fetches = itertools.count(1)
        self._places = itertools.count((last or 0) + 1)

    async def add(self, links: Sequence[Link], source: Source) -> Added:
        """Gives each new page a row, and a known one the better way to it. Harmless to repeat."""
        added = Added()
        best: dict[str, Link] = {}
        for link in links:
            if link.key not in best or (best[link.key].refusal and not link.refusal):
                best[link.key] = link
        known = self._db.rows(
            """SELECT u.key, u.id, u.outcome, u.reason, u.depth, u.hold
               FROM json_each(?) keys CROSS JOIN urls u ON u.run = ? AND u.key = keys.value""",
            *(orjson.dumps(list(best)).decode(), self._run),
        )
        rows = {key: rest for key, *rest in known}
        new = []
        for key, link in best.items():
            if key not in rows:
                new.append(self._new_row(link, source, added))
            elif not link.refusal:
                self._improve(link, source, added, *rows[key])
        if new:
            self._db.write_many(
                """INSERT INTO urls (run, key, url, host, place, outcome, reason, detail,
                                     depth, parent, requested_url, hops, laps, hold, account)
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
                new,
            )
        return added

    async def lease(self, host: str, count: int) -> list[Lease]:
        """The host's next URLs, breadth first."""
        rows = self._db.rows(
            f"""{_LEASES} WHERE u.run = ? AND u.host = ? AND u.outcome = 'queued' AND u.hold = 0
                ORDER BY u.depth, u.place LIMIT ?""",
            *(self._run, host, count),
        )
        leases = [Lease(*row) for row in rows]
        for lease in leases:
            lease.stored = self.answers.find(lease.key)
        self._db.write_many("UPDATE urls SET hold = 1 WHERE id = ?", [(x.id,) for x in leases])
        return leases

    async def finish(self, lease: Lease, fate: Fate, page: StoredPage | None = None) -> None:
        """Ends a lease, together with its page."""
        if lease.tries and next(self._fetches) % _FETCHES_A_COMMIT == 0:
            self._db.commit()
        answer = lease.answer or (Answer() if is_lasting(fate) else None)
        body = answer and self.answers.keep(lease, fate, answer, page and page.content_hash)
        if page:
            original = None if page.original == page.record else self._pack(page.original)
            self._db.write(
                "INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(lease.id, self._run, natural_key(lease.url), lease.url, page.fingerprint),
                *(change_of(lease, page.content_hash), body, self._pack(page.record), original),
            )
        self._db.write(
            """UPDATE urls SET outcome = ?, reason = ?, detail = ?, status = ?, hold = 0,
                               fetches = fetches + ?, ended = ?, rendered = ? WHERE id = ?""",
            *(*fate, int(lease.requested), self._ended(fate)),
            *(int(answer is not None and answer.slots is not None), lease.id),
        )

    async def bounce(
        self, lease: Lease, fate: Fate, entry: int, url: str, source: Source
    ) -> list[tuple[str, int]]:
        """Ends a lease that redirects back to a fetched page, and queues that again at `url`.

        Other pages that were sent the same way get a second chance too. Gives the host and the
        depth of all that it queued.
        """
        await self.finish(lease, fate)
        self._db.write("UPDATE urls SET laps = ? WHERE id = ?", source.laps, lease.id)
        self._db.write(
            "UPDATE urls SET url = ?, requested_url = ?, hops = ? WHERE id = ?",
            *(url, source.requested_url, source.hops, entry),
        )
        again = list(
            self._db.rows(
                """SELECT id, host, depth FROM urls WHERE id = ?
                   UNION SELECT id, host, depth FROM urls
                   WHERE run = ? AND outcome = 'redirected' AND detail = ? AND laps = 0""",
                *(entry, self._run, lease.url),
            )
        )
        self._db.write_many(
            """UPDATE urls SET outcome = 'queued', detail = '', status = NULL, place = ?, laps = ?
               WHERE id = ?""",
            [(next(self._places), source.laps, row) for row, _, _ in again],
        )
        return [(host, depth) for _, host, depth in again]

    async def find(self, key: str) -> Entry | None:
        return self._view.find(key)

    async def page_with(self, fingerprint: bytes) -> str | None:
        """The URL of the collected page with that content."""
        sql = "SELECT url FROM pages WHERE run = ? AND fingerprint = ?"
        row = self._db.row(sql, self._run, fingerprint)
        return row[0] if row else None

    async def off_site(self, host: str) -> list[tuple[Link, Source]]:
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

    async def queued_hosts(self) -> list[str]:
        rows = self._db.rows(
            """SELECT host FROM urls WHERE run = ? AND outcome = 'queued' AND hold = 0
               GROUP BY host ORDER BY min(place)""",
            self._run,
        )
        return [host for (host,) in rows]

    async def skip_queued(self, reason: Reason) -> None:
        self._db.write(
            """UPDATE urls SET outcome = 'skipped', reason = ?, hold = 0
               WHERE run = ? AND outcome = 'queued'""",
            *(reason, self._run),
        )

    async def note(self, topic: str, values: Mapping[str, object]) -> None:
        Runs(self._db).note(self._run, topic, values)

    async def commit(self, seconds: float) -> None:
        """`seconds` is how long the run has taken so far."""
        self._db.write("UPDATE runs SET seconds = ? WHERE id = ?", seconds, self._run)
        self._db.commit()

    def _ended(self, fate: Fate) -> int | None:
        self._last_ended = max(self._last_ended + 1, time.time_ns() // 1000)
        return None if fate.outcome is Outcome.REDIRECTED else self._last_ended

    def _new_row(self, link: Link, source: Source, added: Added) -> tuple[object, ...]:
        host, fate = host_of(link.url), link.refusal or _QUEUED
        held: tuple[Hold, int | None] = (Hold.NONE, None)
        if link.refusal:
            added.refused.append(fate)
        elif link.waits_in is None:
            added.queued[host] += 1
        else:
            added.waiting += 1
            held = (Hold.WAITING, link.waits_in)
        return (self._run, link.key, link.url, host, next(self._places), *fate[:3], *source, *held)

    def _improve(
        self,
        link: Link,
        source: Source,
        added: Added,
        entry: int,
        outcome: str,
        reason: str | None,
        depth: int,
        hold: int,
    ) -> None:
        revived = reason in LINK_REASONS
        if not (revived or (outcome == Outcome.QUEUED and source.depth < depth)):
            return
        self._db.write(
            """UPDATE urls SET outcome = 'queued', reason = NULL, detail = '', place = ?,
                   url = coalesce(?, url), depth = ?, parent = ?, requested_url = ?, hops = ?,
                   laps = ? WHERE id = ?""",
            *(next(self._places), link.url if revived else None, *source, entry),
        )
        if hold == Hold.LEASED:
            added.moved.append(Lease(*self._db.row(f"{_LEASES} WHERE u.id = ?", entry)))
        elif hold == Hold.NONE:
            (added.queued if revived else added.promoted)[host_of(link.url)] += 1
