"""Converts the service's records to the JSON objects that the API and webhooks send."""

from typing import Any

from crawlerproj.service.jobs.spec import redacted
from crawlerproj.service.records import Delivery, Job, Key, Site, Webhook, iso
from crawlerproj.service.results.file_ids import FileId, with_report_page
from crawlerproj.service.results.reader import NOT_PAGES

JsonObject = dict[str, Any]


def describe_job(job: Job, counters: dict[str, int]) -> JsonObject:
    ended = _time(job.finished_at)
    ids = {kind: str(FileId(job.id, kind)) for kind in with_report_page(job.files)}
    return {
        "id": job.id,
        "product_code": job.product,
        "status": job.status,
        "input": job.input,
        "counters": {name: count for name, count in counters.items() if name != NOT_PAGES},
        "files": [
            {"id": file, "file_id": file, "file_type": kind, "created_at": ended}
            for kind, file in ids.items()
        ],
        "correlation_id": job.correlation_id,
        "created_at": iso(job.created_at),
        "started_at": _time(job.started_at),
        "finished_at": ended,
        "site_id": job.site,
        "verdict": job.verdict,
        "error": job.error,
        "expired": job.expired,
    }


def describe_site(site: Site, last: Job | None) -> JsonObject:
    return {
        "id": site.id,
        "name": site.name,
        "options": redacted(site.request),
        "cron": site.cron,
        "timezone": site.timezone,
        "enabled": site.enabled,
        "next_run_at": _time(site.next_run_at),
        "last_job_id": last and last.id,
        "last_job_status": last and last.status,
        "error": site.error,
        "created_at": iso(site.created_at),
    }


def describe_key(key: Key) -> JsonObject:
    return {
        "id": key.id,
        "name": key.name,
        "prefix": key.prefix,
        "workspace": key.workspace,
        "scopes": key.scopes,
        "created_at": iso(key.created_at),
        "revoked_at": _time(key.revoked_at),
    }


def describe_webhook(webhook: Webhook) -> JsonObject:
    return {
        "id": webhook.id,
        "url": webhook.url,
        "events": webhook.events,
        "enabled": webhook.enabled,
        "created_at": iso(webhook.created_at),
    }


def describe_delivery(delivery: Delivery) -> JsonObject:
    waiting = "pending" if delivery.next_attempt_at else "failed"
    return {
        "id": delivery.id,
        "event": delivery.event,
        "status": "delivered" if delivery.delivered_at else waiting,
        "attempts": delivery.attempts,
        "last_result": delivery.last_result,
        "next_attempt_at": _time(delivery.next_attempt_at),
        "created_at": iso(delivery.created_at),
    }


def _time(seconds: float | None) -> str | None:
    return None if seconds is None else iso(seconds)
