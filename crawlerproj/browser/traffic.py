"""Decides each request of a browser: every frame's, worker's and pop-up's, at every redirect.

Playwright's routes see only the first hop of a redirect and turn the cache off, so this listens to
the browser itself.
"""

import asyncio
import base64
import contextlib
from collections.abc import Iterator
from typing import Any

from playwright.async_api import CDPSession, Error

from crawlerproj.browser.blocking import Blocklist
from crawlerproj.browser.cookies import cookies_in
from crawlerproj.browser.jobs import Access, Job
from crawlerproj.browser.moves import Move
from crawlerproj.browser.proxy import LOGIN_URL, USER, FilteringProxy

_Event = dict[str, Any]
Command = tuple[str, dict[str, Any]]

# "Aborted" leaves a frame as it was, where any other reason would show an error page.
ABORT: Command = ("Fetch.failRequest", {"errorReason": "Aborted"})
_CONTINUE: Command = ("Fetch.continueRequest", {})
# These would make a download of the page, wipe the user's cookies, or cause unseen requests.
_WITHHELD_HEADERS = ("content-disposition", "clear-site-data", "nel", "speculation-rules")


class Visit:
    """A job in a tab."""

    def __init__(self, job: Job, *, may_reload: bool) -> None:
        self.job = job
        self.may_reload = may_reload
        self.served_at: str | None = None  # The job's URL as Chromium spells it.
        self.stays = False  # After our own click, which is no reason to give up the page.
        self.move: Move | None = None
        self.spared = False  # It tried to leave, but has content of its own.


class Traffic:
    def __init__(
        self, session: CDPSession, access: Access, blocklist: Blocklist, proxy: FilteringProxy
    ) -> None:
        self._session = session
        self._access = access
        self._blocklist = blocklist
        self._proxy = proxy
        self._visits: dict[str, Visit] = {}  # By the id of the tab's main frame.
        self._answering: set[asyncio.Task[None]] = set()

    async def start(self) -> None:
        self._session.on("Fetch.requestPaused", self._on_request)
        self._session.on("Fetch.authRequired", self._on_challenge)
        await self._session.send("Fetch.enable", {"handleAuthRequests": True})

    def stop(self) -> None:
        for task in self._answering:
            task.cancel()

    @contextlib.contextmanager
    def visit(self, frame: str, job: Job, *, may_reload: bool) -> Iterator[Visit]:
        """Answer the frame's next navigation with the job's page, and refuse those after it."""
        visit = self._visits[frame] = Visit(job, may_reload=may_reload)
        try:
            yield visit
        finally:
            del self._visits[frame]

    def _on_request(self, event: _Event) -> None:
        self._keep(asyncio.create_task(self._answer(event)))

    def _on_challenge(self, event: _Event) -> None:
        answer = {"response": "CancelAuth"}
        if event["authChallenge"].get("source") == "Proxy":
            password = self._proxy.password
            answer = {"response": "ProvideCredentials", "username": USER, "password": password}
        command = ("Fetch.continueWithAuth", {"authChallengeResponse": answer})
        self._keep(asyncio.create_task(self._send(event, command)))

    def _keep(self, task: asyncio.Task[None]) -> None:
        self._answering.add(task)
        task.add_done_callback(self._answering.discard)

    async def _answer(self, event: _Event) -> None:
        try:
            command = await self._decide(event)
        except Exception:  # What can't be judged is not sent.
            command = ABORT
        await self._send(event, command)

    async def _send(self, event: _Event, command: Command) -> None:
        method, arguments = command
        with contextlib.suppress(Exception):  # The request's tab, or the browser, has gone.
            await self._session.send(method, {"requestId": event["requestId"], **arguments})

    async def _decide(self, event: _Event) -> Command:
        request, kind, frame = event["request"], event["resourceType"].lower(), event["frameId"]
        url = request["url"]
        if url == LOGIN_URL:
            return _CONTINUE
        visit = self._visits.get(frame) if kind == "document" else None
        if visit and not visit.served_at:
            visit.served_at = url
            return _serve(visit.job)
        if "prefetch" in request["headers"].get("Sec-Purpose", ""):
            kind = "prefetch"
        if not url.startswith(("http://", "https://")) or self._blocklist.blocks(url, kind):
            return ABORT
        if visit:
            if not visit.stays and not visit.move:
                posts = request["method"] != "GET"
                reloads = url == visit.served_at and not posts
                visit.move = Move(url + request.get("urlFragment", ""), posts, reloads)
            return ABORT
        if kind == "document" and (
            await self._is_tab(frame) or not await self._access.may_open(url)
        ):
            return ABORT
        return self._with_credentials(url, request["headers"])

    async def _is_tab(self, frame: str) -> bool:
        """True of a pop-up, and of a tab of ours that is between jobs."""
        try:
            target = await self._session.send("Target.getTargetInfo", {"targetId": frame})
        except Error:  # Most frames are no target of their own.
            return False
        return bool(target["targetInfo"]["type"] != "iframe")

    def _with_credentials(self, url: str, sent: dict[str, str]) -> Command:
        """Chromium drops these again at a redirect, whose next hop is then decided afresh."""
        if not (credentials := self._access.credentials(url)):
            return _CONTINUE
        # The page's own headers win: an app may have swapped the user's login for a token.
        headers = {name.lower(): value for name, value in [*credentials.items(), *sent.items()]}
        if cookies := cookies_in(credentials) | cookies_in(sent):
            headers["cookie"] = "; ".join(map("=".join, cookies.items()))
        entries = [{"name": name, "value": value} for name, value in headers.items()]
        return "Fetch.continueRequest", {"headers": entries}


def _is_undeclared_utf8(job: Job, content_type: str) -> bool:
    """Chromium guesses other encodings, but never UTF-8, as the parser of plain pages does."""
    declared = "charset" in content_type.lower() or b"charset" in job.body[:1024].lower()
    if declared or job.body.isascii():
        return False
    return job.body.decode(errors="ignore").encode() == job.body


def _serve(job: Job) -> Command:
    headers = [
        {"name": name, "value": value}
        for name, value in job.headers
        if name.lower() not in _WITHHELD_HEADERS
    ]
    if not any(header["name"].lower() == "content-type" for header in headers):
        headers.append({"name": "Content-Type", "value": "text/html"})
    for header in headers:
        if header["name"].lower() == "content-type" and _is_undeclared_utf8(job, header["value"]):
            header["value"] += "; charset=utf-8"
    body = base64.b64encode(job.body).decode()
    return "Fetch.fulfillRequest", {"responseCode": 200, "responseHeaders": headers, "body": body}
