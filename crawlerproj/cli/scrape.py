"""`crawlerproj scrape`."""

import argparse
import gc
import logging
import signal
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from crawlerproj.cli.console import console
from crawlerproj.controls import with_controls_escaped, without_controls
from crawlerproj.engine.startup import importing
from crawlerproj.errors import CrawlError


def scrape(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    with importing():
        import orjson

        from crawlerproj.api.scraping import scrape_options, scraped_page
        from crawlerproj.cli.flags import add_option_flags, given_options, reject_unknown

    parser.usage = "crawlerproj scrape URL [--json] [options of crawl]"
    parser.add_argument("--json", action="store_true", help="Print the page's record, as JSON.")
    add_option_flags(parser)
    parser.add_argument("-v", "--verbose", action="store_true", help="Log every request.")
    typed, extra = parser.parse_known_intermixed_args(arguments)
    reject_unknown(extra, ["--json", "--verbose"])
    options = scrape_options(given_options(typed))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the folder is removed.
    with TemporaryDirectory(prefix="crawlerproj-") as folder:
        _crawl(options | {"out": folder}, verbose=typed.verbose)
        page = scraped_page(Path(folder))
    if typed.json:
        sys.stdout.buffer.write(with_controls_escaped(orjson.dumps(page)) + b"\n")
    else:
        sys.stdout.buffer.write(without_controls(page.markdown).encode() + b"\n")
    gc.freeze()  # Or Python would search all objects for garbage as it exits.
    return 0


def _crawl(options: dict[str, object], *, verbose: bool) -> None:
    with importing():
        from crawlerproj.engine.scrapy.launch import run_here
        from crawlerproj.records import Verdict

    settings = {"LOG_INSTALL_ROOT_HANDLER": False, "CRAWLERPROJ_LOG_SUMMARY": False}
    with console(verbose=verbose, live=False):
        if not verbose:
            logging.disable(logging.INFO)
        run = run_here(options, settings)
    if run is None or run.summary is None or run.summary.verdict is Verdict.INTERRUPTED:
        raise KeyboardInterrupt
    if run.summary.error:
        raise CrawlError(run.summary.error)
