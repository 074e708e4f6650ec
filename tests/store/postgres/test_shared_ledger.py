"""What only a ledger in PostgreSQL meets: other workers, other folders and lost connections."""

import asyncio
import socket
import sys
import traceback
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import psycopg
import pytest
from support.postgres import Postgres

from crawlerproj import open_crawl
from crawlerproj.errors import LeftBehind, UsageError
from crawlerproj.options import Options
from crawlerproj.records import CacheWrite, Fate, Link, Outcome, Reason, skipped
from crawlerproj.store.ledger import Outdated, Source, StoredPage
from crawlerproj.store.opening import open_folder
from crawlerproj.store.postgres.ledger import Claim, SharedLedger

HOST = "example.com"
COLLECTED = Fate(Outcome.COLLECTED, status=200)


class Worker:
    def __init__(self, folder, **options):
        self.folder, self.workers = folder, folder.workers
        self.run = (folder.runs.latest() or folder.runs.begin({}, {})).id
        folder.workers.join()
        folder.release_locks()
        self.ledger = SharedLedger(folder.database, self.run, self.workers.own, Options(**options))

    def add(self, *paths, depth=1, parent=None):
        links = [Link(f"https://{HOST}{path}", f"https://{HOST}{path}") for path in paths]
        asyncio.run(self.ledger.add(links, Source(depth, parent)))

    def lease(self, count=100):
        return asyncio.run(self.ledger.lease(HOST, count))

    def claim(self, lease, fingerprint=None):
        return asyncio.run(self.ledger.claim(lease, fingerprint))

    def collect(self, lease, fingerprint=None):
        lease.answer = CacheWrite(lease.url.encode(), parsed=b"")
        page = StoredPage(b"{}", b"{}", "hash", fingerprint)
        return asyncio.run(self.ledger.finish(lease, COLLECTED, page))

    def count(self, *tables):
        return [self.folder.database.row(f"SELECT count(*) FROM {it}")[0] for it in tables]

    def be_given_up(self):
        """As the others do after its silence."""
        self.folder.database.write("DELETE FROM workers WHERE id = ?", self.workers.own)

    def fates(self):
        return [entry.fate for entry in self.folder.view(self.run).entries()]


@pytest.fixture
def opened(postgres, tmp_path):
    """Opens one crawl, in the folder of that name."""
    crawl_id = uuid.uuid4().hex
    with ExitStack() as folders:
        yield lambda name="out", store=postgres.url: folders.enter_context(
            open_folder(tmp_path / name, store, crawl_id, lock=True, create=True)
        )


def lose_answers(database, monkeypatch, *commits):
    """Cuts the connection at each of the next commits, which goes through if it is True."""
    remaining, execute = list(commits), psycopg.RawCursor.execute

    def cut(cursor, sql, *arguments, **keywords):
        if sql != "COMMIT" or cursor is not database._cursor or not remaining:
            return execute(cursor, sql, *arguments, **keywords)
        if remaining.pop(0):
            execute(cursor, sql)
        cursor.connection.close()
        raise psycopg.OperationalError("the connection is lost")

    monkeypatch.setattr(psycopg.RawCursor, "execute", cut)


@pytest.mark.parametrize("commits", [(True,), (False,), (True, True), (True, False)])
def test_a_commit_whose_answer_is_lost_strands_no_lease(opened, monkeypatch, commits):
    worker, other = Worker(opened()), Worker(opened())
    worker.add("/deep", depth=2)
    # Each attempt finds another URL at the head of the queue.
    depths = iter((1, 0))
    worker.folder.database.on_reconnect = lambda: other.folder.database.write(
        """INSERT INTO urls (id, run, place, depth, key, url, host, outcome)
           VALUES (nextval('places'), ?1, 0, ?2, ?3, ?3, ?4, 'queued')""",
        *(worker.run, next(depths), uuid.uuid4().hex, HOST),
    )
    lose_answers(worker.folder.database, monkeypatch, *commits)

    assert len(worker.lease(1)) == 1
    assert len(other.lease()) == len(commits)


def limited(opened, limit, count):
    workers = [Worker(opened(), limit=limit) for _ in range(count)]
    workers[0].folder.database.write("INSERT INTO counters VALUES ('counted', 0)")
    return workers


