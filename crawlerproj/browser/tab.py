"""A tab in a context of its own, which renders a few pages one after another."""

import asyncio
import contextlib
import json
import secrets
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import resources
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import (
    Browser,
    BrowserContext,
    CDPSession,
    Error,
    Frame,
    Page,
    Request,
    Response,
)

from crawlerproj.browser.cookies import changes, cookies_in, jar_entries
from crawlerproj.browser.growing import Controls, Growth
from crawlerproj.browser.jobs import Access, Job, Rendered, RenderFault
from crawlerproj.browser.moves import MOST_RELOADS
from crawlerproj.browser.proxy import LOGIN_URL
from crawlerproj.browser.settling import Settling, Sight
from crawlerproj.browser.traffic import Traffic, Visit
from crawlerproj.options import Options
from crawlerproj.records import Reason, failed, printable

PAGES_PER_CONTEXT = 10

_WATCHER = "_" + secrets.token_hex(6)
_SCROLLER = "_" + secrets.token_hex(6)
_SHARE_FOR_GROWTH = 0.8  # Of `timeout`. The rest is for reading the page.
_FIRST_GLANCE_SECONDS, _SLOWEST_GLANCE_SECONDS = 0.05, 0.25
_CLOSE_SECONDS = 3
_CODE = ("script", "stylesheet")
_SOURCES = ("script", "fetch", "xhr")
_ENDLESS = ("eventsource", "websocket")
_SYSTEMS = {"darwin": "Macintosh; Intel Mac OS X 10_15_7", "win32": "Windows NT 10.0; Win64; x64"}


class _Moved(Exception):
    """A script has sent the page elsewhere."""


