"""One page from start to end: fetch, parse, wait for its order, decide, commit.

Every lease ends here, in `end_lease`.
"""

import asyncio
import contextlib
import dataclasses
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.http import Response

from crawlerproj.engine.fetch.fetcher import Attempt, http_error, is_being_cancelled
from crawlerproj.engine.fetch.responses import fate_by_status
from crawlerproj.engine.lease_end import Bounce, Finish, LeaseEnd, Leave, Park, PutBack, Resend
from crawlerproj.engine.parse.visits import Result
from crawlerproj.engine.scrapy.items import PendingRecord, split_output
from crawlerproj.engine.scrapy.meta import LEASE, request_for
from crawlerproj.records import Fate, Lease, Link, Reason, Visit, skipped
from crawlerproj.results.growing import GROWING
from crawlerproj.rules import cache, retries
from crawlerproj.rules.outages import MOST_OUTAGES_OF_A_PAGE
from crawlerproj.store.ledger import Outdated, Source, StoredPage
from crawlerproj.store.view import PROBES

if TYPE_CHECKING:
    from crawlerproj.engine.run import Run

_NOT_SCHEDULED = skipped(Reason.DROPPED, "by a start middleware or a request_scheduled handler")
_MOST_REFETCHES = 2  # Of a page whose script sets a cookie and reloads.


class PageTask:
    """Owns one lease, from the moment when its request may leave."""

    def __init__(self, run: "Run", lease: Lease) -> None:
        self._run, self._lease = run, lease
        self._response: Response | None = None
        self._tries = 0  # Those that count towards `retries`.
        self._outages = 0
        self._refetches = 0

    async def process(self) -> None:
        run, lease = self._run, self._lease
        try:
            result = await self._fetch_and_parse()
            if result and await run.frontier.commit_order.wait(lease):
                if result.refetch:  # As a new lease, since robots.txt may not have been asked.
                    await end_lease(run, lease, Resend())
                else:
                    if result.growing and not lease.probe:
                        await run.ledger.note(GROWING, {lease.url: result.growing})
                    await self._decide_and_commit(run.visits.visit(lease, result))
                run.stop_if_closing()
        except (Exception, asyncio.CancelledError) as error:
            if is_being_cancelled():
                raise
            run.fail(error)
        finally:
            _release(run, lease)

    async def _fetch_and_parse(self) -> Result | None:
        """Tries until there is a result to keep, good or bad. None if the crawl stops first."""
        run, lease = self._run, self._lease
        while True:
            attempt = await run.login_walls.judge_answer(lease, await self._fetch())
            if run.frontier.stopped:
                return None
            wait = await self._wait_to_retry(attempt)
            result = await self._parse(attempt)
            if result.refetch:
                return result
            if result.transient and self._tries <= run.options.retries:
                wait = retries.backoff(self._tries)
            if result.reloads:
                self._refetches += 1
                self._tries, wait = 0, 0.0
            if await self._signs_in_again(result):
                self._tries, wait = 0, 0.0
            if wait is None and cache.falls_back(lease, result.fate_so_far, run.options.cache):
                lease.stale, wait = result.fate_so_far, 0.0  # The cache answers the next try.
            if wait is None:
                return result
            if not await run.frontier.wait_to_resend(lease, wait):
                return None

    async def _parse(self, attempt: Attempt) -> Result:
        run, lease = self._run, self._lease
        if attempt.fate and attempt.response and attempt.fate == http_error(404):
            return await run.visits.read_not_found(lease, attempt.response, attempt.fate)
        if attempt.fate:
            return Result(attempt.fate.status, attempt.fate)
        assert attempt.response
        may_refetch = self._refetches < _MOST_REFETCHES
        result = await run.visits.read(lease, attempt.response, may_refetch=may_refetch)
        if result.refetch or result.reloads:
            return result
        return await run.login_walls.judge_page(lease, attempt.response, result)

    async def _signs_in_again(self, result: Result) -> bool:
        """Renews the session for a page that asked to sign in. True if it is worth another try."""
        if result.fate is None or result.fate.reason is not Reason.LOGIN_REQUIRED:
            return False
        return await self._run.sign_in.renew(self._lease, was_rendered=result.rendered)

    async def _wait_to_retry(self, attempt: Attempt) -> float | None:
        """Seconds until the next try, or None. A try that met an outage is waited out, and free."""
        run, lease = self._run, self._lease
        queue = run.frontier.queues[lease.host]
        if queue.closed or cache.needs_no_request(lease, run.options.cache):
            return None
        wait = run.fetcher.wait_to_retry(attempt, self._tries, queue)
        if await run.outages.spoiled(lease, attempt, is_last_try=wait is None):
            self._outages += 1
            if self._outages <= MOST_OUTAGES_OF_A_PAGE:
                self._tries = 0
                return 0.0
        return wait

    async def _fetch(self) -> Attempt:
        run, lease = self._run, self._lease
        self._tries += 1
        answer: Response | Fate | None = run.frontier.queues[lease.host].closed
        if answer is None or cache.needs_no_request(lease, run.options.cache):
            request = await run.hooks.schedule(request_for(lease.url, {LEASE: lease}))
            answer = await run.fetcher.download(request) if request else _NOT_SCHEDULED
        run.frontier.free_slot(lease)
        if isinstance(answer, Fate):
            self._response = None
            return Attempt(lease.sent_at, None, answer)
        self._response = answer
        fate = fate_by_status(lease, answer, documents=run.options.documents)
        return Attempt(lease.sent_at, answer, fate)

    async def _decide_and_commit(self, visit: Visit) -> None:
        """Links are written first, so that no page is stored while those behind it are lost."""
        run, lease = self._run, self._lease
        output, dropped = await run.hooks.through_middlewares(visit, self._response)
        record, items, requests = split_output(output, visit)
        await self._follow(requests)
        if visit.is_abandoned:
            run.frontier.stop()
        elif dropped or (visit.page is not None and record is None):
            fate = dropped or skipped(Reason.DROPPED, "by a spider middleware")
            await end_lease(run, lease, Finish(fate._replace(status=visit.fate.status)))
        elif visit.redirect:
            await self._commit_redirect(visit.fate, visit.redirect)
        elif visit.waits_for is not None:
            await end_lease(run, lease, PutBack(visit.fate.status))
        elif record is None:
            await end_lease(run, lease, Finish(visit.fate))
        else:
            run.frontier.commit_order.let_next_begin(lease)  # Pipelines may be slow.
            await end_lease(run, lease, await self._through_pipelines(visit, record))
        for item in items:
            await run.hooks.through_pipelines(item, self._response)

    async def _follow(self, requests: list[Request]) -> None:
        """Queues, as links of this page, the requests that a user's code has yielded."""
        run, lease = self._run, self._lease
        if urls := run.hooks.links_among(requests, lease.depth + 1):
            await run.add_urls(urls, Source(lease.depth + 1, lease.id))

    async def _commit_redirect(self, fate: Fate, target: Link) -> None:
        run, lease = self._run, self._lease
        await run.redirects.queue_target(lease, target)
        while True:
            with contextlib.suppress(Outdated):
                return await end_lease(run, lease, await run.redirects.end_of(lease, fate, target))

    async def _through_pipelines(self, visit: Visit, record: Any) -> LeaseEnd:
        pending = PendingRecord(visit.original)
        stored = await self._run.hooks.record_through_pipelines(record, pending, self._response)
        if pending.stays_queued:
            return Leave()
        if isinstance(stored, Fate):
            return Finish(stored._replace(status=visit.fate.status))
        page = StoredPage(stored, pending.original, visit.content_hash, visit.fingerprint)
        return Finish(visit.fate, page)


