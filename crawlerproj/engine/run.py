"""One run of a crawl: builds its parts, gives each lease a task, and ends the run."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Iterable
from typing import Any

from scrapy.crawler import Crawler

from crawlerproj.engine.cluster.coordinator import coordinator_for
from crawlerproj.engine.fetch.auxiliary import AuxiliaryFetcher
from crawlerproj.engine.fetch.errors import Abandoned
from crawlerproj.engine.fetch.fetcher import Fetcher
from crawlerproj.engine.fetch.login_walls import LoginWalls
from crawlerproj.engine.fetch.look_ups import LookUps
from crawlerproj.engine.fetch.outages import Outages
from crawlerproj.engine.fetch.redirects import Redirects
from crawlerproj.engine.fetch.resolver import GuardedResolver
from crawlerproj.engine.fetch.robots import Origins
from crawlerproj.engine.fetch.session import Session
from crawlerproj.engine.fetch.sign_in import SignIn
from crawlerproj.engine.fetch.sitemaps import Sitemaps
from crawlerproj.engine.fetch.switch import RequestSwitch
from crawlerproj.engine.fetch.turns import TURNS, TurnTaker
from crawlerproj.engine.frontier import filters
from crawlerproj.engine.frontier.dispatcher import Dispatcher
from crawlerproj.engine.frontier.postponed import PostponedUrls
from crawlerproj.engine.frontier.recent_links import RecentLinks
from crawlerproj.engine.limits import MemoryReserve, limit_behind, on_lost_limit
from crawlerproj.engine.models import Models
from crawlerproj.engine.notices import logger
from crawlerproj.engine.opening import folder_for, keep_to_session, open_run, with_crawl_id
from crawlerproj.engine.page_task import PageTask, end_unsent_lease
from crawlerproj.engine.parse.visits import Visits
from crawlerproj.engine.replay import replay
from crawlerproj.engine.scrapy import compat
from crawlerproj.engine.scrapy.hooks import ScrapyHooks
from crawlerproj.engine.stats import CrawlStats
from crawlerproj.errors import CrawlError, LeftBehind
from crawlerproj.formats import Format
from crawlerproj.inputs.seeds import read_seeds
from crawlerproj.options import Options
from crawlerproj.records import Link, Reason, Verdict, describe
from crawlerproj.results.explain import in_words, scope_for
from crawlerproj.results.finalize import finalize_run, read_summary
from crawlerproj.results.report.console import summarize
from crawlerproj.results.run_summary import RunSummary
from crawlerproj.rules.verdict import ENDED_IN_OUTAGE, exit_status, is_loss
from crawlerproj.store.ledger import Source
from crawlerproj.store.opening import open_folder
from crawlerproj.urls import PageKeys, host_of, origin_of

_WATCH_EVERY = 0.1  # Seconds.
_SEEDS_AT_ONCE = 1000
_HOSTS_CHECKED = 8


class Run:
    """The parts that a run's pages share. Raises `CrawlError` if it can't be opened."""

    def __init__(self, crawler: Crawler, options: Options, *, has_parse_page: bool = False) -> None:
        self.crawler, self.has_parse_page = crawler, has_parse_page
        self.seeds = read_seeds(options)
        self.options = options = with_crawl_id(options, self.seeds.urls)
        session = Session(options, self.seeds)
        self.models = Models(options)
        path = folder_for(options, self.seeds.urls)
        self.folder = open_folder(
            path, options.store, options.crawl_id, lock=True, create=True, fresh=options.fresh
        )
        try:
            self.joined = self.folder.has_workers()  # Others were at work on this run already.
            self.info, self.resumed = open_run(self.folder, options, self.seeds.urls, self.joined)
            self.view = self.folder.view(self.info.id)
            keep_to_session(self.folder, self.info.id, has_session=session.is_given)
            self.memos = self.folder.memos(self.info.id)
            totals = (self.view.fates()[0], self.view.requests(), self.view.page_count())
            self.stats = CrawlStats(lambda *it: crawler.stats.inc_value(*it), *totals)
            self.scope = scope_for(options, [*self.seeds.urls, *self.view.seed_urls()])
            self.coordinator = coordinator_for(self.folder, self.info.id, self.stats, options)
        except BaseException:
            self.folder.close()
            raise
        self.frontier, self.ledger = self.coordinator.frontier, self.coordinator.frontier.ledger
        self.request_switch = RequestSwitch()
        self.frontier.on_stop(self.request_switch.turn_off)
        self.keys, self.recent_links = PageKeys(options.ignore_params), RecentLinks()
        self.postponed = PostponedUrls(self.frontier, options)
        self.hooks = ScrapyHooks(crawler)
        look_ups = LookUps(options.timeout, options.retries)
        self.resolver = GuardedResolver(options.allow_private, self.seeds.urls, look_ups)
        turns = crawler.settings.get(TURNS)
        send = TurnTaker(self, turns).send if turns else self.hooks.download
        self.fetcher = Fetcher(send, session, options.retries)
        self.outages = Outages(self)
        self.origins = Origins(self.fetcher, self.resolver, self.coordinator, options, self.outages)
        self.auxiliary = AuxiliaryFetcher(self.fetcher, self.origins, self.coordinator, options)
        self.redirects = Redirects(self)
        self.sign_in, self.login_walls = SignIn(self), LoginWalls(self)
        self.visits = Visits(self, crawler.settings.get("CRAWLERPROJ_CHROMIUM"))
        self.formats: list[Format] = []  # Each format's pipeline adds its own.
        self.waiting_branches: list[str] = []  # For the progress line.
        self.stage = ""  # What goes on after the last page, for the progress line.
        self.summary: RunSummary | None = None
        self.summary_text = ""
        self._started = time.monotonic() - self.info.seconds
        self._background: list[asyncio.Task[None]] = []
        self._error: str | None = None
        self._reserve = MemoryReserve()
        self._was_closed_early = False  # By Scrapy, while there was still work.

    @property
    def seconds(self) -> float:
        """How long the run has taken, over all the processes that have worked on it."""
        return time.monotonic() - self._started

    @property
    def out_of_time(self) -> bool:
        return self.options.max_time is not None and self.seconds >= self.options.max_time

    @property
    def exit_status(self) -> int:
        if self.summary is None:
            return 130
        return exit_status(self.summary.verdict, strict=self.options.strict)

    def start(self) -> None:
        """Begins to crawl, in tasks of its own."""
        self.hooks.look_around(has_parse_page=self.has_parse_page)
        self.frontier.on_stop(self.hooks.drop_unscheduled)
        on_lost_limit(self.fail)
        work = (self._crawl(), self._watch(), self.coordinator.keep_in_touch(lambda: self.seconds))
        self._background = [asyncio.create_task(self._guarded(it)) for it in work]

    async def add_urls(self, urls: Iterable[str], source: Source) -> None:
        """Queues URLs that no page's markup gave, as far as they are in scope."""
        links = [Link(url, self.keys(url), self.scope.refusal(url, source.depth)) for url in urls]
        self.postponed.hold_back(links, source.depth)
        await self.frontier.add(links, source)

    def fail(self, error: BaseException) -> None:
        """Stops the run, which can be resumed, for a fault that is no single page's."""
        self._reserve.release()
        error = limit_behind(error) or error
        if self.coordinator.is_shared and isinstance(error, LeftBehind):
            if not self.coordinator.left_behind:
                logger.warning("%s", error)
            self.coordinator.left_behind = True
        elif self._error is None:
            if isinstance(error, CrawlError):
                self._error = str(error)
            else:
                self._error = f"The crawler itself failed: {describe(error)}."
                logger.error("Unexpected error", exc_info=error)
        self.frontier.stop()

    def stop_if_closing(self) -> None:
        """Stops the crawl if Scrapy has begun to close the spider."""
        if not self.frontier.stopped and compat.is_closing(self.crawler):
            self._was_closed_early = True
            self.frontier.stop()

    def raise_if_stopping(self) -> None:
        """Raises `Abandoned` if the run has failed or was told to stop."""
        if self._error or self.coordinator.left_behind or not compat.is_running(self.crawler):
            raise Abandoned

    async def end(self, reason: str) -> None:
        """Writes the files and the verdict. `reason` is Scrapy's, for closing the spider."""
        self._reserve.release()
        try:
            await self._end(reason)
        except Exception as error:  # Scrapy would only log it.
            self.fail(error)
            self.summary = RunSummary(Verdict.FAILED, self._error)
            self.summary_text = f"{self._error}\nThe same command goes on from here."

    async def _end(self, reason: str) -> None:
        for task in self._background:
            task.cancel()
        await self.visits.close()
        # Scrapy's own CLOSESPIDER_* settings are budgets too.
        interrupted = reason != "finished" and not reason.startswith("closespider_")
        is_last = not self.coordinator.is_shared
        try:
            waits = reason == "finished" and not self._error
            is_last = await self.coordinator.leave(
                lambda: waits and compat.is_running(self.crawler)
            )
            if is_last:
                interrupted = await self._wind_up(reason, interrupted=interrupted)
        except CrawlError as error:
            self.fail(error)
        await self.models.close()
        with self.folder:
            if not self._error:  # It takes a thread, which may be what was lacking.
                self.folder.database.prepare_to_close()
            info = self.info._replace(seconds=self.seconds)
            if is_last:
                self.summary = finalize_run(
                    self.folder,
                    info,
                    self.options,
                    self.formats,
                    interrupted=interrupted,
                    error=self._error,
                )
            else:
                self.summary = read_summary(self.folder, info, self.options, self._error)
        self.summary_text = summarize(self.summary, self.options, self.folder.path, self.seconds)

    async def _guarded(self, work: Coroutine[Any, Any, None]) -> None:
        try:
            await work
        except Exception as error:
            self.fail(error)

    async def _crawl(self) -> None:
        tasks: set[asyncio.Task[None]] = set()
        with compat.holding_open(self.crawler):
            await self._guarded(self._dispatch(tasks))
            if tasks:
                await asyncio.wait(tasks)
        self.hooks.finish()

    async def _dispatch(self, tasks: set[asyncio.Task[None]]) -> None:
        await self._queue_seeds(self.seeds.urls)
        await self._wake_hosts()
        await self.sign_in.begin()
        await replay(self)
        when_idle = [step.when_idle for step in self.hooks.steps]
        if self.options.only:  # First, so that trap control gives up no branch while URLs wait.
            when_idle.insert(0, self.postponed.when_idle)
        if self.options.sitemap:
            sitemaps = Sitemaps(self)
            when_idle.append(sitemaps.read_more)
            await sitemaps.begin()
        when_idle = [self.outages.repeat_doubtful, self._queue_injected, *when_idle]
        when_idle.append(self._announce_idle)
        async for lease, end in self._dispatcher(when_idle).leases():
            if end is None:
                tasks.add(task := asyncio.create_task(PageTask(self, lease).process()))
                task.add_done_callback(tasks.discard)
            else:
                await end_unsent_lease(self, lease, end)

    def _dispatcher(self, when_idle: list[Callable[[], Coroutine[Any, Any, None]]]) -> Dispatcher:
        named = ((step.filter_name, step.filter) for step in self.hooks.steps if step.filter_name)
        return Dispatcher(
            self.coordinator,
            self.origins,
            self.options,
            most_at_once=self.crawler.settings.getint("CONCURRENT_REQUESTS") or 1 << 30,
            filters=filters.in_order(named),
            when_idle=when_idle,
            is_paused=lambda: compat.is_paused(self.crawler),
            resolver=self.resolver,
        )

    async def _queue_seeds(self, seeds: list[str]) -> None:
        for at in range(0, len(seeds), _SEEDS_AT_ONCE):
            links = [Link(url, self.keys(url)) for url in seeds[at : at + _SEEDS_AT_ONCE]]
            await self.frontier.add(links, Source(depth=0))

    async def _queue_injected(self) -> None:
        await self.hooks.wait_for_own_requests(lambda: self.frontier.awake)
        urls, self.hooks.injected = self.hooks.injected, []
        await self._queue_seeds(urls)

    async def _announce_idle(self) -> None:
        await self.hooks.announce_idle(lambda: self.frontier.awake)
        await self._queue_injected()

    async def _wake_hosts(self) -> None:
        hosts = await self.ledger.queued_hosts()
        if self.resumed and not self.joined and self.options.cache != "offline":
            await self.frontier.unless_stopped(self._check_still_there(hosts))
        for host in hosts:
            self.frontier.wake(self.frontier.queue(host))
        await self.ledger.commit(self.seconds)
        if self.frontier.pages_wanted == 0:
            self.frontier.stop()

    async def _check_still_there(self, hosts: list[str]) -> None:
        """Refuses to resume while the network or every site is down."""
        hosts = hosts[:_HOSTS_CHECKED]
        urls = list(filter(None, map(self.view.answered_url, hosts)))
        if not urls and len(hosts) > 1:  # In a list of hosts, those that are done must tell.
            urls = self.view.answered_urls(_HOSTS_CHECKED)
        origins = await asyncio.gather(*(self.origins.load(origin_of(url)) for url in urls))
        failures = [it.closed for it in origins if it.closed and is_loss(it.closed)]
        if failures and len(failures) == len(urls):
            named = ", ".join(map(host_of, urls))
            raise CrawlError(f"{named} can't be crawled just now: {in_words(failures[0])}.")
        self.origins.forget_failures()  # Those hosts are then waited for.

    async def _watch(self) -> None:
        """Stops the crawl when `max_time` is up, or when Scrapy has begun to close."""
        while True:
            await asyncio.sleep(_WATCH_EVERY)
            if not compat.is_running(self.crawler):
                self.coordinator.hurry()
            if self.out_of_time:
                self.frontier.stop()
            self.stop_if_closing()

    async def _wind_up(self, reason: str, *, interrupted: bool) -> bool:
        """Settles what is left in the ledger. True if the run is still to be resumed."""
        if interrupted or not self._error:
            await self.outages.repeat_doubtful()
            for step in self.hooks.steps:
                await step.before_end(interrupted=interrupted)
        if not (interrupted or self._error):
            if self.frontier.pages_wanted == 0:
                await self.ledger.skip_queued(Reason.LIMIT)
            else:
                cause = f"Scrapy closed the spider first ({reason})" * self._was_closed_early
                cause = ENDED_IN_OUTAGE if self.outages.waiting else cause
                await self.ledger.skip_queued(Reason.BUDGET, cause)
            if self.options.download or self.options.check_links:
                from crawlerproj.engine.followups.stage import Followups

                interrupted = not await Followups(self).complete()
            if self.options.rewrite and not interrupted:
                from crawlerproj.engine.rewriting import Rewriting

                await self.ledger.commit(self.seconds)
                interrupted = not await Rewriting(self).complete(self.crawler)
        await self.ledger.commit(self.seconds)
        return interrupted
