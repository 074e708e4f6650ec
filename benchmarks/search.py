"""Search a small and a large crawl for rare and common words: the time should stay nearly flat.

The ledgers are filled directly, with no crawl. Exits with 1 if the bar is missed.
"""

import argparse
import asyncio
import itertools
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

import orjson

from crawlerproj import open_crawl
from crawlerproj.api import Crawl
from crawlerproj.records import CacheWrite, Fate, Link, Outcome, Verdict
from crawlerproj.store.codec import Packer
from crawlerproj.store.folder import SEARCH_INDEX, Folder
from crawlerproj.store.ledger import Ledger, Source, StoredPage

BAR = 10
HOST = "example.com"
AT_ONCE = 100
# The nth word is a nth as frequent as the first, as in real text.
WORDS = [
    "".join(syllables)
    for syllables in itertools.product(map("".join, itertools.product("bkmprtz", "aiou")), repeat=3)
]
SUMS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
QUERIES = {
    "a word in one page": "needle",
    "the 1,000th word": WORDS[999],
    "the 100th word": WORDS[99],
    "the commonest word": WORDS[0],
    "the three commonest": " ".join(WORDS[:3]),
    "rare and common": f"needle {WORDS[0]}",
    "six of all kinds": " ".join(WORDS[rank] for rank in (0, 4, 20, 100, 500, 2500)),
}


async def fill(ledger: Ledger, pages: int, words: int) -> None:
    chance, empty = random.Random(0), Packer().pack(b"")
    for start in range(0, pages, AT_ONCE):
        urls = [f"https://{HOST}/{number}" for number in range(start, min(start + AT_ONCE, pages))]
        await ledger.add([Link(url, url) for url in urls], Source(1))
        for lease in await ledger.lease(HOST, AT_ONCE):
            text = chance.choices(WORDS, cum_weights=SUMS, k=chance.randint(words // 2, words * 2))
            text += ["needle"] * lease.url.endswith(f"/{pages // 2}")
            fields = {"url": lease.url, "title": " ".join(text[:3]), "markdown": " ".join(text[3:])}
            lease.answer = CacheWrite(empty, "text/html", parsed=empty)
            record = orjson.dumps(fields)
            page = StoredPage(record, record, lease.url)
            await ledger.finish(lease, Fate(Outcome.COLLECTED, status=200), page)
    await ledger.commit(0)


def indexed_crawl(path: Path, pages: int, words: int) -> Crawl:
    with Folder(path, lock=True, create=True) as folder:
        run = folder.runs.begin({}, {})
        asyncio.run(fill(Ledger(folder.database, run.id), pages, words))
        folder.runs.end(run.id, Verdict.COMPLETE)
    crawl = open_crawl(path)
    seconds, size = milliseconds(crawl, "needle") / 1000, (path / SEARCH_INDEX).stat().st_size
    print(f"{pages:,} pages: first search {seconds:.1f} s, index {size / 1e6:.1f} MB", flush=True)
    return crawl


def milliseconds(crawl: Crawl, query: str) -> float:
    started = time.perf_counter()
    passages = crawl.search(query)
    seconds = time.perf_counter() - started
    if not passages or ("needle" in query and "needle" not in passages[0].text):
        raise SystemExit(f"The search for {query} missed its page.")
    return 1000 * seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=1000, help="pages (default: %(default)s)")
    parser.add_argument("--large", type=int, default=100_000, help="pages (default: %(default)s)")
    parser.add_argument("--words", type=int, default=60, help="a page (default: %(default)s)")
    parser.add_argument("--times", type=int, default=15, help="searches (default: %(default)s)")
    arguments = parser.parse_args()

    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        sizes = {"small": arguments.small, "large": arguments.large}
        crawls = [indexed_crawl(Path(folder, it), sizes[it], arguments.words) for it in sizes]
        print(f"{'query':<20} small ms large ms ratio")
        for name, query in QUERIES.items():
            # In turns, so that a change in the machine's load meets both crawls alike.
            rounds = [[milliseconds(it, query) for it in crawls] for _ in range(arguments.times)]
            small, large = map(statistics.median, zip(*rounds, strict=True))
            ratios.append(large / small)
            print(f"{name:<20} {small:>8.1f} {large:>8.1f} {ratios[-1]:>5.2f}", flush=True)
    worst = max(ratios)
    print(f"\nWorst ratio: {worst:.2f} (bar {BAR}: {'met' if worst <= BAR else 'MISSED'})")
    return 0 if worst <= BAR else 1


if __name__ == "__main__":
    sys.exit(main())
