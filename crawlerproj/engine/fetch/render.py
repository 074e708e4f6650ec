"""The crawl's way to the browser, which is imported and started by the first page that needs it."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from scrapy.http import Response

from crawlerproj.browser.finding import NOT_FOUND, find_chromium, install_command
from crawlerproj.browser.jobs import Access, Job, Rendered, RenderFault, SharedJar, SignInFault
from crawlerproj.browser.thread import BrowserThread, across_threads
from crawlerproj.engine.fetch.resolver import AddressRefused
from crawlerproj.engine.notices import logger
from crawlerproj.records import Reason, failed
from crawlerproj.rules.cookies import Cookie
from crawlerproj.urls import origin_of, web_url

if TYPE_CHECKING:
    from crawlerproj.browser.renderer import Renderer
    from crawlerproj.engine.run import Run

_TRANSFER_HEADERS = frozenset(
    {"connection", "content-encoding", "content-length", "keep-alive", "transfer-encoding"}
)
_WITHHELD_HEADERS = _TRANSFER_HEADERS | {"set-cookie"}  # The jar has those, or newer ones.


class Rendering:
    def __init__(self, run: "Run", chromium: str | None) -> None:
        self._run, self._chromium = run, chromium
        self._tasks: set[asyncio.Task[Rendered]] = set()
        self._has_warned = False
        run.frontier.on_stop(self._abandon)

    async def render(self, url: str, response: Response, *, may_refetch: bool = False) -> Rendered:
        """Shows a response in the browser, as the page at a URL. Raises `RenderFault`."""
        if self._run.options.render == "never":
            raise RenderFault(failed(Reason.NEEDS_BROWSER, "`render` is never"), transient=False)
        if self._renderer is None:
            raise RenderFault(failed(Reason.NEEDS_BROWSER, NOT_FOUND), transient=False)
        work = partial(self._renderer.render, _job(url, response, may_refetch))
        task = asyncio.create_task(self._thread.run(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        if self._run.frontier.stopped:
            task.cancel()
        await asyncio.wait([task])
        if task.cancelled():
            raise RenderFault(failed(Reason.RENDER_ERROR, "the crawl stopped"), transient=True)
        try:
            return task.result()
        except RenderFault as fault:
            if fault.fate.reason is Reason.NEEDS_BROWSER and not self._has_warned:
                self._has_warned = True
                logger.warning("%s.", fault.fate.detail.rstrip("."))
            raise

    @property
    def is_available(self) -> bool:
        return self._run.options.render != "never" and bool(find_chromium(self._chromium))

    async def sign_in(self, url: str, fields: Mapping[str, str]) -> bool:
        """Fills a form in the browser. True if that has set a cookie. Raises `SignInFault`."""
        options, session = self._run.options, self._run.fetcher.session
        executable = find_chromium(self._chromium)
        if options.render == "never" or executable is None:
            lack = "`render` is never" if executable else f"{NOT_FOUND}: {install_command()}"
            raise SignInFault(f"its page has no form that works without scripts, and {lack}")
        from crawlerproj.browser.sign_in import BrowserSignIn

        browser = BrowserSignIn(options, self._access(), executable, session.hosts.trusts)
        cookies = await self._thread.run(
            partial(browser.run, url, fields, session.cookies_around(url))
        )
        session.jar.put(cookies)
        return bool(cookies)

    async def close(self) -> None:
        try:
            if renderer := vars(self).get("_renderer"):
                await self._thread.run(renderer.close)
        finally:
            if thread := vars(self).pop("_thread", None):
                await thread.close()

    @cached_property
    def _thread(self) -> BrowserThread:
        return BrowserThread()

    @cached_property
    def _renderer(self) -> "Renderer | None":
        executable = find_chromium(self._chromium)
        if executable is None:
            return None
        from crawlerproj.browser.renderer import Renderer

        return Renderer(self._run.options, self._access(), executable)

    def _access(self) -> Access:
        session = self._run.fetcher.session

        async def around(url: str) -> list[Cookie]:
            return session.cookies_around(url)

        async def put(url: str, cookies: Sequence[Cookie]) -> None:
            session.keep_from_browser(url, cookies)

        jar = SharedJar(around, put)
        return across_threads(
            Access(
                self._addresses,
                session.credentials.for_url,
                self._may_open,
                session.proxies.for_url,
                jar,
            )
        )

    def _abandon(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _addresses(self, host: str, port: int) -> list[str]:
        try:
            await self._run.resolver.check(host)
            return await self._run.resolver.permitted(host, port)
        except AddressRefused as refusal:
            raise PermissionError(str(refusal)) from None

    async def _may_open(self, frame: str) -> bool:
        run, url = self._run, web_url(frame)
        if (
            url is None
            or run.scope.refusal(url, depth=1)
            or run.fetcher.session.actions.refusal(url)
        ):
            return False
        return (await run.origins.know(origin_of(url))).refusal(url) is None


def _job(url: str, response: Response, may_refetch: bool) -> Job:
    headers = [
        (name.decode("latin-1"), value.decode("latin-1"))
        for name, values in response.headers.items()
        for value in values
    ]
    kept = [(name, value) for name, value in headers if name.lower() not in _WITHHELD_HEADERS]
    cookies = response.request.headers.get("Cookie") if response.request else None
    return Job(url, response.body, kept, (cookies or b"").decode(errors="replace"), may_refetch)
