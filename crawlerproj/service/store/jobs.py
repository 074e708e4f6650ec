"""The tables of jobs, and of the saved sites that start them."""

from typing import Any

from crawlerproj.service.records import Job, Site
from crawlerproj.service.store.database import Table

_SUCCESSFUL_OF_SITE = "site = ? AND status = 'finished' AND NOT expired"


class JobTable(Table[Job]):
    name, record = "jobs", Job

    def queue(self, job: Job, request: dict[str, Any]) -> Job:
        with self._db.transaction():
            self.add(job)
            self._db.run("INSERT INTO requests VALUES (?, ?)", job.id, request)
        return job

    def request_of(self, job: Job) -> dict[str, Any]:
        return dict(self._db.run("SELECT body FROM requests WHERE job = ?", job.id)[0][0])

    def delete_request(self, job: Job) -> None:
        self._db.run("DELETE FROM requests WHERE job = ?", job.id)

    def by_id_prefix(self, workspace: str, start: str) -> Job | None:
        return self._first("id >= ?1 AND id < ?1 || '~' AND +workspace = ?2", start, workspace)

    def count_unfinished(self, workspace: str) -> int:
        return self._count("finished_at IS NULL AND +workspace = ?", workspace)

    def requeue_running(self) -> None:
        self._db.run("UPDATE jobs SET status = 'queued' WHERE status = 'running'")

    def stopping(self) -> list[Job]:
        return self._select("finished_at IS NULL AND status = 'stopping'")

    def next_queued(self) -> Job | None:
        """Returns the oldest queued job among the workspaces with the fewest running."""
        return self._first(
            """finished_at IS NULL AND status = 'queued' ORDER BY
               (SELECT count(*) FROM jobs other WHERE other.finished_at IS NULL
                AND other.status != 'queued' AND +other.workspace = jobs.workspace), created_at"""
        )

    def latest_of(self, site: str) -> Job | None:
        return self._first("site = ? ORDER BY created_at DESC", site)

    def unfinished_of(self, site: str) -> Job | None:
        return self._first("site = ? AND finished_at IS NULL", site)

    def last_successful_of(self, site: str) -> Job | None:
        return self._first(f"{_SUCCESSFUL_OF_SITE} ORDER BY created_at DESC", site)

    def successful_since(self, site: str, since: float) -> list[Job]:
        return self._select(
            f"{_SUCCESSFUL_OF_SITE} AND finished_at >= ? ORDER BY created_at DESC", site, since
        )

    def due_to_expire(self, before: float) -> list[Job]:
        """Returns the jobs that ended before a time, and whose results can be deleted.

        A site's last successful job is left out, because the next crawl is compared with it.
        """
        return self._select(
            """finished_at < ? AND NOT expired AND id IS NOT
               (SELECT id FROM jobs last WHERE last.site = jobs.site AND status = 'finished'
                ORDER BY created_at DESC LIMIT 1)""",
            before,
        )

    def delete_before(self, time: float) -> None:
        self._db.run("DELETE FROM jobs WHERE finished_at < ? AND expired", time)


class SiteTable(Table[Site]):
    name, record = "sites", Site

    def due(self, now: float) -> Site | None:
        return self._first("next_run_at <= ? ORDER BY next_run_at", now)
