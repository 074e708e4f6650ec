"""From a page's response to its visit: reads it, and renders it first if it needs that."""

import contextlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

import orjson
from scrapy.http import Response

from crawlerproj.browser.jobs import RenderFault
from crawlerproj.content_types import charset, media_type
from crawlerproj.engine.fetch.render import Rendering
from crawlerproj.engine.fetch.responses import UNREAD_FLAG
from crawlerproj.engine.notices import logger
from crawlerproj.engine.parse.app_routes import AppRoutes, Showing
from crawlerproj.engine.parse.pool import ParserPool
from crawlerproj.engine.scrapy.meta import STORED_FLAG, header
from crawlerproj.errors import DamagedRecord
from crawlerproj.extract import ExtractOptions, ParsedPage, is_document, saving
from crawlerproj.extract.html import signals
from crawlerproj.extract.html.detect.stubs import LARGEST_PLAIN_STUB, moves_blindly, plain_target
from crawlerproj.records import (
    NO_WEB_TARGET,
    Body,
    CacheWrite,
    Fate,
    Lease,
    Link,
    Outcome,
    Reason,
    Signals,
    Visit,
    failed,
    printable,
    skipped,
    timestamp,
)
from crawlerproj.results.export.pages import extract_options_for, new_record
from crawlerproj.results.only import not_of_kind
from crawlerproj.rules.cache import NOT_STORED, needs_no_request
from crawlerproj.rules.verdict import is_loss
from crawlerproj.store.codec import from_json
from crawlerproj.urls import route_of, web_url

if TYPE_CHECKING:
    from crawlerproj.engine.parse.documents import DocumentPool
    from crawlerproj.engine.run import Run

_HIDDEN = skipped(Reason.HIDDEN)
_NOFOLLOW = skipped(Reason.NOFOLLOW)
_SNAPSHOT = "text/html; charset=utf-8"
_GROWING = ":growing"  # Kept with a snapshot's headers, none of which can have this name.


@dataclass(slots=True)
class Result:
    """What came of a request: a fate, a parsed page, or both."""

    status: int | None
    fate: Fate | None = None
    parsed: ParsedPage | None = None
    answer: CacheWrite | None = None
    transient: bool = False  # The browser failed it, and may not next time.
    refetch: bool = False  # Its stored copy is damaged or missing, so the site must be asked.
    rendered: bool = False
    reloads: bool = False  # Its script has set a cookie, with which the site must be asked again.

    @property
    def growing(self) -> str:
        """Why a rendered page may have more than was read."""
        answer = self.answer
        if not (answer and answer.slots is not None and answer.headers):
            return ""
        return "".join(orjson.loads(answer.headers).get(_GROWING, ()))

    @property
    def fate_so_far(self) -> Fate:
        """The URL's fate before the middlewares have had their say."""
        if self.fate:
            return self.fate
        assert self.parsed
        if self.parsed.soft_failure:
            return self.parsed.soft_failure._replace(status=self.status)
        if self.parsed.moves_to:
            return Fate(Outcome.REDIRECTED, None, self.parsed.moves_to, self.status)
        outcome = Outcome.COLLECTED if self.parsed.fields else Outcome.TRAVERSED
        return Fate(outcome, None, self.growing, self.status)


