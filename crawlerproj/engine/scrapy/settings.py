"""Every component and Scrapy setting that the spider needs, in one place."""

import sys

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from crawlerproj.engine.notices import logger
from crawlerproj.formats import FORMATS

OWN_REQUESTS = "crawlerproj.middlewares.own_requests.OwnRequestMiddleware"


def pipeline_name(format_name: str) -> str:
    """The name of a format's class in `crawlerproj.pipelines.formats`."""
    words = "json lines" if format_name == "jsonl" else format_name
    return "".join(filter(str.isalnum, words.title())) + "Pipeline"


# These go into the *_BASE settings, where a project's own settings can still override them.
_COMPONENTS: dict[str, dict[str, int | str | None]] = {
    "SPIDER_MIDDLEWARES_BASE": {
        # Output runs from the highest number down: a visit below 910, a page record above it.
        "crawlerproj.middlewares.ledger.LedgerMiddleware": 910,
        "crawlerproj.middlewares.twins.TwinMiddleware": 915,
        "crawlerproj.middlewares.traps.TrapMiddleware": 920,
        "crawlerproj.middlewares.only.OnlyMiddleware": 921,
        "crawlerproj.middlewares.views.ViewMiddleware": 922,
        "crawlerproj.middlewares.prefix_budget.PrefixBudgetMiddleware": 925,
        "crawlerproj.middlewares.actions.ActionMiddleware": 928,
        "crawlerproj.middlewares.scope.ScopeMiddleware": 930,
        "crawlerproj.middlewares.dedup.DedupMiddleware": 940,
        # Each of these would drop a URL behind the ledger's back, or has nothing to do.
        "scrapy.spidermiddlewares.depth.DepthMiddleware": None,
        "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware": None,
        "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware": None,
        "scrapy.spidermiddlewares.referer.RefererMiddleware": None,
        "scrapy.spidermiddlewares.start.StartSpiderMiddleware": None,
        "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,
    },
    "DOWNLOADER_MIDDLEWARES_BASE": {
        "crawlerproj.middlewares.identity.IdentityMiddleware": 390,
        "crawlerproj.middlewares.cache.CacheMiddleware": 380,
        OWN_REQUESTS: 385,
        "crawlerproj.middlewares.cookies.CookieMiddleware": 700,
        "crawlerproj.middlewares.proxy.ProxyMiddleware": 749,
        # The ledger, the dispatcher, the download handler and the above do these jobs.
        "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
        "scrapy.downloadermiddlewares.downloadtimeout.DownloadTimeoutMiddleware": None,
        "scrapy.downloadermiddlewares.httpauth.HttpAuthMiddleware": None,
        "scrapy.downloadermiddlewares.httpcache.HttpCacheMiddleware": None,
        "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": None,
        "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
        "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
        "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
        "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
        "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
        "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware": None,
    },
    "DOWNLOAD_HANDLERS_BASE": {
        **dict.fromkeys(("http", "https"), "crawlerproj.engine.scrapy.handler.HttpHandler"),
        **dict.fromkeys(("data", "file", "ftp", "s3")),
    },
    "ITEM_PIPELINES_BASE": {
        "crawlerproj.pipelines.classify.ClassifyPipeline": -1,  # Before any of a project's own.
        **{
            f"crawlerproj.pipelines.formats.{pipeline_name(name)}": 1010 + number
            for number, name in enumerate(FORMATS)
        },
    },
    "EXTENSIONS_BASE": {
        "crawlerproj.engine.progress.Progress": 0,
        "scrapy.extensions.logstats.LogStats": None,
        "scrapy.extensions.throttle.AutoThrottle": None,
        # These two listen on a port.
        "scrapy.extensions.remote_control.RemoteControl": None,
        "scrapy.extensions.telnet.TelnetConsole": None,
    },
}

# A project may choose other values for these.
_DEFAULTS = {
    "CONCURRENT_REQUESTS": 256,  # Over all hosts.
    "DEFAULT_REQUEST_HEADERS": {"Accept": "text/html,application/xhtml+xml;q=0.9,*/*;q=0.8"},
    "DOWNLOADER": "crawlerproj.engine.scrapy.compat.DirectDownloader",
    "FEED_EXPORT_ENCODING": "utf-8",
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
}

_REQUIRED = {
    "TWISTED_REACTOR": "twisted.internet.asyncioreactor.AsyncioSelectorReactor",
    "SCHEDULER": "crawlerproj.engine.scrapy.scheduler.PassThroughScheduler",
}

# The dispatcher holds each host's limits, so a project's own downloader must not do so again.
_NO_HOST_LIMITS = {"CONCURRENT_REQUESTS_PER_DOMAIN": sys.maxsize, "DOWNLOAD_DELAY": 0}

# A project lists these for its other spiders, at numbers that would be wrong for ours.
_FIXED_IN_PLACE = (
    "crawlerproj.middlewares.dedup.DedupMiddleware",
    "crawlerproj.middlewares.prefix_budget.PrefixBudgetMiddleware",
)


def wire(settings: BaseSettings) -> None:
    """Adds our components and defaults, below whatever a project sets."""
    for name, components in _COMPONENTS.items():
        settings.set(name, {**settings[name], **components}, "addon")
    settings.setdict(_DEFAULTS, "addon")


def enforce(settings: BaseSettings) -> None:
    """Overrides what the crawl can't work with. Call it after the user's settings were read."""
    for name, value in _REQUIRED.items():
        if is_set_by_user(settings, name) and settings[name] != value:
            logger.warning("The setting %s has no effect: this spider uses %s.", name, value)
        settings.set(name, value, "cmdline")
    if settings["DOWNLOADER"] != _DEFAULTS["DOWNLOADER"]:
        settings.setdict(_NO_HOST_LIMITS, "cmdline")
    listed = settings["SPIDER_MIDDLEWARES"]
    for key, number in list(listed.items()):
        if number is not None and (path := path_of(key)) in _FIXED_IN_PLACE:
            listed.set(key, _COMPONENTS["SPIDER_MIDDLEWARES_BASE"][path], "cmdline")


def is_set_by_user(settings: BaseSettings, name: str) -> bool:
    """Whether a setting comes from a project, a spider or the command line."""
    return (settings.getpriority(name) or 0) >= SETTINGS_PRIORITIES["project"]


def path_of(component: object) -> str:
    """The import path of a component that settings list by its path or as a class."""
    if isinstance(component, type):
        return f"{component.__module__}.{component.__name__}"
    return str(component)
