"""From a page's response to its visit: reads it, and renders it first if it needs that."""

from dataclasses import dataclass
from typing import Any

from scrapy.http import Response

from crawlerproj.browser.jobs import RenderFault
from crawlerproj.engine.readers import Readers
from crawlerproj.engine.rendering import Rendering
from crawlerproj.engine.run import Run
from crawlerproj.engine.wire import header
from crawlerproj.extract import Reading
from crawlerproj.records import Body, Fate, Lease, Link, Outcome, Reason, Visit, failed, skipped
from crawlerproj.results.pages import new_record, recipe_for
from crawlerproj.urls import route_of, web_url

_HIDDEN = skipped(Reason.HIDDEN)
_SNAPSHOT = "text/html; charset=utf-8"


@dataclass(slots=True)
class Result:
    """What came of a request. Of `fate` and `reading`, one at least is there."""

    status: int
    fate: Fate | None = None
    reading: Reading | None = None
    body: Body | None = None
    slots: list[dict[str, Any]] | None = None  # None unless the page was rendered.
    passing: bool = False  # The browser failed it, and may not next time.


class Visits:
    def __init__(self, run: Run, chromium: str | None) -> None:
        self._run, self._options = run, run.options
        self._recipe = recipe_for(run.options)
        self._readers = Readers(run.options.workers)
        self._rendering = Rendering(run, chromium)

    async def read(self, lease: Lease, response: Response) -> Result:
        plain = Result(response.status, body=Body(response.body, header(response, "Content-Type")))
        await self._read(lease, plain)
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
            moved = Fate(Outcome.REDIRECTED, None, target or "", response.status)
            gone = skipped(Reason.NOT_HTML, "redirects to no web address", response.status)
            return Result(response.status, moved if target else gone)
        result = Result(response.status, body=Body(rendered.html, _SNAPSHOT), slots=rendered.slots)
        await self._read(lease, result)
        return result

    def visit(self, lease: Lease, result: Result) -> Visit:
        """For when its turn has come, since only then are its depth and parent final."""
        reading = result.reading
        visit = Visit(lease, result.fate or _fate_of(reading, result.status))
        if reading and visit.fate.outcome in (Outcome.COLLECTED, Outcome.TRAVERSED):
            visit.gist = reading.gist
        if lease.probe:
            return visit
        if visit.fate.outcome is Outcome.REDIRECTED:
            visit.redirect = Link(visit.fate.detail)
        if reading:
            visit.links = list(map(Link, reading.links))
            if reading.hidden and self._options.hidden_links == "skip":
                for link in visit.links:
                    link.refusal = _HIDDEN if link.url in reading.hidden else None
        if reading and reading.fields and visit.fate.outcome is Outcome.COLLECTED:
            visit.page = new_record(
                lease, result.status, reading.fields, result.slots, self._options
            )
            visit.body, visit.matched = result.body, reading.matched
            visit.fingerprint = reading.fingerprint
        return visit

    async def close(self) -> None:
        await self._readers.close()
        await self._rendering.close()

    async def _read(self, lease: Lease, result: Result) -> None:
        assert result.body
        recipe = self._recipe if self._run.scope.collects(lease.url) and not lease.probe else None
        answer = await self._readers.read(result.body, lease.url, recipe, result.slots is not None)
        if isinstance(answer, str):
            result.fate = failed(Reason.PARSE_ERROR, answer, result.status)
        else:
            result.reading = answer


def _is_challenge(reading: Reading) -> bool:
    return bool(reading.impostor and reading.impostor.reason is Reason.BLOCKED)


def _fate_of(reading: Reading | None, status: int) -> Fate:
    assert reading
    if reading.impostor:
        return reading.impostor._replace(status=status)
    if reading.moves_to:
        return Fate(Outcome.REDIRECTED, None, reading.moves_to, status)
    return Fate(Outcome.COLLECTED if reading.fields else Outcome.TRAVERSED, status=status)
