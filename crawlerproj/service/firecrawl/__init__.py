"""Firecrawl's v2 API, as far as its client's scrape, crawl, map and batch_scrape use it."""

from fastapi import APIRouter

from crawlerproj.service.rest import refuse

__all__ = ["refuse", "router"]

router = APIRouter(prefix="/v2")
