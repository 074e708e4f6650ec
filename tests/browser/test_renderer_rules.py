"""What the renderer decides without a browser."""

import pytest

from crawlerproj.browser.blocking import Blocklist
from crawlerproj.browser.finding import find_chromium
from crawlerproj.browser.settling import Settling, Sight
from crawlerproj.options import Options

FULL = Sight(parsed=True, letters=900, links=3, spinner=False, timer=None, ticker=None)
BLANK = FULL._replace(letters=0, links=0)


def seconds_until_done(sight_at, *, pending: bool = False) -> float | None:
    settling = Settling(0)
    if pending:
        settling.request_began(1, "/api", is_code=False)
    times = (tenths / 10 for tenths in range(300))
    return next((now for now in times if settling.is_done(sight_at(now), now)), None)


def test_a_page_is_given_more_time_the_less_it_shows():
    assert seconds_until_done(lambda _: FULL._replace(ticker=0.1, timer=20)) == 0.1
    assert seconds_until_done(lambda _: FULL, pending=True) == 3
    assert seconds_until_done(lambda _: BLANK) == 1
    assert seconds_until_done(lambda _: BLANK._replace(ticker=0.1)) == 6
    assert seconds_until_done(lambda _: BLANK, pending=True) is None


def test_a_carousel_is_seen_through_and_an_endless_feed_is_cut_off():
    assert seconds_until_done(lambda now: FULL._replace(letters=900 + int(now * 10) % 3)) < 1
    assert seconds_until_done(lambda now: FULL._replace(letters=900 + int(now * 100))) < 11


@pytest.mark.parametrize(
    ("url", "blocked"),
    [
        ("https://securepubads.g.doubleclick.net/tag/js/gpt.js", True),
        ("https://example.com/v1/click?ad=1", True),
        ("https://example.com/v1/dogear-event", True),
        ("https://example.com/v1/clickhouse.md", False),
        ("https://example.com/docs/v1/click.md", False),
        ("https://example.com/v1/cta-banners", False),
        ("https://wikimedia.net/app.js?from=doubleclick.net", False),
    ],
)
def test_ads_are_known_by_whole_names(url, blocked):
    assert Blocklist(Options()).blocks(url, "script") is blocked


def test_images_are_loaded_only_to_place_ad_slots():
    assert Blocklist(Options()).blocks("https://example.com/a.jpg", "image")
    assert not Blocklist(Options(ad_slots=True)).blocks("https://example.com/a.jpg", "image")


def test_a_browser_that_was_named_is_not_replaced_by_another(tmp_path, monkeypatch):
    on_path = tmp_path / "chromium"
    on_path.touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CRAWLERPROJ_CHROMIUM", raising=False)
    assert find_chromium(None) == str(on_path)
    monkeypatch.setenv("CRAWLERPROJ_CHROMIUM", str(tmp_path / "missing"))
    assert find_chromium(None) is None
    assert find_chromium(str(on_path)) == str(on_path)
