"""Fills a sign-in form that needs scripts, in a browser that lives only for that."""

import asyncio
import contextlib
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from playwright.async_api import BrowserContext, Error, Locator, Page, Response

from crawlerproj.browser.blocking import Blocklist
from crawlerproj.browser.chromium import Chromium
from crawlerproj.browser.cookies import changes, cookies_in, jar_entries
from crawlerproj.browser.jobs import Access, SignInFault
from crawlerproj.browser.proxy import LOGIN_URL, FilteringProxy
from crawlerproj.browser.renderer import why_not_started
from crawlerproj.browser.tab import user_agent_for
from crawlerproj.browser.traffic import ABORT, Command, Traffic
from crawlerproj.options import Options
from crawlerproj.records import printable
from crawlerproj.rules.cookies import Cookie
from crawlerproj.urls import origin_of

_GLANCE = 0.1  # Seconds.
_QUIET = 2.0  # Seconds with no request, after which a page that hasn't changed is not going to.
_PASSWORD = "input[type=password i]:visible"
_SUBMIT = "button:not([type]):visible, [type=submit i]:visible"


class _SignInTraffic(Traffic):
    """Lets the page go where it will until the form is filled, and then only to trusted hosts."""

    trusts: Callable[[str], bool] | None = None
    refused: str | None = None  # The origin to which the page then tried to send something.

    async def _decide(self, event: dict[str, Any]) -> Command:
        request = event["request"]
        if self.trusts and not self.trusts(request["url"]):
            if request["method"] != "GET" or event["resourceType"] == "Document":
                self.refused = origin_of(request["url"])
            return ABORT
        if event["resourceType"] == "Document":
            return self._with_credentials(request["url"], request["headers"])
        return await super()._decide(event)


class BrowserSignIn:
    def __init__(
        self, options: Options, access: Access, executable: str, trusts: Callable[[str], bool]
    ) -> None:
        """`trusts` says whether the password may go to a URL."""
        self._options, self._access = options, access
        self._executable, self._trusts = executable, trusts
        self._pending: set[object] = set()
        self._error_status: int | None = None  # Of a form that was posted as a navigation.

    async def run(self, url: str, fields: Mapping[str, str], jar: Sequence[Cookie]) -> list[Cookie]:
        """Signs in, and gives the cookies that this has changed. Raises `SignInFault`."""
        async with contextlib.AsyncExitStack() as stack:
            proxy = FilteringProxy(self._access, verify_tls=self._options.verify_tls)
            await proxy.start()
            stack.push_async_callback(proxy.close)
            chromium = Chromium(self._options, self._executable, proxy.port)
            stack.push_async_callback(chromium.close)
            try:
                await chromium.start()
            except Exception as error:
                cause = why_not_started(error)
                raise SignInFault(f"{self._executable} did not start: {cause}") from None
            traffic = _SignInTraffic(
                chromium.session, self._access, Blocklist(self._options), proxy
            )
            stack.callback(traffic.stop)
            try:
                await traffic.start()
                context = await chromium.browser.new_context(
                    user_agent=user_agent_for(self._options, chromium.browser.version),
                    accept_downloads=False,
                    service_workers="block",
                )
                page = await self._new_page(context, url, jar)
                before = await context.cookies()
                await page.goto(url, wait_until="domcontentloaded")
                await self._fill_steps(page, dict(fields), traffic)
                return changes(before, await context.cookies())
            except Error:  # Playwright's message can quote what was typed.
                raise SignInFault("the browser could not open or fill the form") from None

    async def _new_page(self, context: BrowserContext, url: str, jar: Sequence[Cookie]) -> Page:
        context.set_default_timeout(self._options.timeout * 1000)
        # The browser's own interception doesn't see these. With no handler they lead nowhere.
        await context.route_web_socket(lambda it: not self._trusts(f"http{it[2:]}"), lambda _: None)
        page = await context.new_page()
        page.on("request", lambda request: self._pending.add(request))
        page.on("requestfinished", lambda request: self._pending.discard(request))
        page.on("requestfailed", lambda request: self._pending.discard(request))
        page.on("response", self._on_response)
        await page.evaluate(
            f"fetch('{LOGIN_URL}', {{mode: 'no-cors', credentials: 'include'}}).then(() => 0)"
        )
        session = await context.new_cdp_session(page)
        for entry in jar_entries(cookies_in(self._access.credentials(url)), jar, url):
            with contextlib.suppress(Error):
                await session.send("Network.setCookie", entry)
        return page

    async def _fill_steps(self, page: Page, left: dict[str, str], traffic: _SignInTraffic) -> None:
        """Fills and sends each step of a form, which may ask for the name before the password."""
        while left:
            await self._wait(_fields_named(page, list(left)), present=True)
            shown = [name for name in left if await _fields_named(page, [name]).count()]
            if not shown or (len(shown) < len(left) and await page.locator(_PASSWORD).count()):
                raise SignInFault(await _lack(page, next(it for it in left if it not in shown)))
            if not self._trusts(page.url):
                raise SignInFault(_elsewhere(origin_of(page.url)))
            traffic.trusts = self._trusts
            for name in shown:
                await _fill(_fields_named(page, [name]).first, left.pop(name))
            await _send(_fields_named(page, shown).last)
        asked = page.locator(_PASSWORD)
        await self._wait(asked, present=False)
        await self._wait(asked, present=True)  # The form may come back with the answer.
        if self._error_status:
            raise SignInFault(f"the site answered the form with status {self._error_status}")
        if await asked.count():
            refused = "the site refused it, and still shows the form. Check `fields`"
            raise SignInFault(_elsewhere(traffic.refused) if traffic.refused else refused)

    def _on_response(self, response: Response) -> None:
        request = response.request
        if request.method == "POST" and request.is_navigation_request() and response.status >= 400:
            self._error_status = response.status

    async def _wait(self, wanted: Locator, *, present: bool) -> None:
        """Waits for something to come or to go, or else until the page is quiet."""
        clock = asyncio.get_running_loop().time
        deadline, active_at = clock() + self._options.timeout, clock()
        while clock() < min(deadline, active_at + _QUIET):
            with contextlib.suppress(Error):  # The page is being replaced.
                if bool(await wanted.count()) == present:
                    return
            if self._pending:
                active_at = clock()
            await asyncio.sleep(_GLANCE)


def _fields_named(page: Page, names: list[str]) -> Locator:
    quoted = [json.dumps(name, ensure_ascii=False) for name in names]
    matches = ", ".join(f"[name={name}], [id={name}]" for name in quoted)
    return page.locator(f":is(input, select, textarea):is({matches}):visible")


async def _fill(field: Locator, value: str) -> None:
    kind = await field.evaluate("field => field.type")
    if kind in ("checkbox", "radio"):
        await field.set_checked(bool(value))
    elif kind.startswith("select"):
        await field.select_option(value)
    else:
        await field.fill(value)


async def _send(field: Locator) -> None:
    """Presses the form's button, or the first after its fields where there is no <form>."""
    form = field.locator("xpath=ancestor::form")
    for button in (
        form.locator(_SUBMIT),
        field.locator("xpath=following::button[normalize-space()]"),
    ):
        if await button.count():
            return await button.first.click()
    return await field.press("Enter")


async def _lack(page: Page, name: str) -> str:
    names = await page.locator("input:visible").evaluate_all(
        "all => all.map(it => it.name || it.id)"
    )
    has = printable(", ".join(filter(None, names)))
    return f"the page has no field named {name}" + f". It has: {has}" * bool(has)


def _elsewhere(origin: str) -> str:
    return f"the password would go to {origin}, which is not among `credential_hosts`"
