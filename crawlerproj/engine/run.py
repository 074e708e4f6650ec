"""One run of a crawl: the parts that its components share, its clock and its end."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawlerproj.engine.fetch.resolver import GuardedResolver
from crawlerproj.engine.fetch.robots import Origins
from crawlerproj.engine.frontier.dispatcher import Dispatcher
from crawlerproj.engine.frontier.frontier import Frontier
from crawlerproj.engine.models import Models
from crawlerproj.engine.notices import logger
from crawlerproj.engine.opening import folder_for, open_run, with_crawl_id
from crawlerproj.engine.stats import CrawlStats
from crawlerproj.errors import CrawlError, LeftBehind
from crawlerproj.formats import Format
from crawlerproj.inputs.seeds import read_seeds
from crawlerproj.options import Options
from crawlerproj.records import Fate, Lease, Link, Reason, Visit, describe
from crawlerproj.results.explain import in_words, scope_for
from crawlerproj.results.finalize import finalize_run, read_summary
from crawlerproj.results.report.console import summarize
from crawlerproj.results.run_summary import RunSummary
from crawlerproj.rules.credentials import CredentialHosts, Credentials
from crawlerproj.rules.verdict import exit_status, is_loss
from crawlerproj.store.ledger import Ledger, Source, StoredPage
from crawlerproj.store.opening import open_folder
from crawlerproj.urls import PageKeys, origin_of

if TYPE_CHECKING:
    from crawlerproj.engine.cluster.shared import ClusterCoordinator

_TICK = 0.1  # Seconds between commits, and so the most settled work that a kill can undo.
_SEEDS_AT_ONCE = 1000


class Run:
    """Raises `CrawlError` if the seeds, the models or the folder can't be used."""

    def __init__(self, crawler: Crawler, options: Options) -> None:
        self.seeds = read_seeds(options)
        self.options = options = with_crawl_id(options, self.seeds.urls)
        self.models = Models(options)
        path = folder_for(options, self.seeds.urls)
        self.folder = open_folder(path, options.store, options.crawl_id, lock=True, create=True)
        try:
            self.joined = self.folder.has_workers()  # Others were at work on this run already.
            self.info, self.resumed = open_run(self.folder, options, self.seeds.urls, self.joined)
            self.view = self.folder.view(self.info.id)
            self.memos = self.folder.memos(self.info.id)
            totals = (self.view.fates()[0], self.view.requests(), self.view.page_count())
            self.stats = CrawlStats(crawler, *totals)
            self.scope = scope_for(options, [*self.seeds.urls, *self.view.seed_urls()])
            self.crew, self.frontier = self._join() if options.store else self._work_alone()
        except BaseException:
            self.folder.close()
            raise
        self.ledger = self.frontier.ledger
        self.keys = PageKeys(options.ignore_params)
        hosts = CredentialHosts(self.seeds.urls[0], options.credential_hosts)
        self.credentials = Credentials(hosts, options.headers, options.cookies, self.seeds.logins)
        self.resolver = GuardedResolver(options.allow_private, self.seeds.urls)
        most_at_once = crawler.settings.getint("CONCURRENT_REQUESTS") or 1 << 30
        self.origins = Origins(crawler, options, self.resolver)
        self.dispatcher = Dispatcher(self.frontier, self.origins, options, most_at_once)
        self.dispatcher.crew = self.crew
        self.dispatcher.is_paused = lambda: crawler.engine.paused
        if self.crew:
            self.origins.turn = self.crew.turn
        self.formats: list[Format] = []  # Each format's pipeline adds its own.
        # Each page's visit, and its record as JSON before any pipeline saw it.
        self.in_pipelines: dict[Lease, tuple[Visit, bytes]] = {}
        self.waiting_branches: list[str] = []
        self.on_interruption: list[Callable[[], Awaitable[None]]] = []
        self.on_completion: list[Callable[[], Awaitable[None]]] = []
        self.summary: RunSummary | None = None
        self.stage = ""  # What goes on after the last page, for the progress line.
        self.summary_text = ""
        self._crawler = crawler
        self._started = time.monotonic() - self.info.seconds
        self._chores: list[asyncio.Task[None]] = []
        self._error: str | None = None

    @property
    def seconds(self) -> float:
        """Over all the processes that have worked on this run."""
        return time.monotonic() - self._started

    @property
    def out_of_time(self) -> bool:
        return self.options.max_time is not None and self.seconds >= self.options.max_time

    @property
    def leads(self) -> bool:
        return self.crew is None or self.crew.leads

    @property
    def exit_status(self) -> int:
        return (
            exit_status(self.summary.verdict, strict=self.options.strict) if self.summary else 130
        )

    async def begin(self) -> None:
        self._chores = [asyncio.create_task(self._keep_time())]
        if self.crew:
            self._chores.append(asyncio.create_task(self._keep_in_touch(self.crew)))
        seeds = self.seeds.urls
        for at in range(0, len(seeds), _SEEDS_AT_ONCE):
            links = [Link(url, self.keys(url)) for url in seeds[at : at + _SEEDS_AT_ONCE]]
            await self.frontier.add(links, Source(depth=0))
        hosts = await self.ledger.queued_hosts()
        if self.resumed and not self.joined and len(hosts) == 1 and self.options.cache != "offline":
            await self._check_still_there(hosts[0])
        for host in hosts:
            self.frontier.wake(self.frontier.queue(host))
        await self.ledger.commit(self.seconds)
        if self.frontier.pages_wanted == 0:
            self.frontier.stop()

    async def finish(self, lease: Lease, fate: Fate, page: StoredPage | None = None) -> None:
        """Ends a lease, for callers whose exceptions Scrapy would only log."""
        self.in_pipelines.pop(lease, None)
        try:
            await self.frontier.finish(lease, fate, page)
        except Exception as error:
            self.fail(error)

    def fail(self, error: BaseException) -> None:
        """Stops the run, which can be resumed, for a fault that is no single page's."""
        if self.crew and isinstance(error, LeftBehind):
            if not self.crew.left_behind:
                logger.warning("%s", error)
            self.crew.left_behind = True
        elif self._error is None:
            if isinstance(error, CrawlError):
                self._error = str(error)
            else:
                self._error = f"The crawler itself failed: {describe(error)}."
                logger.error("Unexpected error", exc_info=error)
        self.frontier.stop()

    async def end(self, reason: str) -> None:
        """`reason` is Scrapy's, for closing the spider."""
        for chore in self._chores:
            chore.cancel()
        # Scrapy's own CLOSESPIDER_* settings are budgets too.
        interrupted = reason != "finished" and not reason.startswith("closespider_")
        is_last = self.crew is None
        try:
            if self.crew:
                waits = reason == "finished" and not self._error
                is_last = await self.crew.leave(lambda: waits and self._crawler.engine.running)
            if is_last:
                interrupted = await self._wind_up(interrupted)
        except CrawlError as error:
            self.fail(error)
        await self.models.close()
        with self.folder:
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

    async def _wind_up(self, interrupted: bool) -> bool:
        """Whether the run is still to be resumed."""
        if interrupted:
            for save in self.on_interruption:
                await save()
        elif not self._error:
            for step in self.on_completion:
                await step()
            at_limit = self.frontier.pages_wanted == 0
            await self.ledger.skip_queued(Reason.LIMIT if at_limit else Reason.BUDGET)
            if self.options.rewrite:
                from crawlerproj.engine.rewriting import Rewriting

                await self.ledger.commit(self.seconds)
                interrupted = not await Rewriting(self).complete(self._crawler)
        await self.ledger.commit(self.seconds)
        return interrupted

    def _work_alone(self) -> tuple["ClusterCoordinator | None", Frontier]:
        return None, Frontier(Ledger(self.folder.database, self.info.id), self.options, self.stats)

    def _join(self) -> tuple["ClusterCoordinator | None", Frontier]:
        from crawlerproj.engine.cluster.shared import ClusterCoordinator

        crew = ClusterCoordinator(self.folder, self.info.id, self.stats, self.options)
        return crew, crew.frontier

    async def _check_still_there(self, host: str) -> None:
        """A resume with the network or the site down must not spend the queue on failures."""
        if url := self.view.answered_url(host):
            closed = (await self.origins.load(origin_of(url))).closed
            if closed and is_loss(closed) and not self.frontier.stopped:
                raise CrawlError(f"{host} can't be crawled just now: {in_words(closed)}.")

    async def _keep_in_touch(self, crew: "ClusterCoordinator") -> None:
        try:
            await crew.keep_in_touch(lambda: self.seconds)
        except Exception as error:
            self.fail(error)

    async def _keep_time(self) -> None:
        engine = self._crawler.engine
        try:
            while True:
                await asyncio.sleep(_TICK)
                if self.crew is None:
                    await self.ledger.commit(self.seconds)
                elif not engine.running:
                    self.crew.hurry()
                # Scrapy has no signal for having begun to close, and waits for our callbacks.
                closing = engine.needs_backout() and not engine.downloader.needs_backout()
                if closing or not engine.running or self.out_of_time:
                    self.frontier.stop()
        except CrawlError as error:
            self.fail(error)


@runtime_checkable
class _HasRun(Protocol):
    run: Run


def run_of(crawler: Crawler) -> Run:
    """For `from_crawler`: our components switch themselves off under any other spider."""
    if not isinstance(crawler.spider, _HasRun):
        raise NotConfigured
    return crawler.spider.run
