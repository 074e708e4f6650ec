"""From a page's response to its visit: reads it, and renders it first if it needs that."""

from dataclasses import dataclass

from scrapy.http import Response

from crawlerproj.browser.jobs import RenderFault
from crawlerproj.engine.readers import Readers
from crawlerproj.engine.rendering import Rendering
from crawlerproj.engine.run import Run
from crawlerproj.engine.wire import STORED_FLAG, header
from crawlerproj.extract import Reading, Recipe, saving
from crawlerproj.records import (
    NO_WEB_TARGET,
    Answer,
    Body,
    Fate,
    Lease,
    Link,
    Outcome,
    Reason,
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
            return await self._recall(lease)
        body = Body(response.body, header(response, "Content-Type"))
        etag, modified = (_validator(response, name) for name in ("ETag", "Last-Modified"))
        plain = await self._read(
            lease,
            response.status,
            body,
            Answer(etag=etag, modified=modified, fetched_at=timestamp()),
        )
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
            lease, response.status, snapshot, Answer(slots=rendered.slots, fetched_at=timestamp())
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
            visit.links = list(map(Link, reading.links))
            if reading.hidden and self._options.hidden_links == "skip":
                for link in visit.links:
                    link.refusal = _HIDDEN if link.url in reading.hidden else None
        # Only a page that had a record can have a stale one.
        wanted = fate.outcome is Outcome.COLLECTED and (not lease.stale or _had_record(lease))
        if wanted and reading and reading.fields and result.answer:
            visit.page = new_record(
                lease, result.status, reading.fields, result.answer, self._options
            )
            visit.content_hash, visit.matched = reading.fields["content_hash"], reading.matched
            visit.fingerprint = reading.fingerprint
        return visit

    async def close(self) -> None:
        await self._readers.close()
        await self._rendering.close()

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

    async def _recall(self, lease: Lease) -> Result:
        stored, answers = lease.stored, self._run.ledger.answers
        assert stored
        assert stored.body
        saved, slots = await answers.reading(stored.body, self._recipe_for(lease)[1])
        # A 304 confirms the page as of now.
        when = stored.fetched_at if needs_no_request(lease, self._options.cache) else timestamp()
        answer = Answer(stored.body, "", slots, stored.etag, stored.modified, when)
        status = stored.fate.status or 200
        if saved and stored.url == lease.url:
            return Result(status, reading=saving.load(saved), answer=answer)
        return await self._read(lease, status, await answers.body(stored.body), answer)


def _validator(response: Response, name: str) -> str | None:
    """One that can be sent back as it came."""
    value = header(response, name)
    return value if value and value.isascii() and value.isprintable() else None


def _had_record(lease: Lease) -> bool:
    return bool(lease.stored and lease.stored.content_hash)


def _is_challenge(reading: Reading) -> bool:
    return bool(reading.impostor and reading.impostor.reason is Reason.BLOCKED)
