"""A frontier and its dispatcher on a real ledger, for tests that stand in for the network."""

import asyncio
import functools
from collections import Counter
from contextlib import asynccontextmanager

from crawlerproj.engine.cluster.coordinator import Coordinator
from crawlerproj.engine.fetch.robots import Origin, Origins
from crawlerproj.engine.frontier.dispatcher import Dispatcher
from crawlerproj.engine.frontier.frontier import Frontier
from crawlerproj.engine.lease_end import Finish
from crawlerproj.engine.stats import CrawlStats
from crawlerproj.options import Options
from crawlerproj.records import CacheWrite, Fate, Link, Outcome, Reason, skipped
from crawlerproj.store.folder import Folder
from crawlerproj.store.ledger import Ledger, Source, StoredPage

COLLECTED = Fate(Outcome.COLLECTED, status=200)
DROPPED = skipped(Reason.DROPPED, status=200)


def url_of(name):
    """`x` is a page of a.test, and `b.test/x` one of another host."""
    return f"https://{name}" if "/" in name else f"https://a.test/{name}"


def name_of(lease):
    return lease.url.removeprefix("https://").removeprefix("a.test/")


def names(leases):
    return [name_of(lease) for lease in leases]


async def run_until_blocked():
    """Lets every task go as far as it can, without letting time pass."""
    for _ in range(50):
        await asyncio.sleep(0)


class GivenOrigins(Origins):
    """Loads each origin's rules from `given`, and not from the network."""

    def __init__(self, coordinator, options):
        super().__init__(None, None, coordinator, options, None)
        self.given = {}

    async def load_when_up(self, origin):
        self._known[origin] = self.given.get(origin) or Origin(public=False)
        return self._known[origin]


class Rig:
    """The parts of a run that order its pages. The test does the work of each page's task."""

    def __init__(self, folder, options):
        run = folder.runs.begin({}, {}).id
        self.options, self.view = options, folder.view(run)
        self.ledger = Ledger(folder.database, run)
        self.stats = CrawlStats(lambda *_: None, Counter(), 0, 0)
        self.frontier = Frontier(self.ledger, options, self.stats)
        self.coordinator = Coordinator(self.frontier, options)
        self.origins = GivenOrigins(self.coordinator, options)
        self.sent, self.refused = [], []

    async def add(self, *pages, depth=1, rank=0):
        links = [Link(url_of(page), url_of(page), rank=rank) for page in pages]
        await self.frontier.add(links, Source(depth))

    async def end(self, lease, fate=COLLECTED):
        page = None
        if fate is COLLECTED:
            page, lease.answer = StoredPage(b"{}", b"{}", ""), CacheWrite(b"", parsed=b"")
        await self.ledger.finish(lease, fate, page)
        self.stats.finished(fate, has_record=page is not None)
        self.frontier.release(lease)

    def arrive(self, lease):
        """Answers a request. The task is done when the page may commit, or never will."""
        self.frontier.free_slot(lease)
        return asyncio.create_task(self.frontier.commit_order.wait(lease))

    async def dispatch(self, on_sent=lambda lease: None, most_at_once=100, **keywords):
        dispatcher = Dispatcher(
            self.coordinator, self.origins, self.options, most_at_once, **keywords
        )
        async for lease, end in dispatcher.leases():
            if isinstance(end, Finish):
                self.refused.append(lease)
                await self.end(lease, end.fate)
            else:
                self.sent.append(lease)
                on_sent(lease)

    async def crawl(self, links=None, dropped=(), **keywords):
        """Dispatches to the end, with every request answered at once."""

        async def process(lease):
            if await self.arrive(lease):
                await self.add(*(links or {}).get(name_of(lease), ()), depth=lease.depth + 1)
                await self.end(lease, DROPPED if name_of(lease) in dropped else COLLECTED)
            else:
                self.frontier.release(lease)

        async with asyncio.TaskGroup() as tasks:
            await self.dispatch(lambda lease: tasks.create_task(process(lease)), **keywords)

    def fates(self):
        return {name_of(entry): entry.fate for entry in self.view.entries()}

    def having(self, outcome):
        return sorted(name for name, fate in self.fates().items() if fate.outcome is outcome)


@asynccontextmanager
async def open_rig(path, **options):
    with Folder(path, lock=True, create=True) as folder:
        async with asyncio.timeout(10):
            yield Rig(folder, Options(**options))


def synchronous(test):
    """Lets pytest run a coroutine function as a test."""

    @functools.wraps(test)
    def run(*arguments, **keywords):
        asyncio.run(test(*arguments, **keywords))

    return run
