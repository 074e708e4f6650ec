"""Which downloads get memory, and which hosts may send while it is short."""

import asyncio

from support.frontier import names, open_rig, run_until_blocked, synchronous

from crawlerproj.engine.frontier.byte_budget import MOST_BYTES, SMALL_PAGE

LARGE = 2**20


async def sent(rig, *pages):
    await rig.add(*pages)
    rig.dispatching = asyncio.create_task(rig.dispatch())
    await run_until_blocked()
    return sorted(rig.sent, key=lambda lease: lease.url)


@synchronous
async def test_a_large_page_waits_for_another_hosts_and_a_small_one_does_not(tmp_path):
    async with open_rig(tmp_path) as rig:
        budget = rig.frontier.byte_budget
        first, large, small = await sent(rig, "x", "b.test/x", "c.test/x")
        assert budget.try_reserve(first, MOST_BYTES)

        waiting = asyncio.create_task(budget.reserve(large, LARGE))
        await run_until_blocked()
        assert not waiting.done()
        assert budget.try_reserve(small, SMALL_PAGE)

        await rig.end(first)
        await waiting
        assert budget.used == LARGE + SMALL_PAGE


@synchronous
async def test_pages_behind_a_slow_one_leave_room_for_other_hosts(tmp_path):
    async with open_rig(tmp_path) as rig:
        budget = rig.frontier.byte_budget
        slow, second, third, other = await sent(rig, "1", "2", "3", "b.test/x")
        budget.hold(second, MOST_BYTES // 2)

        assert not budget.try_reserve(third, LARGE)
        assert budget.try_reserve(other, LARGE)
        assert budget.try_reserve(slow, LARGE)


@synchronous
async def test_the_page_that_all_the_memory_waits_for_goes_on(tmp_path):
    async with open_rig(tmp_path) as rig:
        budget = rig.frontier.byte_budget
        first, second = await sent(rig, "1", "2")
        budget.hold(second, 2 * MOST_BYTES)
        waiting = asyncio.create_task(budget.reserve(first, LARGE))
        await run_until_blocked()
        assert not waiting.done()

        committing = rig.arrive(second)
        await waiting

        assert not committing.done()


@synchronous
async def test_no_further_host_sends_until_there_is_memory(tmp_path):
    async with open_rig(tmp_path) as rig:
        (first,) = await sent(rig, "x")
        rig.frontier.byte_budget.hold(first, 2 * MOST_BYTES)
        await rig.add("b.test/x")
        await run_until_blocked()
        assert names(rig.sent) == ["x"]

        await rig.end(first)
        await run_until_blocked()

        assert names(rig.sent) == ["x", "b.test/x"]
