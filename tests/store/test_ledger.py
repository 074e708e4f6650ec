"""The ledger and its folder, on real SQLite files and a real PostgreSQL."""

import asyncio
import os
import sqlite3
import uuid
from contextlib import closing

import orjson
import pytest

from crawlerproj.errors import StorageError, UsageError
from crawlerproj.options import Options
from crawlerproj.records import (
    Body,
    CacheWrite,
    Fate,
    Hold,
    Link,
    Outcome,
    Reason,
    Verdict,
    skipped,
)
from crawlerproj.store.codec import Packer
from crawlerproj.store.database import SCHEMA_VERSION
from crawlerproj.store.folder import LEDGER, Folder
from crawlerproj.store.ledger import Ledger, Source, StoredPage
from crawlerproj.store.opening import open_folder
from crawlerproj.store.postgres.folder import SharedFolder
from crawlerproj.store.postgres.ledger import SharedLedger
from crawlerproj.urls import PageKeys

HOST = "example.com"
SITE = f"https://{HOST}"
BODY = Body(b"<p>Hello", "text/html")
keys = PageKeys()


class Run:
    """A new run in a folder, with paths for URLs and no awaiting."""

    def __init__(self, folder):
        self.folder, self.info = folder, folder.runs.begin({}, {})
        self._attach()

    def _attach(self):
        folder = self.folder
        if isinstance(folder, SharedFolder):
            if folder.workers.own:
                folder.workers.leave()
            folder.workers.join()
            self.ledger = SharedLedger(folder.database, self.info.id, folder.workers.own, Options())
        else:
            self.ledger = Ledger(folder.database, self.info.id)
        self.view = self.folder.view(self.info.id)

    def add(self, *paths, depth=1, parent=None, refusal=None):
        links = [Link(SITE + path, keys(SITE + path), refusal) for path in paths]
        return asyncio.run(self.ledger.add(links, Source(depth, parent)))

    def lease(self, count=100):
        return asyncio.run(self.ledger.lease(HOST, count))

    def leased_paths(self):
        return [lease.url.removeprefix(SITE) for lease in self.lease()]

    def collect(self, lease, body=BODY):
        page = StoredPage(orjson.dumps({"edited": True}), orjson.dumps({"edited": False}), "hash")
        pack = Packer().pack
        lease.answer = CacheWrite(pack(body.data), body.content_type, parsed=pack(b""))
        lease.requested = True
        asyncio.run(self.ledger.finish(lease, Fate(Outcome.COLLECTED, status=200), page))

    def commit(self):
        asyncio.run(self.ledger.commit(1.0))

    def crash_and_resume(self):
        self.folder.reopen()
        self.folder.runs.resume(self.info, {})
        self._attach()


def only_on(database):
    return pytest.mark.parametrize("folder", [database], indirect=True)


@pytest.fixture(params=["sqlite", "postgres"])
def folder(request, tmp_path):
    store = request.getfixturevalue("postgres").url if request.param == "postgres" else None
    with open_folder(tmp_path, store, uuid.uuid4().hex, lock=True, create=True) as opened:
        opened.store = store
        yield opened


@pytest.fixture
def run(folder):
    return Run(folder)


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(statement)


def test_a_page_is_queued_once_at_the_url_first_linked(run):
    assert run.add("/a?utm_source=x", "/a").queued == {HOST: 1}
    assert not run.add("/a").queued
    assert run.leased_paths() == ["/a?utm_source=x"]


def test_leases_are_breadth_first_and_given_once(run):
    run.add("/deep", depth=2)
    run.add("/z", "/a")
    assert run.leased_paths() == ["/z", "/a", "/deep"]
    assert run.leased_paths() == []


def test_a_refused_page_is_revived_by_a_link_that_passes(run):
    run.add("/a?utm_source=x", refusal=skipped(Reason.EXCLUDE, "*utm_source=*"))
    assert run.leased_paths() == []
    assert run.add("/a", depth=2).queued == {HOST: 1}
    (entry,) = run.view.entries()
    assert (entry.url, entry.fate, entry.depth) == (f"{SITE}/a", Fate(Outcome.QUEUED), 2)


