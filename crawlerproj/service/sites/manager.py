"""Creates and edits saved sites, and starts their crawls on request or on schedule."""

import re
import time
from typing import Any

from pydantic import Field

from crawlerproj.option_types.login import without_values
from crawlerproj.option_types.network import seed_url, without_login
from crawlerproj.service.background import logger, run_periodically
from crawlerproj.service.errors import SERVICE_FAILED, ApiError, Issue, conflict, invalid, not_found
from crawlerproj.service.jobs.manager import JobManager
from crawlerproj.service.jobs.requests import CrawlRequest, StrictModel, as_given
from crawlerproj.service.jobs.spec import REDACTED, SECRET_OPTIONS, JobSpec, build_spec, redacted
from crawlerproj.service.records import Job, Product, Site
from crawlerproj.service.serializers import JsonObject, describe_site
from crawlerproj.service.settings import Settings
from crawlerproj.service.sites.cron import next_run_time
from crawlerproj.service.store import Store
from crawlerproj.urls import origin_of

_MAX_SITES = 1000
_MAX_SEEDS = 100
_GIVE_AGAIN = "give the values again: they are new, or would go to another place"
_NAMES_A_LOGIN = re.compile(r"[^/]*//[^/?#]*@")  # An empty one too, which says that there is none.


class SiteRequest(StrictModel):
    name: str = Field(min_length=1, max_length=200)
    options: CrawlRequest
    cron: str | None = Field(None, max_length=200, examples=["0 3 * * *"])
    timezone: str = Field("UTC", max_length=64, examples=["Europe/Berlin"])
    enabled: bool = Field(True, description="Whether the schedule is followed.")


class SiteManager:
    """Validates, stores and crawls saved sites. Each method may raise `ApiError`."""

    def __init__(self, store: Store, settings: Settings, jobs: JobManager) -> None:
        self._store, self._settings, self._jobs = store, settings, jobs

    def get(self, workspace: str, site: str) -> Site:
        if found := self._store.sites.get(workspace, site):
            return found
        raise not_found("site")

    def describe(self, site: Site) -> JsonObject:
        return describe_site(site, self._store.jobs.latest_of(site.id))

    def options_in_force(self, site: Site) -> JsonObject:
        """Returns a site's options, less secrets, with the limit and depth that its crawls get."""
        defaults, most = CrawlRequest.model_fields, self._settings.max_pages
        options = redacted(site.request)
        options["limit"] = min(options.get("limit", defaults["limit"].default) or most, most)
        if not options.keys() & {"depth", "maxDepth"}:
            options["depth"] = defaults["max_depth"].default
        return options

    async def create(self, workspace: str, request: SiteRequest) -> Site:
        values = await self._validated(request, as_given(request.options))
        if self._store.sites.count(workspace) >= _MAX_SITES:
            raise conflict(f"A workspace may have {_MAX_SITES:,} sites.")
        return self._store.sites.add(Site(workspace=workspace, **values))

    async def replace(
        self, site: Site, request: SiteRequest, *, guard_logins: bool = False
    ) -> Site:
        """`guard_logins` is for a form, whose user can't see that a start URL has a login."""
        options = _with_secrets(as_given(request.options), site.request)
        values = await self._validated(request, options)
        if guard_logins:
            _check_logins_kept(options["urls"], site.request["urls"])
        return self._store.sites.change(site, **values, error=None)

    async def crawl(self, site: Site, *, capped: bool = True, allow_shrink: bool = False) -> Job:
        """`allow_shrink` sets that option for this crawl alone."""
        request = site.request | ({"allow_shrink": True} if allow_shrink else {})
        spec = await build_spec(Product.CRAWLER, request, self._settings)
        self.get(site.workspace, site.id)  # It may have been deleted meanwhile.
        if busy := self._store.jobs.unfinished_of(site.id):
            raise conflict("The site is being crawled already.", job_id=busy.id)
        return self._jobs.submit(site.workspace, spec, capped=capped, site=site.id)

    async def run(self) -> None:
        await run_periodically(self.start_due, 1)

    async def start_due(self) -> None:
        """Queues a crawl for each site whose schedule is due.

        A site gets one crawl however many times were missed, and none while it has one.
        """
        while site := self._store.sites.due(time.time()):
            error = None
            try:
                if not self._store.jobs.unfinished_of(site.id):
                    await self.crawl(site, capped=False)
            except ApiError as api_error:
                error = api_error.message
            except Exception:  # Or this site would stay first in line, and hold up all others.
                logger.exception("Site %s could not be crawled.", site.id)
                error = SERVICE_FAILED
            if current := self._store.sites.get(site.workspace, site.id):
                due = current.enabled and next_run_time(current.cron, current.timezone, time.time())
                self._store.sites.change(current, next_run_at=due or None, error=error)

    async def _validated(self, request: SiteRequest, options: dict[str, Any]) -> dict[str, Any]:
        due = next_run_time(request.cron, request.timezone, time.time())
        spec = await self._build_spec(options)
        return {
            **request.model_dump(exclude={"options"}),
            "request": spec.request,
            "next_run_at": due if request.enabled else None,
        }

    async def _build_spec(self, options: dict[str, Any]) -> JobSpec:
        if len(options["urls"]) > _MAX_SEEDS:
            raise invalid([Issue("options.urls", f"a site has at most {_MAX_SEEDS} seeds")])
        try:
            return await build_spec(Product.CRAWLER, options, self._settings)
        except ApiError as api_error:
            if issues := api_error.details.get("issues"):
                prefixed = (
                    Issue(f"options.{it['path']}".rstrip("."), it["message"]) for it in issues
                )
                raise invalid(prefixed) from None
            raise


