"""Scrape and map, whose client waits for the answer."""

from fastapi import APIRouter, Response

from crawlerproj.results.explain import in_words
from crawlerproj.service.http.auth import MayRun, TheService
from crawlerproj.service.http.bodies import JsonRoute, json_response
from crawlerproj.service.http.firecrawl.documents import Draft, Shape, draft_of, finished
from crawlerproj.service.http.firecrawl.failures import refusal_for
from crawlerproj.service.http.firecrawl.requests import Map, Scrape
from crawlerproj.service.http.firecrawl.schemas import Mapped, Scraped
from crawlerproj.service.http.firecrawl.site_map import links_in
from crawlerproj.service.http.firecrawl.translation import translated
from crawlerproj.service.results.reader import Results

router = APIRouter(route_class=JsonRoute)


@router.post("/scrape", response_model=Scraped)
async def scrape(body: Scrape, key: MayRun, service: TheService) -> Response:
    """Gives one page, and keeps nothing. Needs `scrapers:run`."""
    ours = await translated(body, service.settings.max_pages)
    order, shape = await ours.order(service), Shape.of(body, ours.spellings)
    draft = await service.errands.run(key.workspace, order, lambda it: _only_page(it, shape))
    return json_response({"success": True, "data": await finished(draft, shape)})


@router.post("/map", response_model=Mapped)
async def map_site(body: Map, key: MayRun, service: TheService) -> Response:
    """Lists a site's URLs, from its sitemaps and its first pages. Needs `scrapers:run`."""
    order = await (await translated(body, service.settings.max_pages)).order(service)
    links = await service.errands.run(key.workspace, order, lambda it: links_in(it, body))
    return json_response({"success": True, "links": links})


def _only_page(results: Results, shape: Shape) -> Draft:
    row = next(results.settled.rows(), None)
    if row and (record := results.record(row)):
        return draft_of(results, row, record, shape)
    if not row or (row.fate.status or 0) < 400:
        raise refusal_for(row)
    # Firecrawl's users look for an error status in the metadata, and expect no exception.
    draft = draft_of(results, row, {}, shape)
    draft.document["metadata"]["error"] = in_words(row.fate)
    return draft
