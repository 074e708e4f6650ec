"""The add-on that gives another Scrapy project the spider `site`."""

from scrapy.settings import BaseSettings

_SPIDERS = "crawlerproj.spiders"


class Addon:
    """The spider wires its own components, so the project's other spiders never meet them."""

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        modules = settings.getlist("SPIDER_MODULES")
        if _SPIDERS not in modules:
            # First, so that a project's own spider named `site` keeps its name.
            priority = settings.getpriority("SPIDER_MODULES") or 0
            settings.set("SPIDER_MODULES", [_SPIDERS, *modules], priority)
