"""Which URL the dispatcher sends next, which it refuses, and when it ends."""

import asyncio

import pytest
from support.frontier import name_of, names, open_rig, run_until_blocked, synchronous

from crawlerproj.engine.fetch.robots import Origin
from crawlerproj.engine.frontier import filters
from crawlerproj.engine.lease_end import Finish
from crawlerproj.records import Outcome, Reason, skipped
from crawlerproj.rules.robots import Robots


def numbered(count, prefix=""):
    return [f"{prefix}{number:03}" for number in range(count)]


def refusing(page, reason, asked):
    async def check(lease):
        asked.append((reason, name_of(lease)))
        return Finish(skipped(reason)) if name_of(lease) == page else None

    return check


@pytest.mark.parametrize("concurrency", [1, 8])
@synchronous
async def test_urls_are_sent_once_and_breadth_first(tmp_path, concurrency):
    links = {"home": ["a", "b"], "a": ["a1", "b", "home"], "b": ["b1", "a1"], "a1": ["end"]}
    async with open_rig(tmp_path, concurrency=concurrency) as rig:
        await rig.add("home", depth=0)
        await rig.crawl(links)

        assert names(rig.sent) == ["home", "a", "b", "a1", "b1", "end"]
        assert [lease.depth for lease in rig.sent] == [0, 1, 1, 2, 2, 3]


@synchronous
async def test_rank_orders_urls_only_within_a_depth(tmp_path):
    async with open_rig(tmp_path) as rig:
        await rig.add("deep", depth=2)
        await rig.add("odd", rank=1)
        await rig.add("z", "a")
        await rig.crawl()

        assert names(rig.sent) == ["z", "a", "odd", "deep"]


@synchronous
async def test_a_queue_of_several_batches_is_sent_whole(tmp_path):
    async with open_rig(tmp_path) as rig:
        await rig.add(*numbered(150))
        await rig.crawl()

        assert names(rig.sent) == rig.having(Outcome.COLLECTED) == numbered(150)


@synchronous
async def test_hosts_take_turns(tmp_path):
    async with open_rig(tmp_path, concurrency=8) as rig:
        for host in ("b.test", "c.test", "d.test"):
            await rig.origins.load_when_up(f"https://{host}")
            await rig.add(*numbered(3, f"{host}/"))
        await rig.crawl()

        assert [lease.host[0] for lease in rig.sent] == list("bcd" * 3)


@pytest.mark.parametrize(("concurrency", "most_at_once"), [(2, 100), (8, 2)])
@synchronous
async def test_a_request_waits_for_a_free_slot(tmp_path, concurrency, most_at_once):
    async with open_rig(tmp_path, concurrency=concurrency) as rig:
        await rig.add(*numbered(5))
        dispatching = asyncio.create_task(rig.dispatch(most_at_once=most_at_once))
        await run_until_blocked()
        assert names(rig.sent) == numbered(2)

        rig.frontier.free_slot(rig.sent[1])
        await run_until_blocked()

        assert names(rig.sent) == numbered(3)
        assert not dispatching.done()


@synchronous
async def test_delay_keeps_a_hosts_requests_apart(tmp_path):
    async with open_rig(tmp_path, delay=0.05) as rig:
        await rig.add("x", "y")
        await rig.crawl()

        assert rig.sent[1].sent_at - rig.sent[0].sent_at >= 0.05


@synchronous
async def test_a_retry_steps_out_and_is_resent_without_a_second_dispatch(tmp_path):
    async with open_rig(tmp_path, concurrency=1, max_requests=2) as rig:
        asked = []
        await rig.add("flaky", "next")
        check = refusing(None, Reason.EXCLUDE, asked)
        dispatching = asyncio.create_task(rig.dispatch(filters=[check]))
        await run_until_blocked()
        (flaky,) = rig.sent

        rig.frontier.free_slot(flaky)
        retry = asyncio.create_task(rig.frontier.wait_to_resend(flaky, 0.05))
        await run_until_blocked()
        assert await rig.arrive(rig.sent[1])
        assert not retry.done()
        await rig.end(rig.sent[1])
        assert await retry
        assert await rig.arrive(flaky)
        await rig.end(flaky)
        await dispatching

        assert names(rig.sent) == [page for _, page in asked] == ["flaky", "next"]
        assert (flaky.tries, rig.stats.requests) == (2, 2)