class Visits:
    def __init__(self, run: "Run", chromium: str | None) -> None:
        self._run, self._options = run, run.options
        # For pages that are only traversed, and for those that are collected.
        self._extractions = [
            (r, saving.cache_key(r)) for r in (None, extract_options_for(run.options))
        ]
        self._pool = ParserPool(run.options.workers)
        self._documents = _document_pool(run) if run.options.documents else None
        self.rendering = Rendering(run, chromium)
        self._app_routes = AppRoutes()
        self._plain_404 = b""  # The last that was no app. A site tends to repeat it.

    async def read(self, lease: Lease, response: Response, *, may_refetch: bool) -> Result:
        if lease.stored and UNREAD_FLAG in response.flags:
            lease.stored = lease.stored._replace(earlier=False)
            return Result(None, NOT_STORED, refetch=self._options.cache != "offline")
        if STORED_FLAG in response.flags:
            try:
                return await self._recall(lease, _headers(response))
            except DamagedRecord:
                return self._without_cache(lease)
        body = Body(response.body, header(response, "Content-Type"))
        etag, modified = (_validator(response, name) for name in ("ETag", "Last-Modified"))
        answer = CacheWrite(fetched_at=timestamp(), headers=_headers(response))
        validated = answer._replace(etag=etag, modified=modified)
        plain = await self._read(lease, response.status, body, validated)
        parsed = plain.parsed
        if parsed is None or parsed.moves_to or _is_challenge(parsed) or _is_file(parsed):
            return plain
        if not (parsed.is_shell or self._options.renders_all or route_of(lease.url)):
            return plain
        if parsed.is_shell and (target := _stub_target(body, lease.url)):
            return Result(response.status, Fate(Outcome.REDIRECTED, None, target, response.status))
        return await self._render(lease, response, plain, may_refetch)

    async def read_not_found(self, lease: Lease, response: Response, dead: Fate) -> Result:
        """Reads a 404, which is a dead link unless it brings an app that knows the route."""
        body = Body(response.body, header(response, "Content-Type"))
        if lease.probe or body.data == self._plain_404 or b"<script" not in body.data:
            return Result(dead.status, dead)
        if moves_blindly(body.data):  # Such as a countdown to the home page.
            return Result(dead.status, dead)
        shell = await self._parse_only(body, lease.url, rendered=False)
        if not (shell and shell.is_shell) or shell.soft_failure or _stub_target(body, lease.url):
            self._plain_404 = body.data
            return Result(dead.status, dead)
        result = await self._render(lease, response, Result(dead.status), may_refetch=False)
        fate = result.fate_so_far
        if is_loss(fate):
            return result

        async def show(url: str) -> Showing:
            rendered = await self.rendering.render(url, response)
            if rendered.moves_to:
                return web_url(rendered.moves_to, routes=True)
            return await self._parse_only(Body(rendered.html, _SNAPSHOT), url, rendered=True)

        shown = fate.detail if fate.outcome is Outcome.REDIRECTED else result.parsed
        try:
            is_route = await self._app_routes.is_route(lease.url, body.data, shown, show)
        except RenderFault as fault:
            if fault.transient:
                return Result(dead.status, fault.fate._replace(status=dead.status), transient=True)
            is_route = True  # It fails at a made-up route, and did not at this one.
        return result if is_route else Result(dead.status, dead)

    async def _parse_only(self, body: Body, url: str, *, rendered: bool) -> ParsedPage | None:
        read = await self._pool.read(body, url, None, rendered)
        return None if isinstance(read, str) else read.parsed

    async def _render(
        self, lease: Lease, response: Response, plain: Result, may_refetch: bool
    ) -> Result:
        try:
            rendered = await self.rendering.render(lease.url, response, may_refetch=may_refetch)
        except RenderFault as fault:
            # The links that it has without a browser are still followed.
            plain.fate = fault.fate._replace(status=response.status)
            plain.transient = fault.transient
            return plain
        if rendered.refetch:
            fate = failed(Reason.REDIRECT_LOOP, "it keeps reloading", response.status)
            return Result(response.status, fate, rendered=True, reloads=True)
        if rendered.moves_to:
            target = web_url(rendered.moves_to, routes=True)
            fate = Fate(Outcome.REDIRECTED, None, target) if target else NO_WEB_TARGET
            return Result(response.status, fate._replace(status=response.status), rendered=True)
        headers = _headers(response, rendered.growing)
        answer = CacheWrite(slots=rendered.slots, fetched_at=timestamp(), headers=headers)
        return await self._read(lease, response.status, Body(rendered.html, _SNAPSHOT), answer)

    def visit(self, lease: Lease, result: Result) -> Visit:
        """Makes a page's visit. Its depth and parent are final only in its commit order."""
        parsed, fate = result.parsed, result.fate_so_far
        only = self._options.only
        if only and fate.outcome is Outcome.TRAVERSED and self._run.scope.collects(lease.url):
            fate = not_of_kind(fate, only)
        visit = Visit(lease, lease.stale or fate)
        if parsed and fate.outcome in (Outcome.COLLECTED, Outcome.TRAVERSED):
            visit.visible = parsed.visible
        if lease.probe:
            return visit
        if not is_loss(fate):
            lease.answer = result.answer
        if fate.outcome is Outcome.REDIRECTED:
            visit.redirect = Link(fate.detail)
            lease.answer = lease.answer or CacheWrite()  # Or a stale one would age as if unmet.
        if parsed:
            visit.signals, visit.media_type = parsed.signals, parsed.media_type
            if result.answer and result.answer.headers:
                headers = orjson.loads(result.answer.headers)
                parsed = signals.with_header_links(parsed, headers, lease.url)
                visit.signals = signals.with_headers(parsed.signals, headers, lease.url)
            visit.labels = parsed.links
            visit.links = self._links(parsed, visit.signals, lease.depth + 1)
        # Only a page that had a record can have a stale one.
        wanted = fate.outcome is Outcome.COLLECTED and (not lease.stale or _had_record(lease))
        if wanted and parsed and parsed.fields and result.answer:
            said = {"canonical": visit.signals.canonical, "robots": list(visit.signals.robots)}
            fields = parsed.fields | said
            visit.page = new_record(
                lease, result.status or 200, fields, result.answer, self._options
            )
            if result.growing:
                visit.page["still_growing"] = True
            visit.content_hash, visit.matched = parsed.fields["content_hash"], parsed.matched
            visit.fingerprint, visit.main = parsed.fingerprint, parsed.main
        return visit

    async def close(self) -> None:
        if self._documents:
            self._documents.close()
        await self._pool.close()
        await self.rendering.close()

    def _links(self, parsed: ParsedPage, said: Signals, depth: int) -> list[Link]:
        # Most links were seen before. Only a project's own middlewares need to see those too.
        urls = parsed.links.keys()
        is_ours = not self._run.hooks.has_foreign_middlewares
        links = list(map(Link, self._run.recent_links.unseen(urls, depth) if is_ours else urls))
        refusals: dict[str, Fate] = {}
        if self._options.nofollow == "obey":
            marked = parsed.links if said.follows_nothing else said.nofollow
            refusals = dict.fromkeys(marked, _NOFOLLOW)
        if self._options.hidden_links == "skip":
            refusals |= dict.fromkeys(parsed.hidden, _HIDDEN)
        for link in links if refusals else ():
            link.refusal = refusals.get(link.url)
        return links

    def _extraction_for(self, lease: Lease) -> tuple[ExtractOptions | None, str]:
        return self._extractions[self._run.scope.collects(lease.url) and not lease.probe]

    async def _read(self, lease: Lease, status: int, body: Body, answer: CacheWrite) -> Result:
        extraction, name = self._extraction_for(lease)
        if self._documents and is_document(body.content_type, body.data, lease.url):
            read = await self._documents.read(body, lease.url, extraction)
        else:
            read = await self._pool.read(body, lease.url, extraction, answer.slots is not None)
        if isinstance(read, str):
            return Result(status, failed(Reason.PARSE_ERROR, read, status))
        answer = answer._replace(
            body=answer.body or read.packed_body,
            content_type=body.content_type,
            extraction=name,
            parsed=read.packed_page,
        )
        return Result(status, parsed=read.parsed, answer=answer, rendered=answer.slots is not None)

    def _without_cache(self, lease: Lease) -> Result:
        """Gives up a lease's damaged cache entry. The page fails if the site can't be asked."""
        assert lease.stored
        logger.warning("The ledger's copy of %s is damaged, and is not used.", lease.url)
        fate = lease.stale or failed(Reason.PARSE_ERROR, "its copy in the ledger is damaged")
        refetch = not lease.stale and self._options.cache != "offline"
        lease.stored = lease.stored._replace(earlier=False)
        lease.stale, lease.was_put_back = None, False
        return Result(fate.status, fate, refetch=refetch)

    async def _recall(self, lease: Lease, headers: str | None) -> Result:
        stored, cache = lease.stored, self._run.ledger.cache
        assert stored
        assert stored.body
        saved, slots = await cache.parsed(stored.body, self._extraction_for(lease)[1])
        # A 304 confirms the page as of now.
        when = stored.fetched_at if needs_no_request(lease, self._options.cache) else timestamp()
        answer = CacheWrite(stored.body, "", slots, stored.etag, stored.modified, when)
        sent_before = stored.headers and from_json(stored.headers)
        if headers and sent_before:  # A 304 replaces only the headers that it has.
            headers = orjson.dumps(sent_before | orjson.loads(headers)).decode()
        answer = answer._replace(headers=headers or stored.headers)
        status = stored.fate.status or 200
        if saved and stored.url == lease.url:
            if "html" in self._options.formats:
                await cache.body(stored.body)  # Damage must show while the page can be fetched.
            with contextlib.suppress(ValueError, TypeError, LookupError):  # Its body will do.
                parsed = saving.load(saved)
                if self._documents or not parsed.media_type:
                    return Result(status, parsed=parsed, answer=answer)
        body = await cache.body(stored.body)
        if not self._documents and is_document(body.content_type, body.data, lease.url):
            # The answer is kept, for a later run with `documents`.
            left = skipped(Reason.NOT_HTML, printable(media_type(body.content_type)), status)
            return Result(status, left, answer=answer)
        return await self._read(lease, status, body, answer)


