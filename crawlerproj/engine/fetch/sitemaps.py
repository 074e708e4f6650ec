"""Finds the sitemaps at and around the seeds, and queues what they list at depth 1."""

import asyncio
import itertools
from collections import Counter, deque
from collections.abc import Iterator
from typing import TYPE_CHECKING

from scrapy.http import Response

from crawlerproj.engine.fetch.fetcher import Attempt, follow_redirects
from crawlerproj.engine.fetch.sitemap_files import MAX_BYTES, SitemapFile
from crawlerproj.engine.notices import logger
from crawlerproj.engine.scrapy.meta import location_of
from crawlerproj.records import Fate, Outcome, Reason, failed
from crawlerproj.results.report.console import plural
from crawlerproj.results.sitemaps import SitemapNote, State, sitemap_notes
from crawlerproj.rules import retries
from crawlerproj.rules.robots import was_unavailable
from crawlerproj.rules.sitemaps import may_be_sitemap, named_like_sitemap, sitemaps_beside
from crawlerproj.store.ledger import Source
from crawlerproj.store.view import SITEMAPS
from crawlerproj.urls import Base, origin_of

if TYPE_CHECKING:
    from crawlerproj.engine.run import Run

_NOT_REACHED = "the crawl ended before its turn"
_BATCH = 500
_MOST_REDIRECTS = 5
_MOST_LEVELS = 5  # The protocol has no index of indexes, but sites do.
_MOST_SITEMAPS = 50_000
_MOST_GUESSES = 20  # In the folders of one origin, where a list may have thousands of seeds.
_AMPLE_QUEUE = 10_000  # Under a `limit`, more URLs than this can wait until they are needed.


