"""The templates' filters, which format numbers, times and values for people to read."""

import json
from collections.abc import Callable
from datetime import datetime
from zoneinfo import ZoneInfo

from crawlerproj.records import Fate, Outcome, Reason
from crawlerproj.service.records import Job

_SHORT_LISTS = ("formats", "outputFormat")
_WITHOUT_REASON = {
    Outcome.TRAVERSED: "fetched for its links, but not matched by `target` or `only`",
    Outcome.REDIRECTED: "leads to another URL",
    Outcome.QUEUED: "waiting for its turn",
}


def number(value: int) -> str:
    return f"{value:,}"


def counted(value: int, noun: str) -> str:
    return f"{value:,} {noun}{'s' * (value != 1)}"


def moment(seconds: float, zone: str = "UTC") -> str:
    when = datetime.fromtimestamp(seconds, ZoneInfo(zone))
    return f"{when.day} {when:%b %Y, %H:%M %Z}"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def meaning(outcome: Outcome, reason: Reason | None) -> str:
    return reason.meaning if reason else _WITHOUT_REASON.get(outcome, "")


def particulars(url_status: Fate) -> str:
    """Formats a URL's HTTP status and the detail of its outcome."""
    status = (
        f"status {url_status.status}"
        if url_status.status and str(url_status.status) not in url_status.detail
        else ""
    )
    return ", ".join(filter(None, (status, url_status.detail)))


def plain(value: object) -> str:
    """Formats the value of an option or of a record's field as plain text."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def fact(name: str, value: object) -> str:
    """Formats a named value for a table of options or of a record's fields."""
    if value is None or value == []:
        return "any" if name == "depth" else "none"
    return plain(value).replace("\n", ", ") if name in _SHORT_LISTS else plain(value)


def job_name(job: Job) -> str:
    first = str(job.input["urls"][0]).partition("://")[2].removesuffix("/")
    others = job.input.get("urlCount", len(job.input["urls"])) - 1
    shortened = first if len(first) <= 80 else first[:79] + "…"
    return f"{shortened} and {others:,} more" if others else shortened


FILTERS: dict[str, Callable[..., str]] = {
    function.__name__: function
    for function in (number, counted, moment, duration, meaning, particulars, fact, job_name)
}
