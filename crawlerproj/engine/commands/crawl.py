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
        try:
            run = run_crawler(self.crawler_process, self._create_crawler("site"), opts.spargs)
        except CrawlError as error:
            logger.error("%s", error)
            if self.settings["LOG_FILE"] or not self.settings.getbool("LOG_ENABLED"):
                print(error, file=sys.stderr)
            self.exitcode = error.exit_status
        else:
            self.exitcode = run.exit_status if run else 130
