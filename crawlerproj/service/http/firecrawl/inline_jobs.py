"""Firecrawl's scrape and map routes, which crawl while the client waits."""

from fastapi import APIRouter, Response

from crawlerproj.results.explain import in_words
from crawlerproj.service.http.auth import MayRun, ServiceDep
from crawlerproj.service.http.bodies import JsonRoute, json_response
from crawlerproj.service.http.firecrawl.documents import (
    DocumentOptions,
    DraftDocument,
    complete_document,
    draft_of,
)
from crawlerproj.service.http.firecrawl.failures import api_error_for
from crawlerproj.service.http.firecrawl.requests import Map, Scrape
from crawlerproj.service.http.firecrawl.schemas import Mapped, Scraped
from crawlerproj.service.http.firecrawl.site_map import links_in
from crawlerproj.service.http.firecrawl.translation import translate
from crawlerproj.service.results.reader import Results

router = APIRouter(route_class=JsonRoute)


@router.post("/scrape", response_model=Scraped)
async def scrape(body: Scrape, key: MayRun, service: ServiceDep) -> Response:
    """Fetches one page and returns it, without storing it. Needs `scrapers:run`."""
    rest_body = await translate(body, service.settings.max_pages)
    spec, doc_options = (
        await rest_body.build_spec(service),
        DocumentOptions.of(body, rest_body.spellings),
    )
    draft = await service.inline_jobs.scrape(
        key.workspace, spec, lambda it: _only_page(it, doc_options)
    )
    return json_response({"success": True, "data": await complete_document(draft, doc_options)})


@router.post("/map", response_model=Mapped)
async def map_site(body: Map, key: MayRun, service: ServiceDep) -> Response:
    """Lists a site's URLs, from its sitemaps and its first pages. Needs `scrapers:run`."""
    spec = await (await translate(body, service.settings.max_pages)).build_spec(service)
    links = await service.inline_jobs.run(key.workspace, spec, lambda it: links_in(it, body))
    return json_response({"success": True, "links": links})


def _only_page(results: Results, doc_options: DocumentOptions) -> DraftDocument:
    row = next(results.settled.rows(), None)
    if row and (record := results.record(row)):
        return draft_of(results, row, record, doc_options)
    if not row or (row.fate.status or 0) < 400:
        raise api_error_for(row)
    # Firecrawl's users look for an error status in the metadata, and expect no exception.
    draft = draft_of(results, row, {}, doc_options)
    draft.document["metadata"]["error"] = in_words(row.fate)
    return draft
