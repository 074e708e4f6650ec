"""One pipeline for each format.

A file is sorted, and holds the pages from before a resume too, so it can't be written item by
item. Each pipeline enlists its format, which is streamed from the ledger when the run ends.
"""

from typing import ClassVar

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawlerproj.engine.scrapy.component import Component
from crawlerproj.formats import FORMATS


class FormatPipeline(Component):
    format: ClassVar[str]

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if self.format not in self.run.options.formats:
            raise NotConfigured

    def open_spider(self) -> None:
        self.run.formats.append(FORMATS[self.format])


class JsonPipeline(FormatPipeline):
    format = "json"


class JsonLinesPipeline(FormatPipeline):
    format = "jsonl"


class CsvPipeline(FormatPipeline):
    format = "csv"


class MarkdownPipeline(FormatPipeline):
    format = "markdown"


class TextPipeline(FormatPipeline):
    format = "text"


class HtmlPipeline(FormatPipeline):
    format = "html"


class UrlsPipeline(FormatPipeline):
    format = "urls"
