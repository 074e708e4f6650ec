"""When a host's failures call for a check."""

from crawlerproj.records import Reason, failed
from crawlerproj.rules.outages import HostHealth

BAD_GATEWAY = failed(Reason.HTTP_ERROR, status=502)


def test_a_host_that_has_given_no_page_is_never_checked():
    health = HostHealth()
    assert not any(health.needs_check(f"/{n}", BAD_GATEWAY) for n in range(100))


def test_a_broken_section_is_checked_ever_more_rarely():
    health, checked = HostHealth("/"), []
    for n in range(1, 61):
        if health.needs_check(f"/{n}", BAD_GATEWAY):
            health.note_check(was_down=False)
            checked.append(n)
    assert checked == [4, 12, 28, 60]


def test_a_last_url_calls_for_a_check_unless_the_host_answered_between_its_tries():
    silent, answering = HostHealth("/"), HostHealth("/")
    for health in (silent, answering):
        health.needs_check("/last", BAD_GATEWAY)
    answering.note_answer("/other")

    assert silent.needs_check("/last", BAD_GATEWAY, last_hope_after=2)
    assert not answering.needs_check("/last", BAD_GATEWAY, last_hope_after=2)


def test_a_late_good_answer_does_not_clear_the_doubt_about_a_failure():
    health = HostHealth("/")
    health.doubt(7, BAD_GATEWAY)
    health.note_answer("/slow")
    assert health.doubtful == {7: BAD_GATEWAY}
