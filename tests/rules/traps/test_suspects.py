"""Which links may lead to views, and how many of a group are fetched."""

import pytest

from crawlerproj.records import Reason, Signals, ViewKind, failed
from crawlerproj.rules.traps.groups import Groups
from crawlerproj.rules.traps.suspects import LinkingPage, suspicion_of

SITE = "https://example.com"


def suspect(path, source="/wiki/Kiln", label="", *, on_view=False):
    page = LinkingPage(SITE + source, Signals(), is_view=on_view)
    linked = {SITE + source.partition("?")[0]}
    return suspicion_of(SITE + path, SITE + path, label, page, linked.__contains__)


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("/w?action=edit&title=Kiln", ViewKind.FORM),
        ("/wiki/Special:UserLogin", ViewKind.FORM),
        ("/wiki/Kiln/history", ViewKind.HISTORY),
        ("/?a=blobdiff;f=kiln.c", ViewKind.DIFF),
        ("/w?oldid=5", ViewKind.REVISION),
        ("/file/0a1b2c3d4e5f/kiln.c", ViewKind.REVISION),
        ("/commits/Kiln", ViewKind.HISTORY),
        ("/wiki/Kiln?order_by=price", ViewKind.SORT),
        ("/wiki/Kiln?colour=red", ViewKind.FILTER),
        ("/wiki/Kiln?printable=yes", ViewKind.PRINT),
        ("/rows/7.json", ViewKind.EXPORT),
    ],
)
def test_an_address_suggests_its_kind(path, kind):
    assert suspect(path).kind is kind


@pytest.mark.parametrize(
    "path",
    [
        "/wiki/History_of_kilns",
        "/library/difflib.html",
        "/history.html",
        "/search.html",
        "/usr/share/doc/index.html",
        "/item?id=7",
        "/wiki/Kiln?page=2",
        "/wiki/Kiln?page=2&sort=date",
        "/credit",
        "/border",
        "/blog/",
        "/catalog/kilns",
        "/news/20240131",
    ],
)
def test_other_addresses_are_plain(path):
    assert suspect(path) is None


def test_a_label_counts_except_for_a_static_file():
    assert suspect("/x/7", label="Edit").kind is ViewKind.FORM
    assert suspect("/7.html", label="Edit") is None


def test_a_tool_is_one_group_whichever_page_it_is_for():
    one, other = (suspect(f"/{name}?do=edit", f"/{name}") for name in ("kiln", "clay"))

    assert one.group == other.group != suspect("/kiln?do=history", "/kiln").group


def samples_of(suspicion, answer):
    groups = Groups()
    group = groups.of(suspicion)
    while list(groups.samples({group.account: 50})):
        answer(group)
    return group.samples, group.refusal(50).reason


def view(group):
    group.note_view("url", ViewKind.FILTER)


def failure(group):
    group.note_failure("url")


def test_a_filter_of_a_real_page_is_tried_far_longer_than_a_sort_order():
    assert samples_of(suspect("/wiki/Kiln?sort=name"), view) == (7, Reason.VIEW)
    assert samples_of(suspect("/wiki/Kiln?colour=red"), view) == (101, Reason.VIEW)


def test_failures_alone_make_views_only_of_a_pages_own_tools():
    assert samples_of(suspect("/wiki/Kiln/history"), failure) == (7, Reason.VIEW)
    assert samples_of(suspect("/history/1999"), failure)[1] is Reason.SUSPECTED_TRAP


def test_a_group_that_has_given_a_page_excuses_no_failure():
    group, fate = Groups().of(suspect("/wiki/Kiln?do=edit")), failed(Reason.TIMEOUT)
    assert group.excuse(fate).reason is Reason.VIEW

    group.note_page()

    assert group.excuse(fate) is None
