"""From a page's response to its visit: reads it, and renders it first if it needs that."""

from dataclasses import dataclass

import orjson
from scrapy.http import Response

from crawlerproj.browser.jobs import RenderFault
from crawlerproj.engine.readers import Readers
from crawlerproj.engine.rendering import Rendering
from crawlerproj.engine.run import Run
from crawlerproj.engine.wire import STORED_FLAG, header
from crawlerproj.extract import Reading, Recipe, saving, signals
from crawlerproj.records import (
    NO_WEB_TARGET,
    Answer,
    Body,
    Fate,
    Lease,
    Link,
    Outcome,
    Reason,
    Signals,
    Visit,
    failed,
    skipped,
    timestamp,
)
from crawlerproj.results.pages import new_record, recipe_for
from crawlerproj.rules.cache import needs_no_request
from crawlerproj.rules.verdict import is_loss
from crawlerproj.urls import route_of, web_url

_HIDDEN = skipped(Reason.HIDDEN)
_NOFOLLOW = skipped(Reason.NOFOLLOW)
_SNAPSHOT = "text/html; charset=utf-8"


@dataclass(slots=True)
class Result:
    """What came of a request. Of `fate` and `reading`, one at least is there."""

    status: int
    fate: Fate | None = None
    reading: Reading | None = None
    answer: Answer | None = None
    passing: bool = False  # The browser failed it, and may not next time.

    @property
    def fate_so_far(self) -> Fate:
        """Before the middlewares have had their say."""
        if self.fate:
            return self.fate
        assert self.reading
        if self.reading.impostor:
            return self.reading.impostor._replace(status=self.status)
        if self.reading.moves_to:
            return Fate(Outcome.REDIRECTED, None, self.reading.moves_to, self.status)
        outcome = Outcome.COLLECTED if self.reading.fields else Outcome.TRAVERSED
        return Fate(outcome, status=self.status)