@pytest.mark.parametrize("fate", [skipped(Reason.ROBOTS), Fate(Outcome.TRAVERSED)])
def test_a_page_that_met_its_own_fate_is_not_revived(run, fate):
    run.add("/a", depth=3)
    asyncio.run(run.ledger.finish(run.lease()[0], fate))
    run.add("/a", depth=1)
    assert [entry.fate for entry in run.view.entries()] == [fate]


def test_a_shorter_way_promotes_a_queued_page_and_a_longer_one_does_not(run):
    run.add("/", depth=0)
    (seed,) = run.lease()
    run.add("/a", "/b", depth=3)
    assert run.add("/b", parent=seed.id).promoted == {HOST: 1}
    assert not run.add("/b", depth=2).promoted
    first = run.lease()[0]
    assert (first.url, first.depth, first.parent) == (f"{SITE}/b", 1, f"{SITE}/")


def test_a_shorter_way_moves_a_leased_page_without_queueing_it_again(run):
    run.add("/a", depth=3)
    (lease,) = run.lease()
    assert [(moved.id, moved.depth) for moved in run.add("/a").moved] == [(lease.id, 1)]
    assert run.leased_paths() == []


def test_pages_come_back_in_natural_order_with_body_and_original(run):
    run.add("/item-10", "/item-9")
    for lease in run.lease():
        run.collect(lease)
    stored = [(url, run.view.record(n), run.view.body(n)) for n, url in run.view.page_urls()]
    assert stored == [(f"{SITE}/item-{n}", {"edited": True}, BODY) for n in (9, 10)]
    assert list(run.view.originals()) == [{"edited": False}] * 2


def test_resuming_repeats_what_was_in_flight(run):
    run.add("/done", "/in-flight", "/waiting")
    run.collect(run.lease(2)[0])
    run.commit()
    run.crash_and_resume()
    assert (run.view.page_count(), run.leased_paths()) == (1, ["/in-flight", "/waiting"])


def test_urls_too_long_for_an_index_stay_apart(run):
    paths = [f"/{os.urandom(3000).hex()}"] * 2
    paths[1] += "x"
    run.add(*paths)
    assert not run.add(*paths).queued
    for lease in run.lease():
        run.collect(lease)
    assert {url for _, url in run.view.page_urls()} == {SITE + path for path in paths}
    assert run.view.find(keys(SITE + paths[1])).url == SITE + paths[1]
    asyncio.run(run.ledger.note("topic", dict.fromkeys(paths, "a\nb")))
    assert run.view.notes("topic") == dict.fromkeys(paths, "a\nb")


def test_long_lists_are_read_whole_in_batches(run):
    paths = [f"/{number}" for number in range(5200)]
    run.add(*paths)
    assert [entry.url for entry in run.view.entries()] == [SITE + path for path in paths]


def test_held_urls_come_back_only_when_released(run):
    branches = run.ledger.branches
    run.add("/a", "/b")
    for lease in run.lease():
        asyncio.run(branches.park(lease, 7))
    assert (run.leased_paths(), asyncio.run(branches.parked())) == ([], {7: 2})
    asyncio.run(branches.release(Hold.PARKED, 7, 1))
    asyncio.run(branches.refuse(7, skipped(Reason.SUSPECTED_TRAP)))
    assert run.leased_paths() == ["/a"]
    assert [entry.fate.reason for entry in run.view.entries()] == [None, Reason.SUSPECTED_TRAP]


def test_notes_and_memos_keep_their_last_value(run):
    memos = run.folder.memos(run.info.id)
    for value in (1, 2):
        asyncio.run(run.ledger.note("topic", {"name": value}))
        asyncio.run(memos.keep("topic", "key", value))
    assert (run.view.notes("topic"), asyncio.run(memos.recall("topic", "key"))) == ({"name": 2}, 2)


@only_on("postgres")
def test_a_worker_whose_lease_was_taken_over_cant_end_it(run):
    run.add("/a")
    (late,), late_ledger = run.lease(), run.ledger
    run.crash_and_resume()
    (lease,) = run.lease()
    assert asyncio.run(late_ledger.finish(late, skipped(Reason.ROBOTS))) is None
    run.collect(lease)
    run.collect(lease)
    assert run.view.page_count() == 1
    assert [entry.fate.outcome for entry in run.view.entries()] == [Outcome.COLLECTED]