def _document_pool(run: "Run") -> "DocumentPool":
    from crawlerproj.engine.parse.documents import DocumentPool

    pool = DocumentPool()
    run.frontier.on_stop(pool.close)
    return pool


def _is_file(parsed: ParsedPage) -> bool:
    """Whether it is no HTML, so that a browser has nothing to add."""
    fate = parsed.soft_failure
    return bool(parsed.media_type or (fate and fate.reason is Reason.NOT_HTML))


def _validator(response: Response, name: str) -> str | None:
    """A validator header's value, if that can be sent back as it came."""
    value = header(response, name)
    return value if value and value.isascii() and value.isprintable() else None


def _stub_target(body: Body, url: str) -> str | None:
    if len(body.data) > LARGEST_PLAIN_STUB or b"location" not in body.data:
        return None
    return plain_target(body.data, charset(body.content_type), url)


def _headers(response: Response, growing: str = "") -> str | None:
    """As JSON, the headers that say something of the page."""
    found = {
        name: [line.decode("latin-1") for line in lines]
        for name in signals.HEADERS
        if (lines := response.headers.getlist(name))
    }
    if growing:
        found[_GROWING] = [growing]
    return orjson.dumps(found).decode() if found else None


def _had_record(lease: Lease) -> bool:
    return bool(lease.stored and lease.stored.content_hash)


def _is_challenge(parsed: ParsedPage) -> bool:
    return bool(parsed.soft_failure and parsed.soft_failure.reason is Reason.BLOCKED)