@pytest.mark.parametrize("concurrency", [1, 4, 32])
@pytest.mark.parametrize(
    ("counts", "collected"),
    [("collected", ["000", "002", "004", "005"]), ("processed", ["000", "002"])],
)
@synchronous
async def test_limit_is_exact_when_pages_are_dropped(tmp_path, concurrency, counts, collected):
    async with open_rig(tmp_path, limit=4, limit_counts=counts, concurrency=concurrency) as rig:
        await rig.add(*numbered(60))
        await rig.crawl(dropped={"001", "003"})

        assert rig.having(Outcome.COLLECTED) == collected
        assert len(rig.sent) <= 6 + concurrency


@synchronous
async def test_filters_are_asked_in_order_until_one_refuses(tmp_path):
    async with open_rig(tmp_path) as rig:
        asked, trap, budget, own = [], Reason.SUSPECTED_TRAP, Reason.BUDGET, Reason.EXCLUDE
        named = [
            ("prefix_budget", refusing("y", budget, asked)),
            ("traps", refusing("x", trap, asked)),
            ("a project's own", refusing(None, own, asked)),
        ]
        await rig.add("x", "y", "z")
        await rig.crawl(filters=filters.in_order(named))

        assert [reason for reason, page in asked if page == "x"] == [own, trap]
        assert [reason for reason, page in asked if page == "z"] == [own, trap, budget]
        assert [rig.fates()[page].reason for page in "xyz"] == [trap, budget, None]
        assert (names(rig.sent), rig.stats.requests) == (["z"], 1)


@synchronous
async def test_robots_txt_and_a_closed_origin_refuse_before_any_filter(tmp_path):
    async with open_rig(tmp_path) as rig:
        asked, closed = [], skipped(Reason.ROBOTS, "it can't be read")
        rules = Robots(b"User-agent: *\nDisallow: /private")
        rig.origins.given["https://a.test"] = Origin(public=False, rules=rules)
        rig.origins.given["https://b.test"] = Origin(closed=closed)
        await rig.add("private", "open", "b.test/x")
        await rig.crawl(filters=[refusing(None, Reason.EXCLUDE, asked)])

        assert names(rig.sent) == [page for _, page in asked] == ["open"]
        assert (rig.fates()["private"], rig.fates()["b.test/x"]) == (skipped(Reason.ROBOTS), closed)


@pytest.mark.parametrize("concurrency", [1, 8])
@synchronous
async def test_max_requests_holds_over_all_hosts_and_what_was_sent_commits(tmp_path, concurrency):
    async with open_rig(tmp_path, max_requests=5, concurrency=concurrency) as rig:
        await rig.add(*numbered(10), *numbered(10, "b.test/"))
        await rig.crawl(filters=[refusing("000", Reason.EXCLUDE, [])])

        assert len(rig.sent) == 5
        assert rig.having(Outcome.COLLECTED) == sorted(names(rig.sent))
        assert len(rig.having(Outcome.QUEUED)) == 14


@synchronous
async def test_idle_steps_are_asked_in_turn_until_one_queues_more(tmp_path):
    async with open_rig(tmp_path) as rig:
        asked, more = [], ["late"]

        async def first():
            asked.append(("first", len(rig.having(Outcome.COLLECTED))))
            if more:
                await rig.add(more.pop())

        async def second():
            asked.append(("second", len(rig.having(Outcome.COLLECTED))))

        await rig.add("x")
        await rig.crawl(when_idle=[first, second])

        assert asked == [("first", 1), ("first", 2), ("second", 2)]


@synchronous
async def test_nothing_is_sent_during_a_pause(tmp_path):
    async with open_rig(tmp_path) as rig:
        paused = True
        await rig.add("x")
        crawling = asyncio.create_task(rig.crawl(is_paused=lambda: paused))
        await run_until_blocked()
        assert not rig.sent

        paused = False
        await crawling

        assert names(rig.sent) == ["x"]


@synchronous
async def test_a_stop_ends_the_dispatch_while_requests_are_under_way(tmp_path):
    async with open_rig(tmp_path, concurrency=2) as rig:
        await rig.add(*numbered(5))
        dispatching = asyncio.create_task(rig.dispatch())
        await run_until_blocked()

        rig.frontier.stop()
        rig.frontier.free_slot(rig.sent[0])
        await dispatching

        assert names(rig.sent) == numbered(2)
        assert rig.having(Outcome.QUEUED) == numbered(5)


@synchronous
async def test_a_url_is_not_sent_if_the_crawl_stops_while_it_is_filtered(tmp_path):
    async with open_rig(tmp_path) as rig:

        async def stop(lease):
            rig.frontier.stop()

        await rig.add("x")
        await rig.crawl(filters=[stop])

        assert (rig.sent, rig.having(Outcome.QUEUED)) == ([], ["x"])
