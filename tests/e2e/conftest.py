"""A Scrapy project of a user's, for the tests of Scrapy's habits."""

import textwrap

import pytest

_SETTINGS = """
SPIDER_MODULES = ["shop"]
ADDONS = {"crawlerproj.addon.Addon": 100}
TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False
LOG_LEVEL = "INFO"
"""
_IMPORTS = """
import crawlerproj, scrapy
from scrapy import Request, signals
from scrapy.exceptions import IgnoreRequest
from crawlerproj.spiders.site import SiteSpider
"""


class Project:
    """A project with one module, `shop`, in the test's folder."""

    def __init__(self, crawl):
        self._crawl, self.folder = crawl, crawl.folder
        (self.folder / "scrapy.cfg").write_text("[settings]\ndefault = settings\n")
        self.write()

    def write(self, code="", **settings):
        lines = "".join(f"{name} = {value!r}\n" for name, value in settings.items())
        (self.folder / "settings.py").write_text(_SETTINGS + lines)
        (self.folder / "shop.py").write_text(_IMPORTS + textwrap.dedent(code))

    def start(self, *arguments, **options):
        pairs = [f"-a{name}={value}" for name, value in options.items()]
        return self._crawl.python("-B", "-m", "scrapy", *arguments, *pairs)

    def scrapy(self, *arguments, **options):
        return self.start(*arguments, **options).finish()

    def crawl(self, spider, site, *arguments, **options):
        return self.scrapy("crawl", spider, *arguments, urls=site.url(), out="out", **options)


@pytest.fixture
def project(crawl):
    return Project(crawl)
