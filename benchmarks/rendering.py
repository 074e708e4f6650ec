"""Crawl a single-page app: faster than stock scrapy-playwright, and in flat memory.

Exits with 1 if a page or its text is missing, or a bar is missed. Memory needs Linux.
"""

import argparse
import contextlib
import json
import re
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from generated_site import GeneratedSite, path_of
from measure import crawlerproj_command, measure
from processes import descendants, proportional_mib
from scale import within_bar
from script_site import ScriptSite
from server import serving

from crawlerproj.browser.finding import find_chromium, install_command

SPEED_BAR = 1.5
MEMORY_BAR = 1.3
SAMPLE_SECONDS = 1.0
STOCK = Path(__file__).resolve().parent / "peers" / "playwright_spider.py"


@contextlib.contextmanager
def sampling_memory() -> Iterator[list[float]]:
    """Of all the processes that are started meanwhile, and of theirs."""
    earlier, samples, done = set(descendants("self")), [0.0], threading.Event()

    def sample() -> None:
        while not done.wait(SAMPLE_SECONDS):
            samples.append(sum(map(proportional_mib, set(descendants("self")) - earlier)))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        done.set()
        sampler.join()


def check_texts(records: Path, field: str, origin: str, pages: int) -> None:
    with records.open("rb") as lines:
        texts = {record["url"]: record[field] for record in map(json.loads, lines)}
    site = GeneratedSite(pages)
    for path in map(path_of, range(pages)):
        paragraphs = re.findall(r"<p>(.*?)</p>", (site.read(path) or b"").decode())
        if not all(paragraph in texts.get(origin + path, "") for paragraph in paragraphs):
            raise SystemExit(f"The text of {path} is missing.")


def crawl(pages: int, concurrency: int, stock_browser: str | None = None) -> tuple[float, float]:
    """Seconds and peak MiB, of crawlerproj with its defaults or else of the stock spider."""
    with serving(ScriptSite(pages)) as origin, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if stock_browser:
            command = [sys.executable, str(STOCK), origin + "/", str(concurrency), stock_browser]
            crawler, records, field = "scrapy-playwright", folder / "pages.jsonl", "text"
        else:
            command = crawlerproj_command(origin + "/", folder / "out", concurrency)
            crawler, records, field = "crawlerproj", folder / "out" / "pages.jsonl", "markdown"
        with sampling_memory() as samples:
            seconds = measure(command, folder).seconds
        check_texts(records, field, origin, pages)
    print(
        f"{crawler:<18} {pages:>6,} {seconds:>8.1f} {pages / seconds:>8.2f} {max(samples):>9.0f}",
        flush=True,
    )
    return seconds, max(samples)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=200, help="pages (default: %(default)s)")
    parser.add_argument("--large", type=int, default=1000, help="0 skips it (default: %(default)s)")
    parser.add_argument("--concurrency", type=int, default=8, help="default: %(default)s")
    arguments = parser.parse_args()
    chromium = find_chromium(None)
    if not chromium:
        raise SystemExit(f"Chromium is not installed: {install_command()}")

    print(f"{'':<18} {'pages':>6} {'wall s':>8} {'pages/s':>8} {'peak MiB':>9}", flush=True)
    stock_seconds, _ = crawl(arguments.small, arguments.concurrency, chromium)
    seconds, small_mib = crawl(arguments.small, arguments.concurrency)
    large_mib = crawl(arguments.large, arguments.concurrency)[1] if arguments.large else 0
    print("\nEvery page's text was collected.")
    speed = stock_seconds / seconds
    fast = speed >= SPEED_BAR
    print(f"Speed, over stock: {speed:.2f} (bar {SPEED_BAR}: {'met' if fast else 'MISSED'})")
    flat = not large_mib or within_bar("Peak memory", large_mib / small_mib, MEMORY_BAR)
    return 0 if fast and flat else 1


if __name__ == "__main__":
    sys.exit(main())