class Sitemaps:
    """Reads one sitemap at a time, so that only one is ever in memory."""

    def __init__(self, run: "Run") -> None:
        self._run = run
        self._known: set[str] = set()
        self._pending: deque[SitemapNote] = deque()
        self._origins = deque(dict.fromkeys(map(origin_of, run.seeds.urls)))
        self._guesses: Counter[str] = Counter()  # By origin.
        self._unanswered = run.seeds.urls

    async def begin(self) -> None:
        run = self._run
        if run.options.cache == "offline":
            await self._repeat_last_run()
            return
        if run.coordinator.leads:  # Any other worker reads the rest if it comes to lead.
            await run.frontier.unless_stopped(self._read_enough(is_idle=False))

    async def read_more(self) -> None:
        """Reads sitemaps until the queue is ample, none is left or the crawl stops."""
        if self._run.options.cache != "offline":
            await self._run.frontier.unless_stopped(self._read_enough(is_idle=True))

    async def _repeat_last_run(self) -> None:
        if last := self._run.folder.runs.latest_good():
            await self._queue(self._run.folder.view(last.id).sitemap_urls())

    async def _read_enough(self, *, is_idle: bool) -> None:
        is_first = bool(self._origins)
        for note in sitemap_notes(self._run.view) if is_first else ():
            self._known.add(note["url"])
            if note["state"] in (State.UNREAD, State.FAILED):
                self._pending.append(note)
        if is_first:
            await self._look_at(self._run.seeds.urls)
        while self._origins:
            await self._discover(self._origins.popleft())
        if is_idle:
            await self._look_at_answers()
        while self._pending and not self._has_enough():
            note = self._pending.popleft()
            await self._read(note)
            await self._save(note)

    def _has_enough(self) -> bool:
        """Whether the queue could use up `max_requests`, or is ample for `limit`."""
        stats, options = self._run.stats, self._run.options
        queued = stats.outcomes[Outcome.QUEUED]
        if options.max_requests and stats.requests + queued >= options.max_requests:
            return True
        return options.limit is not None and queued >= max(options.limit, _AMPLE_QUEUE)

    async def _look_at(self, seeds: list[str]) -> None:
        """Enlists the seeds that are named like sitemaps, and any sitemap beside the others."""
        urls = dict.fromkeys(filter(named_like_sitemap, seeds))
        for guess in sitemaps_beside([seed for seed in seeds if seed not in urls]):
            if self._guesses[origin := origin_of(guess)] < _MOST_GUESSES:
                self._guesses[origin] += 1
                urls[guess] = None
        if urls:
            await self._enlist(list(urls), None, 0)

    async def _look_at_answers(self) -> None:
        """Enlists what only a seed's answer shows: that it may be a sitemap, or is elsewhere."""
        run, unanswered = self._run, []
        for number, seed in enumerate(self._unanswered):
            way = await run.redirects.way_from(run.keys(seed))
            if not way or (end := way[-1]).fate.outcome is Outcome.QUEUED:
                unanswered.append(seed)
            elif may_be_sitemap(end.fate):
                if self._known.isdisjoint(entry.url for entry in way):
                    await self._enlist([end.url], None, 0)
            elif way[1:] and end.fate.outcome in (Outcome.COLLECTED, Outcome.TRAVERSED):
                await self._look_at([end.url])
            if not number % _BATCH:
                await asyncio.sleep(0)  # For commits and signals.
        self._unanswered = unanswered

    async def _discover(self, origin: str) -> None:
        robots_url = f"{origin}/robots.txt"
        rules = await self._run.origins.robots_of(origin)
        named = [] if isinstance(rules, Fate) else rules.sitemaps
        if urls := list(filter(None, map(Base(robots_url).resolve, named))):
            await self._enlist(urls, robots_url, 0)
        else:
            await self._enlist([f"{origin}/sitemap.xml"], None, 0)
        # With `robots` on, the fate of its origin's URLs says this already.
        if not self._run.options.robots and (isinstance(rules, Fate) or robots_url in self._known):
            note = self._new_note(robots_url, None, 0)
            self._pending = deque(other for other in self._pending if other["url"] != robots_url)
            note["state"], note["detail"] = (
                _outcome_of(rules) if isinstance(rules, Fate) else (State.READ, "")
            )
            await self._save(note)

    async def _read(self, note: SitemapNote) -> None:
        answer = await self._fetch(note)
        if isinstance(answer, Fate):
            state, detail = _outcome_of(answer)
        elif (file := SitemapFile(answer.body, answer.url)).is_sitemap:
            state, detail = await self._take(file, note)
        else:
            state, detail = State.UNUSABLE, "not a sitemap or a feed"
        absent = answer.status in (404, 410) if isinstance(answer, Fate) else not file.is_sitemap
        note["state"] = State.MISSING if absent and not note["named_by"] else state
        note["detail"] = detail
        listed = plural(note["urls"], "URL") if note["urls"] else "read"
        logger.info("Sitemap %s: %s.", note["url"], detail or listed)

    async def _fetch(self, note: SitemapNote) -> Response | Fate:
        async def get(url: str) -> Attempt:
            if refusal := await self._run.auxiliary.refusal(url):
                return Attempt(0.0, None, refusal)
            note["requests"] += 1
            return await self._run.auxiliary.get(url, MAX_BYTES)

        _, response, fate = await follow_redirects(note["url"], get, _MOST_REDIRECTS)
        if response and not (fate or location_of(response)):
            return response
        return fate or failed(Reason.REDIRECT_LOOP)

    async def _take(self, file: SitemapFile, note: SitemapNote) -> tuple[State, str]:
        if not file.is_index:
            note["urls"] = await self._queue(file.urls())
        elif note["level"] == _MOST_LEVELS:
            return State.CUT, f"an index below {_MOST_LEVELS} others, so not followed"
        elif not await self._enlist(list(file.urls()), note["url"], note["level"] + 1):
            return State.CUT, f"cut, as a crawl reads at most {_MOST_SITEMAPS:,} sitemaps"
        flaws = []
        if file.cut:
            flaws.append(f"cut at the protocol's limit of {file.cut}")
        if file.damaged:
            flaws.append("damaged, so URLs may be missing")
        if file.invalid:
            flaws.append(f"{plural(file.invalid, 'invalid URL')} left out")
        return State.CUT if file.cut else State.READ, "; ".join(flaws)

    async def _queue(self, urls: Iterator[str]) -> int:
        run, count = self._run, 0
        while batch := list(itertools.islice(urls, _BATCH)):
            await run.add_urls(batch, Source(depth=1))
            count += len(batch)
            await asyncio.sleep(0)  # For commits and signals.
        return count

    async def _enlist(self, urls: list[str], named_by: str | None, level: int) -> bool:
        """Queues the sitemaps that are new. False if there was no room for all."""
        new = [url for url in dict.fromkeys(urls) if url not in self._known]
        window = max(0, _MOST_SITEMAPS - len(self._known))
        notes = [self._new_note(url, named_by, level) for url in new[:window]]
        self._pending += notes
        await self._save(*notes)
        return len(new) <= window

    def _new_note(self, url: str, named_by: str | None, level: int) -> SitemapNote:
        self._known.add(url)
        return SitemapNote(
            url=url,
            state=State.UNREAD,
            detail=_NOT_REACHED,
            named_by=named_by,
            level=level,
            place=len(self._known),
            urls=0,
            requests=0,
        )

    async def _save(self, *notes: SitemapNote) -> None:
        await self._run.ledger.note(SITEMAPS, {note["url"]: note for note in notes})


def _outcome_of(fate: Fate) -> tuple[State, str]:
    if fate.reason is Reason.BUDGET:
        return State.UNREAD, _NOT_REACHED
    transient = retries.is_transient(fate) or was_unavailable(fate)
    detail = fate.detail or (fate.reason.meaning if fate.reason else "")
    return State.FAILED if transient else State.UNUSABLE, detail