async def end_unsent_lease(run: "Run", lease: Lease, end: LeaseEnd) -> None:
    """Ends a lease that a filter or its host's rules have kept from being requested."""
    try:
        await run.frontier.wait_for_place_under_limit()
        await end_lease(run, lease, Leave() if run.frontier.pages_wanted == 0 else end)
    finally:
        _release(run, lease)


async def end_lease(run: "Run", lease: Lease, end: LeaseEnd) -> None:
    """Writes a lease's end to the ledger."""
    ledger, stats = run.ledger, run.stats
    match end:
        case Finish(fate) if lease.probe:
            if lease.requested:
                await ledger.note(PROBES, {lease.url: fate.status})
                stats.count("traps/probes")
        case Finish(fate, page):
            if written := await ledger.finish(lease, fate, page):
                stats.finished(written, has_record=bool(page) and written is fate)
        case Park(account):
            await ledger.branches.park(lease, account)
        case PutBack(status):
            await ledger.put_back(lease, status)
        case Resend():
            await _resend(run, lease)
        case Bounce():
            await _bounce(run, lease, end)


async def _resend(run: "Run", lease: Lease) -> None:
    if lease.requested:
        await run.ledger.count_fetch(lease.id)
    again = dataclasses.replace(lease, cleared=False, tries=0, requested=False, answer=None)
    again.wall_tries += 1
    if lease.stored and lease.stored.earlier and not lease.requested:
        again.stored = None  # Not the stored redirect again.
    run.frontier.queues[lease.host].add([again])


async def _bounce(run: "Run", lease: Lease, end: Bounce) -> None:
    if queued := await run.ledger.bounce(lease, *end):
        run.stats.bounced(len(queued))
    for host, depth in queued:
        await run.frontier.note_queued(host, depth, 1)


def _release(run: "Run", lease: Lease) -> None:
    run.coordinator.release_claim(lease)
    run.frontier.release(lease)
