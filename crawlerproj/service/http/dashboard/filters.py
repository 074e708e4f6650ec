"""The templates' filters, which format numbers, times and values for people to read."""

import json
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import groupby, takewhile
from typing import NamedTuple
from zoneinfo import ZoneInfo

from crawlerproj.records import Fate, Outcome, Reason
from crawlerproj.service.records import Job
from crawlerproj.service.sites.cron import schedule_in_words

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


class DiffLine(NamedTuple):
    sign: str  # Of a unified diff: `+`, `-`, a space or `@`.
    start: str
    marked: str = ""  # The words that differ from the line that it replaces, or that replaces it.
    end: str = ""


def diff_lines(lines: Sequence[str]) -> list[DiffLine]:
    """Prepares a unified diff for a page, less its blank lines and its first heading."""
    shown: list[DiffLine] = []
    for differs, group in groupby(lines[1:], lambda line: line[0] in "+-"):
        run = [DiffLine(line[0], line[1:]) for line in group if line[1:].strip()]
        old, new = ([it for it in run if it.sign == sign] for sign in "-+")
        if differs and len(old) == len(new):
            run = [*map(_marked, old, new), *map(_marked, new, old)]
        shown += run
    return shown


def _marked(line: DiffLine, other: DiffLine) -> DiffLine:
    ours, theirs = (re.split(r"(\s+)", it.start) for it in (line, other))
    first = _shared(ours, theirs)
    last = len(ours) - _shared(ours[first:][::-1], theirs[first:][::-1])
    return DiffLine(line.sign, *map("".join, (ours[:first], ours[first:last], ours[last:])))


def _shared(ours: list[str], theirs: list[str]) -> int:
    """Counts the items that two lists start with alike."""
    return sum(takewhile(bool, map(str.__eq__, ours, theirs)))


FILTERS: dict[str, Callable[..., object]] = {
    function.__name__: function
    for function in (
        *(number, counted, moment, duration, meaning, particulars, fact, job_name),
        *(plain, schedule_in_words, diff_lines),
    )
}
