"""`scrapy crawl`, with our exit statuses, and a message where Scrapy would show a traceback."""

import argparse
import sys

from scrapy.commands import crawl

from crawlerproj.engine.launch import run_crawler
from crawlerproj.engine.notices import logger
from crawlerproj.errors import CrawlError


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if args != ["site"]:
            super().run(args, opts)
            return
        assert self.crawler_process
        assert self.settings is not None
        crawler = self._create_crawler("site")
        try:
            run = run_crawler(self.crawler_process, crawler, opts.spargs)
        except CrawlError as error:
            logger.error("%s", error)
            if self.settings["LOG_FILE"] or not self.settings.getbool("LOG_ENABLED"):
                print(error, file=sys.stderr)
            self.exitcode = error.exit_status
        else:
            self.exitcode = run.exit_status if run else 130
            if run and any("feedexport/failed_count" in name for name in crawler.stats.get_stats()):
                logger.error("A feed could not be written. The crawl's own folder is not affected.")
                self.exitcode = self.exitcode or 1
