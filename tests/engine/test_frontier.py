"""The order in which the frontier lets pages commit, whatever the order of their responses."""

import asyncio
import itertools

import pytest
from support.frontier import DROPPED, name_of, names, open_rig, run_until_blocked, synchronous

from crawlerproj.records import Outcome


async def lease_all(rig, host="a.test"):
    queue = rig.frontier.queue(host)
    queue.add(leases := await rig.ledger.lease(host, 100))
    return leases


async def send_all(rig, host="a.test"):
    leases = await lease_all(rig, host)
    for lease in leases:
        rig.frontier.take_slot(lease)
    return leases


async def done(*tasks):
    await run_until_blocked()
    return [task.result() if task.done() else None for task in tasks]


@pytest.mark.parametrize("arrivals", list(itertools.permutations(range(3))))
@synchronous
async def test_pages_commit_in_order_whichever_arrives_first(tmp_path, arrivals):
    async with open_rig(tmp_path) as rig, asyncio.TaskGroup() as tasks:
        await rig.add("x", "y", "z")
        leases, committed = await send_all(rig), []

        async def process(lease):
            assert await rig.arrive(lease)
            committed.append(name_of(lease))
            await rig.end(lease)

        for index in arrivals:
            tasks.create_task(process(leases[index]))
            await run_until_blocked()

        assert committed == ["x", "y", "z"]
        assert (rig.frontier.sent, rig.frontier.fetching) == (set(), 0)


@synchronous
async def test_the_next_page_waits_for_the_links_but_not_for_the_record(tmp_path):
    async with open_rig(tmp_path) as rig:
        await rig.add("x", "y")
        x, y = await send_all(rig)
        turns = rig.arrive(x), rig.arrive(y)
        assert await done(*turns) == [True, None]

        rig.frontier.commit_order.let_next_begin(x)

        assert await done(*turns) == [True, True]


@synchronous
async def test_a_slow_host_holds_up_no_other(tmp_path):
    async with open_rig(tmp_path) as rig:
        await rig.add("slow", "b.test/x")
        await send_all(rig)
        (other,) = await send_all(rig, "b.test")

        assert await done(rig.arrive(other)) == [True]


@synchronous
async def test_a_lease_that_ends_without_committing_lets_the_next_go(tmp_path):
    async with open_rig(tmp_path) as rig:
        await rig.add("x", "y")
        x, y = await send_all(rig)
        turn = rig.arrive(y)
        assert await done(turn) == [None]

        rig.frontier.release(x)

        assert await done(turn) == [True]


@synchronous
async def test_a_url_found_late_goes_before_deeper_and_higher_ranked_leases(tmp_path):
    async with open_rig(tmp_path) as rig:
        await rig.add("deep", depth=3)
        await rig.add("odd", depth=2, rank=1)
        await lease_all(rig)

        await rig.add("plain", depth=2)

        assert names(rig.frontier.queue("a.test").unsent) == ["plain", "odd", "deep"]


@synchronous
async def test_a_shorter_way_to_a_leased_url_moves_it_forward(tmp_path):
    async with open_rig(tmp_path) as rig:
        await rig.add("x", "y", depth=3)
        _, y = await send_all(rig)
        turn = rig.arrive(y)
        assert await done(turn) == [None]

        await rig.add("y", depth=2)

        assert (await done(turn), y.depth) == ([True], 2)


@pytest.mark.parametrize(
    ("depth_option", "depth", "passes"), [(None, 2, True), (5, 1, True), (5, 2, None)]
)
@synchronous
async def test_a_retry_is_passed_unless_that_could_lengthen_a_path_under_depth(
    tmp_path, depth_option, depth, passes
):
    async with open_rig(tmp_path, depth=depth_option) as rig:
        await rig.add("flaky")
        await rig.add("next", depth=depth)
        flaky, following = await send_all(rig)
        turn = rig.arrive(following)

        retry = asyncio.create_task(rig.frontier.wait_to_resend(flaky, 60))

        assert await done(turn, retry) == [passes, None]


@pytest.mark.parametrize("other", ["y", "b.test/y"])
@pytest.mark.parametrize("is_dropped", [True, False])
@synchronous
async def test_the_last_place_under_limit_is_held_until_its_page_ends(tmp_path, other, is_dropped):
    async with open_rig(tmp_path, limit=1) as rig:
        await rig.add("x", other)
        x, y = [*await send_all(rig), *await send_all(rig, "b.test")]
        first, second = rig.arrive(x), rig.arrive(y)
        await run_until_blocked()
        rig.frontier.commit_order.let_next_begin(x)
        assert await done(first, second) == [True, None]

        await (rig.end(x, DROPPED) if is_dropped else rig.end(x))

        assert await done(second) == [is_dropped]
        assert rig.frontier.stopped is not is_dropped


@synchronous
async def test_a_stop_ends_every_wait_and_leaves_the_urls_queued(tmp_path):
    async with open_rig(tmp_path) as rig:
        frontier, told = rig.frontier, []
        frontier.on_stop(lambda: told.append("stopped"))
        await rig.add("slow", "arrived", "flaky")
        slow, arrived, flaky = await send_all(rig)
        waits = (
            rig.arrive(arrived),
            asyncio.create_task(frontier.wait_to_resend(flaky, 60)),
            asyncio.create_task(frontier.unless_stopped(asyncio.sleep(60, "slept"))),
        )
        await run_until_blocked()

        frontier.stop()
        frontier.stop()

        assert await asyncio.gather(*waits) == [False, False, None]
        assert not await rig.arrive(slow)
        assert not await frontier.wait_to_resend(slow, 0)
        assert told == ["stopped"]
        assert rig.having(Outcome.QUEUED) == ["arrived", "flaky", "slow"]
