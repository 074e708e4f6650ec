"""One pipeline for each format in `FORMATS`, such as `CsvPipeline` and `JsonLinesPipeline`.

A file is sorted, and holds the pages from before a resume too, so it can't be written item by
item. Each pipeline enlists its format, which is streamed when the spider closes: from the ledger,
or for another spider than `site` from the items that it has scraped.
"""

from typing import ClassVar, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawlerproj.engine.scrapy.component import run_of
from crawlerproj.engine.scrapy.settings import pipeline_name
from crawlerproj.formats import FORMATS


class FormatPipeline:
    """Has one format written when the spider closes."""

    format: ClassVar[str]

    def __init__(self, crawler: Crawler) -> None:
        if run := run_of(crawler):
            if self.format not in run.options.formats:
                raise NotConfigured
            self._formats = run.formats
        else:
            from crawlerproj.engine.scrapy.item_export import ItemExport

            self._formats = ItemExport.of(crawler, FORMATS[self.format]).formats
        FORMATS[self.format].check_installed()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open_spider(self) -> None:
        self._formats.append(FORMATS[self.format])


for _format in FORMATS:
    _name = pipeline_name(_format)
    globals()[_name] = type(_name, (FormatPipeline,), {"format": _format, "__module__": __name__})
