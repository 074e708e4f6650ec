"""Fills a new job's form from an earlier job, for "Edit and run again"."""

from dataclasses import dataclass
from typing import Any

from crawlerproj.service.components import Service
from crawlerproj.service.http.auth import require
from crawlerproj.service.http.dashboard.option_fields import OPTION_FIELDS
from crawlerproj.service.http.dashboard.option_values import default_values, values_of
from crawlerproj.service.jobs.batches import SKIPPED_COUNT, SKIPPED_ROWS
from crawlerproj.service.jobs.spec import REDACTED, SECRET_OPTIONS
from crawlerproj.service.records import Job, Key, Scope
from crawlerproj.service.results.reader import Results

_SECRETS = (*SECRET_OPTIONS, "login")
_NOT_COPIED = ("urls", "urlCount", "skipInvalid", SKIPPED_ROWS, SKIPPED_COUNT, *_SECRETS)
_WITH_FIELD = {name for it in OPTION_FIELDS for name in (it.name, *it.aliases)}


@dataclass(frozen=True)
class Earlier:
    """The job that a form began as a copy of, if any."""

    job: Job | None = None

    @property
    def request(self) -> dict[str, Any]:
        """Its options that the form's changes apply to. URLs and secrets come from the form."""
        given = self.job.input if self.job else {}
        return {name: value for name, value in given.items() if name not in _NOT_COPIED}

    @property
    def kept(self) -> list[str]:
        """The names of its options that have no field."""
        given = (
            name for name, it in self.request.items() if (name, it) != ("outputFormat", ["json"])
        )
        return [name for name in given if name not in _WITH_FIELD]


def earlier_job(service: Service, key: Key, job_id: str) -> Earlier:
    """Finds the job with an id, which may be blank. Raises `ApiError`."""
    if not job_id:
        return Earlier()
    require(key, Scope.READ)
    return Earlier(service.jobs.get(key.workspace, job_id))


async def starting_values(service: Service, job: Job | None) -> dict[str, str]:
    """Returns a form's first values. Its URLs are blank unless all of the job's are known."""
    if job is None:
        return default_values()
    values = values_of(job.input)
    if "urlCount" in job.input:
        seeds = "" if job.expired else await service.jobs.read(job, _seeds, "")
        values["urls"] = seeds
    return values | {name: values[name].replace(REDACTED, "") for name in _SECRETS}


def _seeds(results: Results) -> str:
    return "\n".join(results.view.seed_urls(redirected_to=False))