@pytest.mark.parametrize("limit", [None, 5])
def test_a_page_takes_three_round_trips(opened, monkeypatch, limit):
    (worker,) = limited(opened, limit, 1)
    worker.add("/a")
    (lease,), branches = worker.lease(), worker.ledger.branches
    sent, execute = [], psycopg.RawCursor.execute
    monkeypatch.setattr(
        psycopg.RawCursor, "execute", lambda *it, **how: sent.append(it) or execute(*it, **how)
    )

    asyncio.run(branches.judge(lease.id, 7, 1))
    assert asyncio.run(branches.mark_productive(lease.id)) == [(lease.id, 7, 1, None)]
    assert asyncio.run(branches.release_children(lease.id)) == []
    assert worker.claim(lease, b"content") is Claim.GRANTED
    assert worker.collect(lease, b"content") == COLLECTED

    assert len(sent) == 3
    stored = "pages p JOIN answers a USING (body) JOIN bodies b ON b.id = p.body"
    assert worker.count(stored, "claims") == [1, 0]


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_page_is_stored_and_counted_once_when_the_connection_is_lost(
    opened, monkeypatch, is_committed
):
    (worker,) = limited(opened, 5, 1)
    worker.add("/a")
    (lease,), execute = worker.lease(), psycopg.RawCursor.execute

    def cut(cursor, *arguments):
        monkeypatch.undo()
        if is_committed:
            execute(cursor, *arguments)
        cursor.connection.close()
        raise psycopg.OperationalError("the connection is lost")

    monkeypatch.setattr(psycopg.RawCursor, "execute", cut)
    worker.collect(lease)

    assert worker.fates() == [COLLECTED]
    assert worker.count("pages", "bodies", "counters WHERE value = 1") == [1, 1, 1]


def test_nothing_is_stored_for_a_lease_that_was_taken_over(opened):
    late, other = limited(opened, 5, 2)
    late.add("/a")
    (lost,) = late.lease()
    late.be_given_up()
    asyncio.run(other.workers.census(other.run))
    assert other.claim(*other.lease()) is Claim.GRANTED

    assert late.collect(lost) is None

    assert late.count("pages", "bodies", "answers", "counters WHERE value > 0") == [0, 0, 0, 0]
    assert late.count("claims") == [1]


def test_a_claim_holds_a_pages_content_and_its_place_under_limit(opened):
    worker, other = limited(opened, 1, 2)
    worker.add("/a", "/b")
    (first,), (second,) = worker.lease(1), other.lease()

    assert [worker.claim(first, b"same") for _ in range(2)] == [Claim.GRANTED] * 2
    assert [other.claim(second, it) for it in (b"same", b"own")] == [first.url, Claim.WAIT]
    worker.collect(first, b"same")
    assert [other.claim(second, it) for it in (b"same", b"own")] == [first.url, Claim.FULL]


def test_limit_is_exact_when_workers_store_pages_at_the_same_moment(opened):
    workers = limited(opened, 25, 3)
    workers[0].add(*(f"/{number}" for number in range(45)))

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda it: [it.collect(lease) for lease in it.lease(15)], workers))

    assert workers[0].count("pages", "bodies", "urls WHERE reason = 'limit'") == [25, 25, 20]


def test_a_pages_judgement_is_written_before_its_links(opened):
    worker, other = Worker(opened()), Worker(opened())
    worker.add("/a")
    (page,) = worker.lease()

    asyncio.run(worker.ledger.branches.judge(page.id, 7, 4))
    worker.add("/child", depth=2, parent=page.id)

    assert [lease.parent_standing for lease in other.lease()] == [4]


@pytest.mark.parametrize("when", ["before", "meanwhile", "after"])
def test_a_parked_child_is_released_when_its_parent_turns_productive(opened, when):
    worker = Worker(opened())
    worker.add("/a")
    (page,), branches = worker.lease(), worker.ledger.branches
    worker.add("/child", depth=2, parent=page.id)
    (child,) = worker.lease()

    async def mark_and_park():
        steps = [branches.mark_productive(page.id), branches.park(child, 7)]
        if when == "meanwhile":
            await asyncio.gather(*steps)
        else:
            for step in steps if when == "after" else reversed(steps):
                await step
        return await branches.release_children(page.id)

    assert [row.id for row in asyncio.run(mark_and_park())] == [child.id]


