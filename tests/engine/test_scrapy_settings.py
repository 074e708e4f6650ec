"""Scrapy's settings are the defaults of options, or get a warning."""

import pytest
from scrapy.settings import Settings

from crawlerproj.engine.scrapy.adopted_settings import with_settings
from crawlerproj.engine.scrapy.ignored_settings import warn_of_ignored
from crawlerproj.errors import UsageError
from crawlerproj.inputs.load import load_options


def adopt(settings, **options):
    return with_settings(load_options(options, needs_seeds=False), Settings(settings))


@pytest.mark.parametrize(
    ("settings", "option", "value"),
    [
        ({"DOWNLOAD_DELAY": "3"}, "delay", 3),
        ({"CONCURRENT_REQUESTS_PER_DOMAIN": 1000}, "concurrency", 256),
        ({"USER_AGENT": "shop"}, "user_agent", "shop"),
        ({"ROBOTSTXT_OBEY": "False"}, "robots", False),
        ({"DEPTH_LIMIT": 2}, "depth", 2),
        ({"DEPTH_LIMIT": "0"}, "depth", None),
        ({"RETRY_TIMES": 5}, "retries", 5),
        ({"RETRY_ENABLED": False, "RETRY_TIMES": 5}, "retries", 0),
        ({"DOWNLOAD_TIMEOUT": 7}, "timeout", 7),
        ({"DOWNLOAD_MAXSIZE": 0}, "max_bytes", 2**40),
    ],
)
def test_a_setting_is_adopted_and_logged(caplog, settings, option, value):
    caplog.set_level("INFO")

    assert getattr(adopt(settings), option) == value
    assert next(iter(settings)) in caplog.text


def test_scrapys_defaults_are_not_adopted():
    assert adopt({}) == load_options({}, needs_seeds=False)


def test_an_option_or_a_config_file_wins(tmp_path):
    (config := tmp_path / "crawl.toml").write_text("retries = 2")
    settings = {"DEPTH_LIMIT": 1, "RETRY_TIMES": 9, "ROBOTSTXT_OBEY": False}

    options = adopt(settings, depth="none", robots="true", config=config)

    assert (options.retries, options.fixed()) == (2, {})


@pytest.mark.parametrize("value", ["soon", -1])
def test_a_bad_value_names_its_setting(value):
    with pytest.raises(UsageError, match="DOWNLOAD_DELAY"):
        adopt({"DOWNLOAD_DELAY": value})


def test_only_settings_without_effect_get_a_warning(caplog):
    retry = {"scrapy.downloadermiddlewares.retry.RetryMiddleware": 550}
    quiet = {"AUTOTHROTTLE_ENABLED": False, "DOWNLOADER_MIDDLEWARES": retry, "RETRY_HTTP_CODES": []}

    warn_of_ignored(Settings({"HTTPCACHE_ENABLED": True, **quiet}))

    assert caplog.messages == [
        "The setting HTTPCACHE_ENABLED has no effect on this spider: use the option `cache`."
    ]
