"""How hard a host is asked, and when it is asked again."""

import pytest

from crawlerproj.records import Reason, failed
from crawlerproj.rules.retries import backoff, is_transient, retry_after
from crawlerproj.rules.throttle import HostThrottle


def answer(pace, times, latency=0.1):
    for _ in range(times):
        pace.answered(latency)


def gap(pace):
    pace.sent(0.0)
    return pace.ready_at


def test_a_public_host_starts_gently_and_a_local_one_at_full_speed():
    public, local = HostThrottle(8, public=True), HostThrottle(8, public=False)
    assert (public.slots, gap(public)) == (2, 0.1)
    assert (local.slots, gap(local)) == (8, 0)
    assert HostThrottle(1, public=True).slots == 1


def test_slots_grow_while_latency_holds_and_shrink_when_it_soars():
    pace = HostThrottle(8, public=True)
    answer(pace, 100)
    assert pace.slots == 8
    answer(pace, 50, latency=5)
    assert pace.slots == 2


@pytest.mark.parametrize(("delay", "crawl_delay"), [(3, 1), (1, 3), (0, 3)])
def test_the_longer_of_delay_and_crawl_delay_holds(delay, crawl_delay):
    pace = HostThrottle(8, public=True, delay=delay)
    pace.crawl_delay = crawl_delay
    assert gap(pace) == 3


def test_jitter_varies_the_gap_and_never_shortens_it():
    pace = HostThrottle(8, public=True, delay=1, jitter=0.5)
    gaps = [gap(pace) for _ in range(50)]
    assert 1 <= min(gaps) < max(gaps) <= 1.5


def test_a_burst_of_overload_answers_halves_the_slots_once():
    pace = HostThrottle(8, public=False)
    for _ in range(8):
        pace.overloaded(sent_at=0, now=1, rate_limited=False)
    assert (pace.slots, gap(pace)) == (4, 0)


def test_rate_limits_widen_the_gap_up_to_a_bound_until_the_host_recovers():
    pace = HostThrottle(8, public=False)
    for now in range(20):
        pace.overloaded(sent_at=now, now=now, rate_limited=True)
    assert (pace.slots, gap(pace)) == (1, 5)
    answer(pace, 200)
    assert (pace.slots, gap(pace)) == (8, 0)


def test_a_shorter_pause_does_not_cut_a_longer_one():
    pace = HostThrottle(8, public=False)
    pace.pause(60)
    pace.pause(5)
    assert pace.ready_at == 60


def test_only_passing_faults_are_tried_again():
    statuses = [403, 404, 408, 429, 500, 501, 503]
    passing = [s for s in statuses if is_transient(failed(Reason.HTTP_ERROR, status=s))]
    assert passing == [408, 429, 500, 503]
    assert {r for r in Reason if is_transient(failed(r))} == {Reason.TIMEOUT, Reason.CONNECTION}


def test_backoff_grows_up_to_a_bound():
    assert [backoff(tries) for tries in (1, 2, 3, 10_000)] == [0.5, 1.5, 4.5, 30]


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        (" 7 ", 7),
        ("1.5", 1.5),
        ("86400", 86400),
        ("Thu, 01 Jan 1970 00:02:00 GMT", 20),
        ("Thu, 01 Jan 1970 00:01:00 GMT", 0),
        *((unreadable, 0) for unreadable in ("", "-5", "soon", "nan", "²")),
    ],
)
def test_retry_after_is_seconds_or_a_date(header, seconds):
    assert retry_after(header, now=100) == seconds