class Visits:
    def __init__(self, run: Run, chromium: str | None) -> None:
        self._run, self._options = run, run.options
        # For pages that are only traversed, and for those that are collected.
        self._recipes = [(r, saving.recipe_name(r)) for r in (None, recipe_for(run.options))]
        self._readers = Readers(run.options.workers)
        self._rendering = Rendering(run, chromium)

    async def read(self, lease: Lease, response: Response) -> Result:
        if STORED_FLAG in response.flags:
            return await self._recall(lease, _headers(response))
        body = Body(response.body, header(response, "Content-Type"))
        etag, modified = (_validator(response, name) for name in ("ETag", "Last-Modified"))
        answer = Answer(fetched_at=timestamp(), headers=_headers(response))
        validated = answer._replace(etag=etag, modified=modified)
        plain = await self._read(lease, response.status, body, validated)
        reading = plain.reading
        if reading is None or reading.moves_to or _is_challenge(reading):
            return plain
        if not (reading.is_shell or self._options.renders_all or route_of(lease.url)):
            return plain
        try:
            rendered = await self._rendering.render(lease, response)
        except RenderFault as fault:
            # The links that it has without a browser are still followed.
            plain.fate = fault.fate._replace(status=response.status)
            plain.passing = fault.passing
            return plain
        if rendered.moves_to:
            target = web_url(rendered.moves_to, routes=True)
            fate = Fate(Outcome.REDIRECTED, None, target) if target else NO_WEB_TARGET
            return Result(response.status, fate._replace(status=response.status))
        snapshot = Body(rendered.html, _SNAPSHOT)
        return await self._read(
            lease,
            response.status,
            snapshot,
            answer._replace(slots=rendered.slots, fetched_at=timestamp()),
        )

    def visit(self, lease: Lease, result: Result) -> Visit:
        """For when its turn has come, since only then are its depth and parent final."""
        reading, fate = result.reading, result.fate_so_far
        visit = Visit(lease, lease.stale or fate)
        if reading and fate.outcome in (Outcome.COLLECTED, Outcome.TRAVERSED):
            visit.gist = reading.gist
        if lease.probe:
            return visit
        if not is_loss(fate):
            lease.answer = result.answer
        if fate.outcome is Outcome.REDIRECTED:
            visit.redirect = Link(fate.detail)
            lease.answer = lease.answer or Answer()  # Or a stale one would age as if unmet.
        if reading:
            visit.signals, visit.labels = reading.signals, reading.links
            if result.answer and result.answer.headers:
                headers = orjson.loads(result.answer.headers)
                visit.signals = signals.with_headers(reading.signals, headers, lease.url)
            visit.links = self._links(reading, visit.signals)
        # Only a page that had a record can have a stale one.
        wanted = fate.outcome is Outcome.COLLECTED and (not lease.stale or _had_record(lease))
        if wanted and reading and reading.fields and result.answer:
            said = {"canonical": visit.signals.canonical, "robots": list(visit.signals.robots)}
            fields = reading.fields | said
            visit.page = new_record(lease, result.status, fields, result.answer, self._options)
            visit.content_hash, visit.matched = reading.fields["content_hash"], reading.matched
            visit.fingerprint, visit.main = reading.fingerprint, reading.main
        return visit

    async def close(self) -> None:
        await self._readers.close()
        await self._rendering.close()

    def _links(self, reading: Reading, said: Signals) -> list[Link]:
        links = list(map(Link, reading.links))
        refusals: dict[str, Fate] = {}
        if self._options.nofollow == "obey":
            marked = reading.links if said.follows_nothing else said.nofollow
            refusals = dict.fromkeys(marked, _NOFOLLOW)
        if self._options.hidden_links == "skip":
            refusals |= dict.fromkeys(reading.hidden, _HIDDEN)
        for link in links if refusals else ():
            link.refusal = refusals.get(link.url)
        return links

    def _recipe_for(self, lease: Lease) -> tuple[Recipe | None, str]:
        return self._recipes[self._run.scope.collects(lease.url) and not lease.probe]

    async def _read(self, lease: Lease, status: int, body: Body, answer: Answer) -> Result:
        recipe, name = self._recipe_for(lease)
        read = await self._readers.read(body, lease.url, recipe, answer.slots is not None)
        if isinstance(read, str):
            return Result(status, failed(Reason.PARSE_ERROR, read, status))
        answer = answer._replace(
            body=answer.body or read.packed_body,
            content_type=body.content_type,
            recipe=name,
            reading=read.packed_reading,
        )
        return Result(status, reading=read.reading, answer=answer)

    async def _recall(self, lease: Lease, headers: str | None) -> Result:
        stored, answers = lease.stored, self._run.ledger.answers
        assert stored
        assert stored.body
        saved, slots = await answers.reading(stored.body, self._recipe_for(lease)[1])
        # A 304 confirms the page as of now.
        when = stored.fetched_at if needs_no_request(lease, self._options.cache) else timestamp()
        answer = Answer(stored.body, "", slots, stored.etag, stored.modified, when)
        if headers and stored.headers:  # A 304 replaces only the headers that it has.
            headers = orjson.dumps(orjson.loads(stored.headers) | orjson.loads(headers)).decode()
        answer = answer._replace(headers=headers or stored.headers)
        status = stored.fate.status or 200
        if saved and stored.url == lease.url:
            return Result(status, reading=saving.load(saved), answer=answer)
        return await self._read(lease, status, await answers.body(stored.body), answer)


def _validator(response: Response, name: str) -> str | None:
    """One that can be sent back as it came."""
    value = header(response, name)
    return value if value and value.isascii() and value.isprintable() else None


def _headers(response: Response) -> str | None:
    """As JSON, the headers that say something of the page."""
    found = {
        name: [line.decode("latin-1") for line in lines]
        for name in signals.HEADERS
        if (lines := response.headers.getlist(name))
    }
    return orjson.dumps(found).decode() if found else None


def _had_record(lease: Lease) -> bool:
    return bool(lease.stored and lease.stored.content_hash)


def _is_challenge(reading: Reading) -> bool:
    return bool(reading.impostor and reading.impostor.reason is Reason.BLOCKED)
