"""A host's slots over several workers, whichever way their talks with the store interleave."""

import asyncio
import random
import time
import uuid
from contextlib import ExitStack

import pytest

from crawlerproj.engine.cluster.host_limits import SharedHostLimiter
from crawlerproj.engine.frontier.host_queue import HostQueue
from crawlerproj.rules.throttle import HostThrottle
from crawlerproj.store.opening import open_folder
from crawlerproj.store.postgres.host_slots import HostSlots

SLOTS = 4


class Worker:
    def __init__(self, database, number):
        self.limiter = SharedHostLimiter(HostSlots(database, number), SLOTS)
        self.queue = HostQueue("example.com")
        self.queue.throttle = HostThrottle(SLOTS, public=False)

    @property
    def under_way(self):
        return len(self.queue.fetching)

    async def send(self):
        """A request, if it may leave."""
        if self.under_way >= SLOTS or await self.limiter.wait_for(self.queue):
            return None
        self.queue.fetching.add(request := object())
        return request

    async def send_all(self):
        while await self.send():
            pass


@pytest.fixture
def workers(postgres, tmp_path):
    crawl_id, found = uuid.uuid4().hex, []
    with ExitStack() as folders:
        for number in range(3):
            opening = open_folder(tmp_path, postgres.url, crawl_id, lock=True, create=True)
            folder = folders.enter_context(opening)
            folder.workers.join()
            folder.release_locks()
            found.append(Worker(folder.database, number))
        yield found


async def most_at_once(workers):
    for worker in workers:
        await worker.send_all()
    return sum(worker.under_way for worker in workers)


def test_slots_that_are_granted_during_a_beat_are_not_given_to_another_as_well(workers):
    first = workers[0]

    async def scenario():
        await asyncio.gather(first.send(), first.limiter.give_back())
        return await most_at_once(workers)

    assert asyncio.run(scenario()) == SLOTS


def test_a_request_for_a_sitemap_leaves_no_slot_with_two_workers(workers):
    first = workers[0]

    async def scenario():
        await first.send()
        async with first.limiter.slot(first.queue, 1e-6):
            pass
        return await most_at_once(workers)

    assert asyncio.run(scenario()) == SLOTS


def test_a_request_for_a_sitemap_keeps_its_slot_over_a_beat(workers):
    first = workers[0]

    async def scenario():
        async with first.limiter.slot(first.queue, 0):
            await first.limiter.give_back()
            for _ in range(SLOTS):
                await most_at_once(workers)
                await asyncio.gather(*(worker.limiter.give_back() for worker in workers))
            return sum(worker.under_way for worker in workers)

    assert asyncio.run(scenario()) == SLOTS - 1


def test_a_wait_that_a_sitemap_asks_for_holds_for_every_request_of_the_others(workers):
    first, second, _ = workers

    async def scenario():
        async with first.limiter.slot(first.queue, 0):
            await first.limiter.give_back()
        first.queue.throttle.pause(time.monotonic() + 600)
        await first.limiter.give_back()
        with pytest.raises(TimeoutError):
            async with asyncio.timeout(0.2), second.limiter.slot(second.queue, 0):
                pass
        return await second.limiter.wait_for(second.queue)

    assert asyncio.run(scenario()) > 500


def test_a_beat_frees_the_slots_that_are_not_in_use(workers):
    first, second, _ = workers

    async def scenario():
        await first.send()
        await first.limiter.give_back()
        await second.send_all()

    asyncio.run(scenario())

    assert (first.under_way, second.under_way) == (1, 2)


@pytest.mark.parametrize("seed", range(3))
def test_no_order_of_requests_answers_and_beats_overfills_a_host(workers, seed):
    chance, seen = random.Random(seed), []

    async def request(worker):
        for _ in range(150):
            if worker.under_way and chance.random() < 0.4:
                worker.queue.fetching.pop()
            elif await worker.send():
                seen.append(sum(each.under_way for each in workers))
            await asyncio.sleep(chance.random() / 1000)

    async def beat(worker):
        for _ in range(40):
            await worker.limiter.give_back()
            await asyncio.sleep(chance.random() / 200)

    async def scenario():
        await asyncio.gather(*map(request, workers), *map(beat, workers))

    asyncio.run(scenario())

    assert max(seen) == SLOTS