class Tab:
    _context: BrowserContext
    _page: Page
    _session: CDPSession
    _frame: str

    def __init__(self, options: Options, access: Access, traffic: Traffic) -> None:
        self.pages = 0
        self.awaited = ""  # What the page has yet to do, for the message of a timeout.
        self._options = options
        self._access = access
        self._traffic = traffic
        self._settling = Settling(monotonic())
        self._crashed = asyncio.Event()
        self._missing = ""  # A script or data that did not come, and may next time.
        self._missing_own = ""  # The same, from the page's own host.
        self._deadline = 0.0  # For its growth.

    async def open(self, browser: Browser) -> None:
        self._context = await browser.new_context(
            user_agent=user_agent_for(self._options, browser.version),
            viewport={"width": 1280, "height": 800},
            accept_downloads=False,
            service_workers="block",
        )
        if self._options.stealth:
            await self._context.add_init_script(_script("stealth"))
        await self._context.add_init_script(_call("scroll", _SCROLLER))
        await self._context.add_init_script(_call("watch", _WATCHER, self._options.block_urls))
        # With no listener for dialogs, Playwright dismisses them.
        self._page = await self._context.new_page()
        self._page.on("crash", lambda _page: self._crashed.set())
        self._page.on("request", self._on_request)
        self._page.on("requestfinished", self._on_request_end)
        self._page.on("requestfailed", self._on_request_failure)
        self._page.on("response", self._on_response)
        self._session = await self._context.new_cdp_session(self._page)
        self._frame = (await self._session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        if not self._options.stealth:  # It gives the window an odd size.
            await self._hide_toolbar()
        await self._evaluate(
            f"fetch('{LOGIN_URL}', {{mode: 'no-cors', credentials: 'include'}}).then(() => 0)"
        )

    @property
    def has_crashed(self) -> bool:
        return self._crashed.is_set()

    async def crash(self) -> None:
        """Return if the tab's process dies. Calls that are under way would never be answered."""
        await self._crashed.wait()

    async def render(self, job: Job) -> Rendered:
        self.pages += 1
        self.awaited = "the page did not settle"
        self._deadline = monotonic() + self._options.timeout * _SHARE_FOR_GROWTH
        before = await self._set_cookies(job)
        rendered = await self._show(job)
        if self._access.jar:
            await self._access.jar.put(job.url, changes(before, await self._context.cookies()))
        return rendered

    async def _show(self, job: Job) -> Rendered:
        url, reloads = job.url, 0
        while True:
            with self._traffic.visit(self._frame, job, may_reload=reloads < MOST_RELOADS) as visit:
                try:
                    await self._navigate(url)
                    await self._prepare(visit)
                    if not await self._reloads_with_new_cookies(visit):
                        return await self._read(visit)
                except Exception:
                    if visit.spared or not visit.move:
                        raise
            assert visit.move
            if await self._reloads_with_new_cookies(visit):
                return Rendered(refetch=True)
            if not (visit.move.reloads and visit.may_reload):
                return visit.move.as_outcome()
            url, reloads = visit.move.url, reloads + 1

    async def clear(self) -> None:
        """Stop the page's scripts, which would otherwise run on until the next page comes."""
        await self._evaluate(f"{_WATCHER}.leave()")
        for popup in self._context.pages:
            if popup is not self._page:
                await popup.close()

    async def close(self) -> None:
        with contextlib.suppress(Exception):
            async with asyncio.timeout(_CLOSE_SECONDS):
                await self._context.close()

    async def _hide_toolbar(self) -> None:
        """Even headless, Chromium paints one. Minimising saves more, but slows a page's frames."""
        with contextlib.suppress(Error):
            window = await self._session.send("Browser.getWindowForTarget")
            bounds = {"windowId": window["windowId"], "bounds": {"windowState": "fullscreen"}}
            await self._session.send("Browser.setWindowBounds", bounds)

    async def _navigate(self, url: str) -> None:
        self._page.once("framenavigated", self._on_arrival)
        navigation = await self._session.send("Page.navigate", {"url": url})
        if error := navigation.get("errorText"):
            raise RenderFault(failed(Reason.RENDER_ERROR, error), transient=True)
        if "loaderId" not in navigation:  # Another route of the last page, which must load afresh.
            await self._page.goto("about:blank", wait_until="commit", timeout=0)
            await self._navigate(url)

    async def _prepare(self, visit: Visit) -> None:
        """`wait_for` may name what has to come before the click, or what the click brings."""
        sight = await self._settle(visit)
        if wait := self._options.render_wait:
            self._deadline += wait
            until = monotonic() + wait
            while (left := until - monotonic()) > 0:
                await asyncio.sleep(min(left, _SLOWEST_GLANCE_SECONDS))
                await self._look(visit)  # Which notices if a script sends the page elsewhere.
            self._settling.restart(monotonic())
            sight = await self._settle(visit)
        if sight.is_bare and self._missing:
            detail = f"it stayed empty after {printable(self._missing)}"
            raise RenderFault(failed(Reason.RENDER_ERROR, detail), transient=True)
        clicked = await self._click(visit)
        if not sight.found:
            self.awaited = f"nothing matched wait_for ({self._options.wait_for})"
            while not (await self._look(visit)).found:
                await asyncio.sleep(_SLOWEST_GLANCE_SECONDS)
            self.awaited = "the page did not settle"
            self._settling.restart(monotonic())
            await self._settle(visit)
            if not clicked:
                await self._click(visit)

    async def _grow(self, visit: Visit) -> str:
        """Scrolls and presses the page, and says why it may have still more."""
        stays = visit.stays

        async def begin() -> None:
            visit.stays, self._missing_own = True, ""
            self._settling.forget_requests()
            await self._evaluate(f"{_WATCHER}.begin()")

        controls = Controls(
            look=lambda: self._look(visit),
            begin=begin,
            press=lambda: self._evaluate(
                f"{_WATCHER}.click({json.dumps(self._options.click)}, true)"
            ),
            scroller=lambda function: self._evaluate(f"{_SCROLLER}.{function}()"),
            failure=lambda: printable(self._missing_own),
        )
        try:
            return await Growth(self._options, controls, self._settling, self._deadline).exhaust()
        finally:
            visit.stays = stays

    async def _click(self, visit: Visit) -> bool:
        selector = self._options.click
        if not selector:
            return False
        visit.stays = True
        visit.stays = bool(await self._evaluate(f"{_WATCHER}.click({json.dumps(selector)})"))
        if visit.stays:
            self._settling.restart(monotonic())
            await self._settle(visit)
        return visit.stays

    async def _settle(self, visit: Visit) -> Sight:
        began = monotonic()
        while True:
            # Taken first: a look that was slow to come back says nothing of the time since.
            now = monotonic()
            sight = await self._look(visit)
            if self._settling.is_done(sight, now):
                return sight
            # Each look walks the whole page, so a slow page is looked at less often.
            pause = min((now - began) / 10, _SLOWEST_GLANCE_SECONDS)
            await asyncio.sleep(max(pause, _FIRST_GLANCE_SECONDS))

    async def _look(self, visit: Visit) -> Sight:
        seen = await self._evaluate(f"{_WATCHER}.look({json.dumps(self._options.wait_for)})")
        sight = Sight(**seen)
        if visit.move and not visit.spared:
            letters = await self._evaluate(f"{_WATCHER}.ownLetters()")
            visit.spared = sight.found and visit.move.spares(
                letters, blank=sight.blank, may_reload=visit.may_reload
            )
            if not visit.spared:
                raise _Moved
        return sight

    async def _read(self, visit: Visit) -> Rendered:
        # Measured first, while the page is as a visitor finds it.
        slots = await self._evaluate(_call("ad_slots")) if self._options.ad_slots else []
        growing = await self._grow(visit)
        most = self._options.max_bytes
        # Measured in the page first, so that a huge one is never carried over.
        within_limit = f"html => html.length > {most} ? null : html"
        snapshot = f"({_SCROLLER}.restore(), {_call('snapshot')})"
        text = await self._evaluate(f"Promise.resolve({snapshot}).then({within_limit})")
        if text is None or len(html := text.encode(errors="replace")) > most:
            detail = f"more than {most:,} bytes once rendered"
            raise RenderFault(failed(Reason.TOO_LARGE, detail), transient=False)
        if visit.move:
            await self._look(visit)  # The move may have come since the last one.
            html += visit.move.as_link().encode()
        return Rendered(html, slots=slots, growing=growing)

    async def _evaluate(self, expression: str) -> Any:
        """Not `Page.evaluate`, which counts as a user's gesture and so unblocks pop-ups."""
        arguments = {"expression": expression, "returnByValue": True, "awaitPromise": True}
        answer = await self._session.send("Runtime.evaluate", arguments)
        if problem := answer.get("exceptionDetails"):
            message = problem.get("exception", {}).get("description") or problem["text"]
            detail = printable(message.partition("\n")[0])
            raise RenderFault(failed(Reason.RENDER_ERROR, detail), transient=False)
        return answer["result"].get("value")

    async def _set_cookies(self, job: Job) -> Sequence[Mapping[str, Any]]:
        """Fills the browser's jar, which scripts read too, and gives what that then holds."""
        jar = self._access.jar
        if jar and self.pages > 1:  # The site may have withdrawn one since the last page.
            await self._context.clear_cookies()
        entries = jar_entries(
            self._cookies_sent(job), await jar.around(job.url) if jar else (), job.url
        )
        for cookie in entries:
            with contextlib.suppress(Error):  # One that Chromium won't take costs only itself.
                await self._session.send("Network.setCookie", cookie)
        return await self._context.cookies() if jar and entries else []

    def _cookies_sent(self, job: Job) -> dict[str, str]:
        return cookies_in(self._access.credentials(job.url)) | cookies_in({"Cookie": job.cookies})

    async def _reloads_with_new_cookies(self, visit: Visit) -> bool:
        job = visit.job
        if not (job.may_refetch and visit.move and visit.move.reloads):
            return False
        held = {it["name"]: it["value"] for it in await self._context.cookies(job.url)}
        return not held.items() <= self._cookies_sent(job).items()

    def _on_arrival(self, _frame: Frame) -> None:
        """What the last page still awaited is forgotten."""
        self._missing = ""
        self._settling = Settling(monotonic())

    def _on_request(self, request: Request) -> None:
        kind = request.resource_type
        if kind not in _ENDLESS:
            what = f"{request.url} {request.post_data_buffer!r}"
            self._settling.request_began(request, what, is_code=kind in _CODE)

    def _on_request_end(self, request: Request) -> None:
        self._settling.request_ended(request, monotonic())

    def _on_request_failure(self, request: Request) -> None:
        if request.failure != "net::ERR_ABORTED":  # Which is the block list's doing, or the page's.
            self._note_missing(request, request.failure or "a failure")
        self._on_request_end(request)

    def _on_response(self, response: Response) -> None:
        if response.status == 429 or response.status >= 500:
            self._note_missing(response.request, f"status {response.status}")

    def _note_missing(self, request: Request, why: str) -> None:
        if request.resource_type in _SOURCES and self._settling.awaits(request):
            # The query may hold a token.
            self._missing = f"{why} for {request.url.partition('?')[0]}"
            if urlsplit(request.url).hostname == urlsplit(self._page.url).hostname:
                self._missing_own = self._missing


def user_agent_for(options: Options, version: str) -> str:
    if not options.stealth or options.user_agent != Options.model_fields["user_agent"].default:
        return options.user_agent
    system = _SYSTEMS.get(sys.platform, "X11; Linux x86_64")
    chrome = f"Chrome/{version.partition('.')[0]}.0.0.0"
    return f"Mozilla/5.0 ({system}) AppleWebKit/537.36 (KHTML, like Gecko) {chrome} Safari/537.36"


@cache
def _script(name: str) -> str:
    return (resources.files(__package__) / "scripts" / f"{name}.js").read_text("utf-8")


def _call(name: str, *arguments: object) -> str:
    return f"({_script(name).rstrip().removesuffix(';')}\n)(...{json.dumps(arguments)})"
