"""`scrapy crawl`, with our exit statuses, and a message where Scrapy would show a traceback.

Scrapy picks its command before it loads any add-on, so this one is an entry point, and every
project in the environment gets it. It leaves other spiders to Scrapy's own, and imports little.
"""

import argparse
import sys
from pathlib import Path

from scrapy.commands import crawl

import crawlerproj
from crawlerproj.engine.notices import logger
from crawlerproj.errors import CrawlError

_OUR_SPIDER = "crawlerproj.spiders.site"


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1 or not self._is_ours(args[0]):
            super().run(args, opts)
            return
        assert self.settings is not None
        code = Path(crawlerproj.__file__).parent
        logger.info("crawlerproj %s, from %s", crawlerproj.__version__, code)
        try:
            self.exitcode = self._crawl(args[0], opts)
        except CrawlError as error:
            logger.error("%s", error)
            if self.settings["LOG_FILE"] or not self.settings.getbool("LOG_ENABLED"):
                print(error, file=sys.stderr)
            self.exitcode = error.exit_status

    def _is_ours(self, name: str) -> bool:
        assert self.crawler_process
        try:
            spider = self.crawler_process.spider_loader.load(name)
        except KeyError:
            return False
        return any(base.__module__ == _OUR_SPIDER for base in spider.__mro__)

    def _crawl(self, name: str, opts: argparse.Namespace) -> int:
        from crawlerproj.engine.scrapy import compat
        from crawlerproj.engine.scrapy.launch import run_crawler

        assert self.crawler_process
        crawler = compat.create_crawler(self, name)
        run = run_crawler(self.crawler_process, crawler, opts.spargs)
        if run is None:
            return 130
        status = run.exit_status
        if any("feedexport/failed_count" in stat for stat in crawler.stats.get_stats()):
            logger.error("A feed could not be written. The crawl's own folder is not affected.")
            status = status or 1
        # Scrapyd shows no exit status, and whoever reads its logs doesn't know its directory.
        logger.info("Exit status %d. Folder: %s", status, run.folder.path.resolve())
        return status