def test_a_lost_lease_cant_end_the_same_workers_new_one(opened):
    worker = Worker(opened())
    worker.add("/a")
    (lost,) = worker.lease()
    worker.workers.leave()
    assert asyncio.run(worker.ledger.claim(lost, None)) is Claim.LOST
    asyncio.run(worker.workers.beat(worker.run, 1.0))
    (again,) = worker.lease()

    assert asyncio.run(worker.ledger.finish(lost, skipped(Reason.LIMIT))) is None
    assert asyncio.run(worker.ledger.claim(again, None)) is Claim.GRANTED


def test_what_a_resume_puts_back_does_not_hold_up_deeper_urls(opened):
    first = Worker(opened(), depth=3)
    first.add("/cut")
    first.add("/deeper", depth=2)
    asyncio.run(first.ledger.finish(first.lease(1)[0], skipped(Reason.BUDGET)))
    first.workers.leave()
    first.folder.runs.resume(first.folder.runs.latest(), {})
    second = Worker(opened(), depth=3)

    asyncio.run(second.workers.census(second.run))

    assert [lease.depth for lease in second.lease()] == [1, 2]


@pytest.mark.parametrize("sequel", ["end", "resume", "fresh"])
def test_a_worker_that_wakes_after_all_others_have_gone_writes_nothing(opened, sequel):
    late = Worker(opened())
    late.add("/a", "/b")
    (held,) = late.lease(1)
    late.be_given_up()
    folder = opened()
    assert not folder.has_workers()
    if sequel == "fresh":
        folder.forget()
    if sequel != "end":
        Worker(folder).add("/a", "/b")

    for attempt in (
        lambda: asyncio.run(late.workers.beat(late.run, 1.0)),
        lambda: asyncio.run(late.ledger.finish(held, skipped(Reason.LIMIT))),
        lambda: late.add("/c"),
        lambda: late.claim(held),
        lambda: late.collect(held),
        lambda: asyncio.run(late.ledger.branches.mark_productive(held.id)),
        lambda: asyncio.run(late.ledger.branches.park(held, 1)),
        lambda: asyncio.run(late.ledger.branches.release_children(held.id)),
        late.lease,
    ):
        with pytest.raises(LeftBehind):
            attempt()

    assert late.workers.leave() is (sequel == "end")
    assert folder.has_workers() is (sequel != "end")
    assert [fate.outcome for fate in late.fates()] == [Outcome.QUEUED] * 2
    assert late.count("claims", "bodies", "urls WHERE fruitful = 1 OR hold = 2") == [0, 0, 0]


def test_a_worker_that_wakes_while_others_work_goes_on(opened):
    late, other = Worker(opened()), Worker(opened())
    late.be_given_up()
    other.add("/a")
    assert opened().has_workers()

    assert asyncio.run(late.workers.beat(late.run, 1.0)).kept == set()
    assert len(late.lease()) == 1


def test_a_worker_that_freezes_amid_many_writes_loses_its_locks(opened):
    frozen, other = (Worker(opened()).folder.database for _ in range(2))
    frozen.write("SET idle_in_transaction_session_timeout = '200ms'")
    other.write("SET lock_timeout = '20s'")
    insert = "INSERT INTO counters VALUES (?, ?) ON CONFLICT DO NOTHING"

    class Freezes(tuple):
        def __iter__(self):
            other.write(insert, "a", 2)
            return super().__iter__()

    frozen.write_many(insert, [("a", 1), Freezes(("b", 1))])

    assert dict(other.rows("TABLE counters")) == {"a": 2, "b": 1}


def test_a_redirect_is_not_ended_on_a_view_of_its_target_that_is_out_of_date(opened):
    worker, other = Worker(opened()), Worker(opened())
    worker.add("/page", "/gate")
    (page,), (gate,) = worker.lease(1), other.lease()
    page.leads_to = gate.id
    asyncio.run(other.ledger.finish(gate, Fate(Outcome.REDIRECTED, None, f"https://{HOST}/")))

    with pytest.raises(Outdated):
        asyncio.run(worker.ledger.finish(page, Fate(Outcome.REDIRECTED, None, gate.url)))

    assert Outcome.QUEUED in [fate.outcome for fate in worker.fates()]


def test_a_nul_is_stored_as_a_replacement_character(opened):
    worker = Worker(opened())
    worker.add("/a")
    refused = Link(f"https://{HOST}/b", f"https://{HOST}/b", skipped(Reason.EXCLUDE, "b\0"))
    asyncio.run(worker.ledger.add([refused], Source(1)))
    asyncio.run(worker.ledger.finish(worker.lease()[0], skipped(Reason.NOT_HTML, "a\0")))

    details = [(fate.outcome, fate.detail) for fate in worker.fates()]
    assert details == [(Outcome.SKIPPED, "a\ufffd"), (Outcome.SKIPPED, "b\ufffd")]


