"""Works out when a cron schedule next falls due."""

import re
from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from crawlerproj.service.errors import invalid_value

_ALIASES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
}
_WEEKDAY_NUMBER = re.compile(r"(?<![#/\d])\d")  # Not the 2 of MON#2 or */2.


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones())


def next_run_time(cron: str | None, timezone: str, after: float) -> float | None:
    """Returns a schedule's first time after `after`, or None without a schedule.

    `cron` has five fields, or six with seconds first. Raises `ApiError`.
    """
    if timezone not in time_zones():
        raise invalid_value("timezone", "should be an IANA time zone, such as Europe/Berlin")
    if cron is None:
        return None
    expression = _expression(cron)
    try:
        times = CronSim(expression, datetime.fromtimestamp(after, ZoneInfo(timezone)))
        # In the hour that repeats when clocks go back, CronSim first gives a time that is past.
        due = next((time for time in times if time.timestamp() > after), None)
    except (CronSimError, ValueError) as error:
        raise invalid_value("cron", f"{error}; write five fields, as in 0 3 * * *") from None
    if due is None:
        raise invalid_value("cron", "never falls due")
    return due.timestamp()


def next_run_times(cron: str, timezone: str, after: float, count: int = 3) -> list[float]:
    """Returns a schedule's first few times after `after`. Raises `ApiError`."""
    times: list[float] = []
    while len(times) < count and (due := next_run_time(cron, timezone, after)):
        times.append(after := due)
    return times


def schedule_in_words(cron: str) -> str:
    """Describes a valid schedule, as in "At 03:00 every day"."""
    return CronSim(_expression(cron), datetime.now(UTC)).explain()


def _expression(cron: str) -> str:
    fields = _ALIASES.get(cron.strip(), cron).split()
    if "?" in fields and len(fields) in (5, 6) and _WEEKDAY_NUMBER.search(fields[-1]):
        raise invalid_value("cron", "Quartz numbers weekdays differently: name them, as in MON")
    return " ".join("*" if field == "?" else field for field in fields)
