"""Decides when `login` is done: before the first page, and when the session has run out."""

import asyncio
import contextlib
import time
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from crawlerproj.browser.jobs import SignInFault
from crawlerproj.engine.fetch.login_form import LoginForm
from crawlerproj.engine.notices import logger
from crawlerproj.errors import CrawlError
from crawlerproj.option_types.login import parts_of
from crawlerproj.option_types.network import without_query
from crawlerproj.records import Lease
from crawlerproj.urls import host_of

if TYPE_CHECKING:
    from crawlerproj.engine.run import Run

_MOST_RESENDS = 20  # Of one page.
_MOST_IN_VAIN = 2  # Sign-ins in a row that opened no page. Further ones are rationed.
_RATION = 60.0  # Seconds.


class SignIn:
    """A page may be closed to this account, which must not cost a sign-in each time."""

    def __init__(self, run: "Run") -> None:
        login = run.options.login if run.options.cache != "offline" else {}
        self._run = run
        self._url, fields = parts_of(login) if login else ("", {})
        self._form = LoginForm(run, self._url, fields) if login else None
        self._lock = asyncio.Lock()
        self._signed_in_at = 0.0
        self._is_confirmed = False  # The site gave a sign of accepting the password.
        self._has_failed = False
        self._witness: str | None = None  # A page that opens only while the session lasts.
        self._in_vain = 0
        self._resends: Counter[int] = Counter()
        self._rendered: set[int] = set()  # Leases that got a sign-in for what their scripts showed.

    @property
    def form_urls(self) -> set[str]:
        return self._form.urls if self._form else set()

    async def begin(self) -> None:
        """Signs in, if there is a `login`. Raises `CrawlError`."""
        if self._form:
            await self._run.frontier.unless_stopped(self._sign_in())

    async def renew(self, lease: Lease, *, was_rendered: bool) -> bool:
        """For a page that asked to sign in. True if there is now a newer session to try it with."""
        if self._form is None or self._resends[lease.id] >= _MOST_RESENDS:
            return False
        self._resends[lease.id] += 1
        renewed = await self._run.frontier.unless_stopped(self._renew(lease, was_rendered))
        return renewed is not False  # Once the crawl has stopped, the page stays queued.

    async def _renew(self, lease: Lease, was_rendered: bool) -> bool:
        walls = self._run.login_walls
        async with self._lock:
            if self._has_failed or lease.sent_at < self._signed_in_at:
                return True
            with self._holding_pages({lease.host, host_of(self._url)}):
                if not await self._may_have_run_out(lease, was_rendered):
                    return False
                logger.info("Signing in again, since %s asks for it.", lease.url)
                await self._sign_in()
                if was_rendered:  # Only the browser can tell whether that has helped.
                    self._rendered.add(lease.id)
                    return True
                if await walls.is_closed(lease.url):
                    if self._witness and await walls.is_closed(self._witness):
                        raise self._failure("the site no longer accepts it")
                    self._in_vain += 1
                    return False
                self._witness, self._in_vain = lease.url, 0
                return True

    async def _may_have_run_out(self, lease: Lease, was_rendered: bool) -> bool:
        if not self._is_confirmed:
            raise self._failure("the site refused it: its pages still ask to sign in")
        if lease.id in self._rendered:
            self._in_vain += 1
            return False
        if self._witness and not was_rendered:
            return await self._run.login_walls.is_closed(self._witness)
        if lease.depth == 0 and not self._run.stats.pages and not self._run.resumed:
            is_new = time.monotonic() - self._signed_in_at < _RATION
            if is_new and len(self._run.seeds.urls) == 1:
                raise self._failure("the first page still asks to sign in. Check `fields`")
        return self._in_vain < _MOST_IN_VAIN or time.monotonic() - self._signed_in_at > _RATION

    async def _sign_in(self) -> None:
        assert self._form
        self._run.fetcher.session.begin_sign_in()
        try:
            self._is_confirmed |= await self._form.submit()
        except SignInFault as fault:
            raise self._failure(str(fault)) from None
        self._signed_in_at = time.monotonic()

    def _failure(self, cause: str) -> CrawlError:
        self._has_failed = True
        return CrawlError(f"Could not sign in at {without_query(self._url)}: {cause}.")

    @contextlib.contextmanager
    def _holding_pages(self, hosts: set[str]) -> Iterator[None]:
        """Keeps pages from being sent with the old session."""
        queues = [self._run.frontier.queue(host) for host in hosts]
        for queue in queues:
            queue.auxiliary += 1
        try:
            yield
        finally:
            for queue in queues:
                queue.auxiliary -= 1
                self._run.frontier.wake(queue)