def test_a_file_is_the_crawls_only_in_the_folder_where_it_was_written(opened):
    here = opened("here")
    here.claim(["pages.jsonl"])
    (here.path / "pages.jsonl").touch()
    here.close()
    there = opened("there")
    (there.path / "pages.jsonl").touch()

    with pytest.raises(UsageError, match="not written by this crawl"):
        there.check_free(["pages.jsonl"])
    there.forget()
    there.close()

    assert (there.path / "pages.jsonl").exists()
    here.path.rename(here.path.with_name("moved"))
    assert list(opened("moved").own_files()) == ["pages.jsonl"]


def test_a_restart_lets_no_second_writer_into_a_folder(opened, postgres_programs):
    with closing(Postgres(postgres_programs)) as server:
        writer, waiter = (Worker(opened(store=server.url)).folder for _ in range(2))
        assert (writer.try_crawl_lock(), writer.try_lock(), waiter.try_crawl_lock()) == (
            True,
            True,
            False,
        )

        server.restart()

        assert (waiter.try_crawl_lock(), waiter.try_lock()) == (True, False)
        waiter.release_locks()
        assert writer.runs.latest().id == 1
        assert not waiter.try_crawl_lock()


def test_a_database_in_sql_ascii_gives_text_back(opened, postgres):
    with psycopg.connect(postgres.url, autocommit=True) as connection:
        connection.execute("CREATE DATABASE ascii ENCODING 'SQL_ASCII' TEMPLATE template0")
    folder = opened(store=postgres.url.removesuffix("postgres") + "ascii")
    folder.claim(["café"])
    assert list(folder.own_files()) == ["café"]


def test_an_unknown_crawl_gets_no_folder(postgres, tmp_path):
    with pytest.raises(UsageError, match="no crawl with the id typo"):
        open_folder(tmp_path / "out", postgres.url, "typo", lock=True)
    assert not (tmp_path / "out").exists()


def test_ids_that_look_alike_are_different_crawls(postgres, tmp_path):
    for crawl_id in ("a.b", "a-b", "A_B", "日本", "中国", "x" * 127 + "1", "x" * 127 + "2"):
        with open_folder(tmp_path, postgres.url, crawl_id, lock=True, create=True) as folder:
            assert folder.runs.begin({}, {}).id == 1


@pytest.mark.parametrize(
    ("store", "says"),
    [
        ("crawler:hunter22@127.0.0.1:{port}/postgres", "authentication failed"),
        ("crawler:hunter22@x@127.0.0.1:{port}/postgres", "percent-encoded"),
        ("crawler:hunter22/x@127.0.0.1:{port}/postgres", "percent-encoded"),
        ("crawler:hunter22%FF@127.0.0.1:{port}/postgres", "UTF-8"),
        ("crawler:hunter22%00@127.0.0.1:{port}/postgres", "forbidden value"),
        ("crawler:hunter22@127.0.0..1:{port}/postgres", "not a valid name"),
        ("127.0.0.1:{port}/postgres?password=x&hunter22", "separator"),
        ("127.0.0.1:{port}/postgres?password=x&hunter22=y", "invalid URI query parameter"),
        ("127.0.0.1:{port}/postgres?user=crawler&password=hunter22", "authentication failed"),
    ],
)
def test_a_store_that_cant_be_used_is_named_without_its_password(postgres, store, says):
    with pytest.raises(UsageError, match=says) as raised:
        open_crawl(store=f"postgresql://{store}".format(port=postgres.port), crawl_id="any")
    assert "hunter22" not in "".join(traceback.format_exception(raised.value))


def test_a_database_that_is_not_there_is_given_up_at_the_start(monkeypatch):
    monkeypatch.setattr("crawlerproj.store.postgres.database._FIRST_PATIENCE", 0.1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(UsageError, match="store: Can't reach the database"):
            open_crawl(store=f"postgresql://127.0.0.1:{deaf.getsockname()[1]}/x", crawl_id="any")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "crawlerproj.store.postgres.folder", raising=False)
    monkeypatch.delitem(sys.modules, "crawlerproj.store.postgres.database")
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(UsageError, match=r"pip install 'crawlerproj\[postgres\]'"):
        open_crawl(store="postgresql://127.0.0.1/unused", crawl_id="any")
