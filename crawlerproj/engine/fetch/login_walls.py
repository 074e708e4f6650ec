"""Notices that a page has turned into a sign-in form, or redirects to one.

That is a loss only if the crawl was given a session, or an earlier run has read the page.
"""

import asyncio
from typing import TYPE_CHECKING

from scrapy.http import Response

from crawlerproj.engine.fetch.fetcher import Attempt, follow_redirects
from crawlerproj.engine.fetch.login_form import PAGE_BYTES
from crawlerproj.engine.parse.visits import Result
from crawlerproj.engine.scrapy.meta import STORED_FLAG, header, location_of
from crawlerproj.extract import SIGN_IN_WORDS, has_no_prose, is_sign_in_page
from crawlerproj.records import Body, Fate, Lease, Outcome, Reason, failed, skipped
from crawlerproj.rules import media
from crawlerproj.rules.sign_in_urls import form_address, leads_back, names_sign_in
from crawlerproj.urls import split

if TYPE_CHECKING:
    from crawlerproj.engine.run import Run

_MOST_REDIRECTS = 5
_MOST_TEXT = 4000  # Characters. A page with more is not worth a second parse.
_SHOWS_FORM = "shows a sign-in form"


class LoginWalls:
    def __init__(self, run: "Run") -> None:
        self._run = run
        self._forms: set[str] = set()  # Addresses that have shown a sign-in form of their own.
        self._others: set[str] = set()  # Targets of redirects that have not.
        self._looking = asyncio.Lock()

    async def judge_answer(self, lease: Lease, attempt: Attempt) -> Attempt:
        """Judges a response that is no page: a redirect, or a refusal."""
        _, response, fate = attempt
        if fate is None or response is None or STORED_FLAG in response.flags:
            return attempt
        if self._is_watched(lease) and (wall := await self._wall_in(lease, response, fate)):
            return attempt._replace(fate=failed(Reason.LOGIN_REQUIRED, wall, response.status))
        return attempt

    async def judge_page(self, lease: Lease, response: Response, result: Result) -> Result:
        """Judges a page that was parsed, and perhaps rendered."""
        if STORED_FLAG in response.flags or not self._is_watched(lease):
            return result
        fate = result.fate_so_far
        if fate.outcome is Outcome.REDIRECTED:
            wall = await self._wall_behind(lease, fate.detail)
        else:
            wall = _SHOWS_FORM if await self._has_turned(lease, result) else None
        if wall is None:
            return result
        if lease.hops and wall == _SHOWS_FORM and not _was_read(lease):
            self._note_form(lease)
        lost = failed(Reason.LOGIN_REQUIRED, wall, result.status)
        return Result(result.status, lost, rendered=result.rendered)

    async def is_closed(self, url: str) -> bool:
        """Asks for a page again, to learn whether it still wants its visitor to sign in."""
        response = (await self._run.auxiliary.get(url, PAGE_BYTES)).response
        if response is None:
            return False
        if target := location_of(response):
            return self._is_form(target) or names_sign_in(target) or leads_back(target, url)
        return response.status in (401, 403) or _shows_form(response)

    def _is_watched(self, lease: Lease) -> bool:
        return (self._run.fetcher.session.is_given or _was_read(lease)) and not lease.probe

    def _is_form(self, url: str) -> bool:
        address = form_address(url)
        return address in self._forms or address in map(form_address, self._run.sign_in.form_urls)

    def _is_asked_for(self, lease: Lease) -> bool:
        """Whether the link was one to the sign-in page, so that nothing is hidden behind that."""
        url = lease.requested_url or lease.url
        return names_sign_in(url) or url in self._run.sign_in.form_urls

    def _note_form(self, lease: Lease) -> None:
        """Learns the address of a form to which another path has redirected."""
        if _path(lease.requested_url or lease.url) != _path(lease.url):
            self._forms.add(form_address(lease.url))

    async def _wall_in(self, lease: Lease, response: Response, fate: Fate) -> str | None:
        if fate.outcome is Outcome.REDIRECTED:
            return await self._wall_behind(lease, fate.detail)
        if fate.reason is not Reason.HTTP_ERROR or response.status not in (401, 403):
            return None
        if response.status == 401 and (
            _was_read(lease) or not header(response, "WWW-Authenticate")
        ):
            return "status 401"
        return _SHOWS_FORM if _shows_form(response) and not self._is_asked_for(lease) else None

    async def _wall_behind(self, lease: Lease, target: str) -> str | None:
        if form_address(target) == form_address(lease.url):
            return None
        if self._is_asked_for(lease) and not leads_back(target, lease.url):
            return None
        is_likely = names_sign_in(target) or leads_back(target, lease.url)
        has_moved = _was_read(lease) and _path(target) != _path(lease.url)
        # A home page may show the form to visitors only, so it is looked at each time.
        goes_home = self._run.fetcher.session.is_given and not _path(target) and _path(lease.url)
        if goes_home:
            self._others.discard(target)
        if (is_likely or has_moved or goes_home) and not self._is_form(target):
            async with self._looking:
                await self._look_at(target, lease.depth)
        # Without the query, which may hold a token.
        return f"redirects to {target.partition('?')[0]}" if self._is_form(target) else None

    async def _look_at(self, target: str, depth: int) -> None:
        """Learns whether a redirect ends at a sign-in form: an article may be named so too."""
        run, address, last = self._run, form_address(target), target
        if address in self._forms or target in self._others:
            return

        async def get(url: str) -> Attempt:
            nonlocal last
            last = url
            if run.fetcher.session.actions.refusal(url):
                return Attempt(0.0, None, skipped(Reason.ACTION))
            refusal = run.scope.refusal(url, depth) or await run.auxiliary.refusal(url)
            return (
                Attempt(0.0, None, refusal) if refusal else await run.auxiliary.get(url, PAGE_BYTES)
            )

        _, response, fate = await follow_redirects(target, get, _MOST_REDIRECTS)
        # The name must do for another site's form, a script's, or one with no password.
        is_unread = response is None or fate is not None or _is_bare(response)
        if (is_unread and names_sign_in(last)) or (response and _shows_form(response)):
            self._forms.add(address)
        else:
            self._others.add(target)

    async def _has_turned(self, lease: Lease, result: Result) -> bool:
        """Whether a page is a sign-in form that stands in the place of something else."""
        parsed, cache = result.parsed, self._run.ledger.cache
        if not (parsed and parsed.visible and result.answer):
            return False
        may_be = parsed.signals.has_form or result.rendered
        if not (may_be or SIGN_IN_WORDS.search(parsed.visible.title)):
            return False
        if sum(map(len, parsed.visible.lines)) > _MOST_TEXT:
            return False
        if not _is_sign_in(await cache.body_of(result.answer)):
            return False
        if _was_read(lease) and lease.stored and lease.stored.body:
            if not _is_sign_in(await cache.body(lease.stored.body)):
                return True
            if not self._run.fetcher.session.is_given:
                return False
        return not self._is_asked_for(lease)


def _was_read(lease: Lease) -> bool:
    """Whether an earlier run has stored a page for the URL."""
    return bool(lease.stored and lease.stored.earlier and lease.stored.body)


def _path(url: str) -> str:
    return split(url)[2].partition("?")[0].rstrip("/")


def _is_sign_in(body: Body) -> bool:
    return is_sign_in_page(body.data, media.charset(body.content_type))


def _shows_form(response: Response) -> bool:
    return _is_sign_in(Body(response.body, header(response, "Content-Type")))


def _is_bare(response: Response) -> bool:
    return has_no_prose(response.body, media.charset(header(response, "Content-Type")))
