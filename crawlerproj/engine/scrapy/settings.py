"""Every component and Scrapy setting that the spider needs, in one place."""

import sys

from scrapy.settings import BaseSettings

_FORMATS = ("Json", "JsonLines", "Csv", "Markdown", "Text", "Html", "Urls")

# These go into the *_BASE settings, where a project's own settings can still override them.
_COMPONENTS: dict[str, dict[str, int | str | None]] = {
    "SPIDER_MIDDLEWARES_BASE": {
        # Output runs from the highest number down: a visit below 910, a page record above it.
        "crawlerproj.middlewares.ledger.LedgerMiddleware": 910,
        "crawlerproj.middlewares.twins.TwinMiddleware": 915,
        "crawlerproj.middlewares.traps.TrapMiddleware": 920,
        "crawlerproj.middlewares.views.ViewMiddleware": 922,
        "crawlerproj.middlewares.prefix_budget.PrefixBudgetMiddleware": 925,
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
        "crawlerproj.middlewares.cookies.CookieMiddleware": 700,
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
            f"crawlerproj.pipelines.formats.{name}Pipeline": 1010 + number
            for number, name in enumerate(_FORMATS)
        },
    },
    "EXTENSIONS_BASE": {
        "crawlerproj.engine.progress.Progress": 0,
        "scrapy.extensions.logstats.LogStats": None,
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
    # The dispatcher holds each host's limits.
    "AUTOTHROTTLE_ENABLED": False,
    "CONCURRENT_REQUESTS_PER_DOMAIN": sys.maxsize,
    "DOWNLOAD_DELAY": 0,
}


def wire(settings: BaseSettings) -> None:
    for name, components in _COMPONENTS.items():
        settings.set(name, {**settings[name], **components}, "addon")
    settings.setdict(_DEFAULTS, "addon")
    settings.setdict(_REQUIRED, "spider")
