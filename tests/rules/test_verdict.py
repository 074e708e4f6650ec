"""What a run's fates add up to."""

import pytest

from crawlerproj.records import Fate, Outcome, Reason, Verdict, failed, skipped
from crawlerproj.rules.robots import unavailable
from crawlerproj.rules.verdict import exit_status, verdict_of

PAGE = Fate(Outcome.COLLECTED)


@pytest.mark.parametrize(
    ("fates", "verdict"),
    [
        ([PAGE, skipped(Reason.DEPTH), skipped(Reason.ROBOTS)], "complete"),
        ([PAGE, *(failed(Reason.HTTP_ERROR, status=s) for s in (404, 410))], "complete"),
        ([PAGE, skipped(Reason.LIMIT)], "limited"),
        ([PAGE, skipped(Reason.PREFIX_BUDGET)], "limited"),
        ([PAGE, failed(Reason.HTTP_ERROR, status=403)], "incomplete"),
        ([PAGE, unavailable(503)], "incomplete"),
        ([PAGE, skipped(Reason.BUDGET), failed(Reason.TIMEOUT)], "incomplete"),
        ([Fate(Outcome.TRAVERSED)], "failed"),
    ],
)
def test_the_verdict_names_the_worst_that_happened(fates, verdict):
    assert verdict_of(fates) == verdict


@pytest.mark.parametrize(("strict", "incomplete"), [(False, 0), (True, 3)])
def test_strict_changes_only_the_status_of_an_incomplete_crawl(strict, incomplete):
    statuses = {verdict.value: exit_status(verdict, strict=strict) for verdict in Verdict}
    assert statuses == {
        "complete": 0,
        "limited": 0,
        "incomplete": incomplete,
        "failed": 1,
        "interrupted": 130,
    }