@only_on("postgres")
def test_a_schema_from_a_newer_version_is_refused(run):
    run.folder.database.write("UPDATE format SET version = version + 1")
    with pytest.raises(UsageError, match="newer crawlerproj"):
        open_folder(run.folder.path, run.folder.store, run.folder.crawl_id)


@only_on("sqlite")
def test_resuming_repeats_only_what_was_in_flight_or_uncommitted(run):
    run.add("/done", "/uncommitted", "/in-flight", "/waiting")
    done, uncommitted, _ = run.lease(3)
    run.collect(done)
    run.commit()
    run.collect(uncommitted)
    run.crash_and_resume()
    run.add("/new")
    assert run.view.page_count() == 1
    assert run.leased_paths() == ["/uncommitted", "/in-flight", "/waiting", "/new"]


def test_resuming_puts_back_what_a_limit_left_out(run):
    run.add("/a")
    run.add("/b", refusal=skipped(Reason.DEPTH))
    asyncio.run(run.ledger.skip_queued(Reason.LIMIT))
    run.commit()
    run.crash_and_resume()
    assert run.leased_paths() == ["/a"]


@only_on("sqlite")
def test_after_a_full_disk_nothing_more_is_written_and_the_run_resumes(run):
    run.add("/big", "/small")
    big, small = run.lease()
    run.commit()
    run.folder.database.row("PRAGMA max_page_count = 20")
    with pytest.raises(StorageError, match="full"):
        run.collect(big, Body(os.urandom(1 << 20), "text/html"))
    with pytest.raises(StorageError, match="full"):
        run.collect(small)
    with pytest.raises(StorageError, match="full"):
        run.commit()
    run.crash_and_resume()
    assert run.view.page_count() == 0
    assert run.leased_paths() == ["/big", "/small"]


def test_only_the_last_good_run_outlives_a_failed_one(folder):
    runs = []
    for verdict in (Verdict.COMPLETE, Verdict.COMPLETE, Verdict.LIMITED, Verdict.FAILED):
        runs.append(run := Run(folder))
        run.add("/a")
        folder.runs.end(run.info.id, verdict)
    assert [len(list(run.view.entries())) for run in runs] == [0, 0, 1, 1]
    assert folder.runs.latest_good().verdict is Verdict.LIMITED


def test_a_ledger_from_a_newer_version_is_refused_unchanged(tmp_path):
    Folder(tmp_path, create=True).close()
    sql(tmp_path / LEDGER, f"PRAGMA user_version = {SCHEMA_VERSION + 1}")
    before = (tmp_path / LEDGER).read_bytes()
    with pytest.raises(UsageError, match="newer crawlerproj"):
        Folder(tmp_path, create=True)
    assert (tmp_path / LEDGER).read_bytes() == before


@pytest.mark.parametrize(
    "make",
    [lambda path: path.write_text("My notes\n"), lambda path: sql(path, "CREATE TABLE mine (a)")],
    ids=["text", "database"],
)
def test_a_foreign_file_with_the_ledgers_name_is_left_alone(tmp_path, make):
    make(tmp_path / LEDGER)
    before = (tmp_path / LEDGER).read_bytes()
    with pytest.raises(UsageError, match="not a crawlerproj ledger"):
        Folder(tmp_path, create=True)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {LEDGER: before}


@only_on("sqlite")
def test_a_folder_in_use_can_be_read_but_not_crawled_into(run):
    run.commit()
    with pytest.raises(UsageError, match="in use"):
        Folder(run.folder.path, lock=True)
    with Folder(run.folder.path) as reader:
        assert reader.runs.latest().id == run.info.id


def test_forgetting_removes_our_files_and_no_others(run):
    folder = run.folder
    folder.claim(["pages.jsonl"])
    for name in ("pages.jsonl", "pages.csv"):
        (folder.path / name).touch()
    folder.forget()
    assert [path.name for path in folder.path.glob("pages.*")] == ["pages.csv"]
    assert folder.runs.latest() is None
    with pytest.raises(UsageError, match="not written by this crawl"):
        folder.check_free(["pages.csv"])
