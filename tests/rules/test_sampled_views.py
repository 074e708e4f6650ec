"""Which of the URLs that a sample passed over are taken for views."""

import pytest

from crawlerproj.rules.patterns import Sighting, group
from crawlerproj.rules.sampled_views import likely_views

SITE = "https://example.com"
NAMES = ["ant", "bee", "cat", "dog", "eel"]
ARTICLES = [f"/wiki/{name}" for name in NAMES]


def taken_for_views(unread, views=(), pages=ARTICLES):
    views, pages = {SITE + path for path in views}, {SITE + path for path in pages}
    sightings = [Sighting(url) for url in sorted(views | pages)]
    sightings += (Sighting(SITE + path, opened=False) for path in unread)
    return {url.removeprefix(SITE) for url in likely_views(group(sightings), views, pages)}


@pytest.mark.parametrize("template", ["/log/{}", "/wiki/{}?colours=1", "/wiki/{}/talk"])
def test_unread_urls_follow_the_views_of_their_pattern(template):
    first, *rest = map(template.format, NAMES)

    assert taken_for_views(rest, views=[first]) == set(rest)
    assert taken_for_views(rest, pages=[*ARTICLES, first]) == set()


@pytest.mark.parametrize("template", ["/w?title={}&action=edit", "/w?title=Special:Login&to={}"])
def test_a_query_that_names_a_tool_needs_no_other_evidence(template):
    unread = set(map(template.format, NAMES))

    assert taken_for_views(unread) == unread


def test_a_folder_with_a_tools_name_is_not_enough():
    assert taken_for_views([f"/history/{name}" for name in NAMES]) == set()


@pytest.mark.parametrize("template", ["/wiki/{}", "/w?title={}"])
def test_articles_do_not_follow_the_special_pages_among_them(template):
    first, second, *rest = map(template.format, NAMES)

    assert taken_for_views(rest, views=[first, second], pages=[]) == set()
