"""Warns of the Scrapy settings that can have no effect on the spider `site`."""

from fnmatch import fnmatchcase

from scrapy.settings import BaseSettings

from crawlerproj.engine.notices import logger
from crawlerproj.engine.scrapy.settings import is_set_by_user, path_of

_HANDLER = "https"  # Stands for a project's own download handler.

# Names or globs; what to use instead; and the component that reads them, if a project lists it.
_IGNORED = (
    (
        "AUTOTHROTTLE_*",
        "each host is throttled anyway; use `delay` and `concurrency`",
        "AutoThrottle",
    ),
    ("RANDOMIZE_DOWNLOAD_DELAY DOWNLOAD_DELAY_JITTER", "use the option `jitter`", ""),
    ("CONCURRENT_REQUESTS_PER_IP DOWNLOAD_SLOTS", "use the options `concurrency` and `delay`", ""),
    ("CONCURRENT_ITEMS SCRAPER_SLOT_MAX_ACTIVE_SIZE", "use CONCURRENT_REQUESTS", ""),
    (
        "RETRY_HTTP_CODES RETRY_EXCEPTIONS RETRY_PRIORITY_ADJUST RETRY_GIVE_UP_LOG_LEVEL",
        "use the option `retries`",
        "RetryMiddleware",
    ),
    ("HTTPCACHE_*", "use the option `cache`", "HttpCacheMiddleware"),
    ("JOBDIR", "a crawl resumes from its folder; use the option `out`", ""),
    ("DUPEFILTER_*", "use the option `ignore_params`", ""),
    (
        "SCHEDULER_* DEPTH_PRIORITY DEPTH_STATS_VERBOSE",
        "the crawl is breadth first; use the option `depth` to bound it",
        "",
    ),
    ("ROBOTSTXT_PARSER ROBOTSTXT_USER_AGENT", "use the option `robots`", "RobotsTxtMiddleware"),
    (
        "REDIRECT_ENABLED REDIRECT_PRIORITY_ADJUST METAREFRESH_*",
        "a page's redirect is followed if it is in scope; use the option `exclude`",
        "RedirectMiddleware",
    ),
    ("COOKIES_*", "a site's cookies are returned; use `cookies` to add some", "CookiesMiddleware"),
    ("HTTPAUTH_*", "use the option `headers`, or a login in the seed", "HttpAuthMiddleware"),
    ("HTTPERROR_*", "status.csv lists the pages that failed", "HttpErrorMiddleware"),
    ("REFERER_ENABLED REFERRER_*", "use the option `headers`", "RefererMiddleware"),
    ("URLLENGTH_LIMIT", "use the option `exclude` or `trap_policy`", "UrlLengthMiddleware"),
    ("COMPRESSION_ENABLED", "use an Accept-Encoding in `headers`", "HttpCompressionMiddleware"),
    ("DOWNLOAD_WARNSIZE", "use the option `max_bytes`", _HANDLER),
    ("DOWNLOAD_FAIL_ON_DATALOSS", "a broken body is tried again; use `retries`", _HANDLER),
    ("DOWNLOAD_BIND_ADDRESS", "use the option `proxy`", _HANDLER),
    (
        "DOWNLOAD_VERIFY_CERTIFICATES DOWNLOAD_TLS_* DOWNLOADER_CLIENT*",
        "use the option `verify_tls`",
        _HANDLER,
    ),
    ("DNS_* DNSCACHE_* TWISTED_DNS_RESOLVER", "use `timeout` and `allow_private`", _HANDLER),
    ("LOGSTATS_INTERVAL", "progress is logged anyway; use LOG_LEVEL", "LogStats"),
    ("TELNETCONSOLE_*", "list TelnetConsole in EXTENSIONS to use it", "TelnetConsole"),
    ("REMOTE_CONTROL_*", "list RemoteControl in EXTENSIONS to use it", "RemoteControl"),
    ("CRAWLERPROJ_OPTIONS", "it is for other spiders; use -a or the option `config`", ""),
)

# These switches are on for `site`, and the others off. One that says the same needs no warning.
_ON = ("COOKIES_ENABLED", "REDIRECT_ENABLED", "METAREFRESH_ENABLED", "COMPRESSION_ENABLED")


def warn_of_ignored(settings: BaseSettings) -> None:
    """Logs a warning for each such setting of the user's, which names what to use instead."""
    given = [it for it in settings if isinstance(it, str) and is_set_by_user(settings, it)]
    listed = _listed_components(settings)
    for patterns, advice, reader in _IGNORED:
        for name in given if reader not in listed else ():
            is_ignored = any(fnmatchcase(name, pattern) for pattern in patterns.split())
            if is_ignored and not _holds_anyway(settings, name):
                logger.warning("The setting %s has no effect on this spider: %s.", name, advice)


def _listed_components(settings: BaseSettings) -> set[str]:
    lists = ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "EXTENSIONS", "DOWNLOAD_HANDLERS")
    return {
        path_of(key).rpartition(".")[2]
        for name in lists
        for key, value in settings.getdict(name).items()
        if value is not None
    }


def _holds_anyway(settings: BaseSettings, name: str) -> bool:
    if name.endswith("_ENABLED"):
        return settings.getbool(name) == (name in _ON)
    return settings[name] is None
