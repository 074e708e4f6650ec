"""Holds the REST request body that is built from a Firecrawl request."""

from typing import Any

from crawlerproj.option_types.network import seed_url
from crawlerproj.service.components import Service
from crawlerproj.service.errors import ApiError, Issue, invalid, invalid_value
from crawlerproj.service.jobs.spec import JobSpec
from crawlerproj.service.records import Product
from crawlerproj.urls import web_url

_MAX_URL_LENGTH = 8192


class RestBody:
    """A REST request body that records which Firecrawl parameter each value came from.

    Validation issues can then name the parameter that the client sent.
    """

    def __init__(self, product: Product) -> None:
        self.product = product
        self.values: dict[str, Any] = {"outputFormat": ["markdown"]}
        self.sources: dict[str, str] = {}
        self.invalid_urls: list[str] = []
        self.spellings: dict[str, str] = {}  # Seeds as given, where the ledger has them otherwise.

    def put(self, source: str, **parameters: object) -> None:
        """Sets REST parameters, and records the Firecrawl parameter `source` as their origin."""
        self.values |= parameters
        self.sources |= dict.fromkeys(parameters, source)

    def add_seed(self, source: str, given: str) -> str:
        """Validates and adds a seed URL. Returns it normalised, without any login."""
        try:
            if len(given) > _MAX_URL_LENGTH:
                raise ValueError(f"is longer than {_MAX_URL_LENGTH:,} characters")
            seed = seed_url(given)
        except ValueError as error:
            raise invalid_value(source, str(error)) from None
        urls = self.values.setdefault("urls", [])
        self.sources[f"urls.{len(urls)}"] = source
        urls.append(seed)
        url = web_url(seed, routes=True) or seed
        if url != given and "@" not in given:
            self.spellings.setdefault(url, given)
        return url

    async def build_spec(self, service: Service) -> JobSpec:
        try:
            return await service.build_spec(self.product, self.values)
        except ApiError as api_error:
            if not (issues := api_error.details.get("issues")):
                raise
            raise invalid(
                Issue(self.sources.get(it["path"], it["path"]), it["message"]) for it in issues
            ) from None