def urls_with_logins(urls: list[str]) -> list[str]:
    """Returns the valid start URLs that hold a login, without it."""
    return [public for url in map(seed_url, urls) if (public := without_login(url)) != url]


def _check_logins_kept(urls: list[str], before: list[str]) -> None:
    """Refuses start URLs that would drop a stored login, which their editor was never shown."""
    settled = {origin_of(without_login(seed_url(it))) for it in urls if _NAMES_A_LOGIN.match(it)}
    lost = {origin_of(url) for url in urls_with_logins(before)} - settled
    known = set(map(seed_url, before))
    for url in map(seed_url, urls if lost else ()):
        origin = origin_of(without_login(url))
        if origin in lost or not (url in known or origin in settled):
            message = (
                f"the saved login for {min(lost)} would be lost. Give it again, as in"
                f" {url.replace('//', '//user:password@', 1)}, or write"
                f" {url.replace('//', '//@', 1)} to go without one"
            )
            raise invalid([Issue("options.urls", message)])


def _hides_values(login: object) -> bool:
    fields = login.get("fields") if isinstance(login, dict) else None
    return isinstance(fields, dict) and REDACTED in fields.values()


def _with_secrets(options: dict[str, Any], before: dict[str, Any]) -> dict[str, Any]:
    """Restores the stored secrets that an edited site's options show as `***`.

    They are restored only if they still go to the same place. Otherwise a key that may edit a
    site could have them sent to a server of its own.
    """
    logins = {without_login(url): url for url in map(seed_url, before["urls"])}
    restored = options | {"urls": [logins.get(url, url) for url in options["urls"]]}
    moved = options["urls"][0] != next(iter(logins)) or any(
        options.get(option) != before.get(option) for option in ("credential_hosts", "verify_tls")
    )
    if _hides_values(login := options.get("login")):
        if moved or not before.get("login") or login != without_values(before["login"]):
            raise invalid([Issue("options.login", _GIVE_AGAIN)])
        restored["login"] = before["login"]
    for name in SECRET_OPTIONS:
        given, stored = options.get(name), before.get(name) or {}
        if not isinstance(given, dict) or REDACTED not in given.values():
            continue
        hidden = {key for key, value in given.items() if value == REDACTED}
        if moved or not hidden <= stored.keys():
            raise invalid([Issue(f"options.{name}", _GIVE_AGAIN)])
        restored[name] = given | {key: stored[key] for key in hidden}
    return restored
