"""Fetch pages of results over HTTP from a small and a large job: the time should stay flat.

The jobs' ledgers are filled directly, with no crawl. Exits with 1 if the bar is missed.
"""

import argparse
import asyncio
import contextlib
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import httpx
import orjson

from crawlerproj.records import CacheWrite, Fate, Link, Outcome
from crawlerproj.service.records import Job, Product, Scope, Status
from crawlerproj.service.results.reader import counters_of
from crawlerproj.service.settings import Settings
from crawlerproj.service.store import Store
from crawlerproj.store.codec import Packer
from crawlerproj.store.folder import Folder
from crawlerproj.store.ledger import Ledger, Source, StoredPage
from crawlerproj.store.settled import Settled

BAR = 3
HOST = "example.com"
WORKSPACE = "benchmark"
SORTS = [sign + name for name in ("createdAt", "url", "depth") for sign in ("", "-")]
PLACES = {"first": 0.0, "middle": 0.5, "last": 1.0}
LINKS_AT_ONCE = 20


async def fill(ledger: Ledger, pages: int) -> None:
    """URLs and depths are shuffled, so that no sort follows the order of the rows on disk."""
    chance, pack = random.Random(0), Packer().pack
    numbers = chance.sample(range(pages), pages)
    for start in range(0, pages, LINKS_AT_ONCE):
        urls = [f"https://{HOST}/{number}" for number in numbers[start : start + LINKS_AT_ONCE]]
        await ledger.add([Link(url, url) for url in urls], Source(chance.randrange(1, 6)))
        for lease in await ledger.lease(HOST, LINKS_AT_ONCE):
            text = chance.randbytes(1000).hex(" ", 4)
            record = orjson.dumps({"url": lease.url, "title": lease.url, "markdown": text})
            lease.answer = CacheWrite(pack(text.encode()), "text/html", parsed=pack(b""))
            page = StoredPage(record, record, lease.url)
            await ledger.finish(lease, Fate(Outcome.COLLECTED, status=200), page)
    await ledger.commit(0)


def finished_job(store: Store, settings: Settings, pages: int) -> str:
    request = {"urls": [f"https://{HOST}/"], "outputFormat": ["json", "markdown"]}
    job = Job(workspace=WORKSPACE, product=Product.CRAWLER, input=request)
    job.status, job.finished_at = Status.FINISHED, time.time()
    with Folder(settings.folder_of(job.id), lock=True, create=True) as folder:
        run = folder.runs.begin({}, {})
        asyncio.run(fill(Ledger(folder.database, run.id), pages))
        settled = Settled(folder.database, run.id)
        settled.seal()
        job.counters = counters_of(settled.totals(), job)
    return store.jobs.add(job).id


@contextlib.contextmanager
def serving(data: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "crawlerproj", "serve", "--data", str(data), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            line = process.stderr.readline()
            if not (origin := re.search(r"http://\S+", line)):
                raise SystemExit(f"The service did not start: {line}")
            yield origin[0]
        finally:
            process.terminate()


def milliseconds(client: httpx.Client, job: str, sort: str, page: int, per_page: int) -> float:
    query = {"sort": sort, "page": str(page), "per_page": str(per_page)}
    started = time.perf_counter()
    response = client.get(f"/api/v1/scrapers/jobs/{job}/results", params=query)
    seconds = time.perf_counter() - started
    items = response.raise_for_status().json()["data"]
    if len(items) != per_page or not all(item["result_payload"]["markdown"] for item in items):
        raise SystemExit(f"Page {page} by {sort} is not whole.")
    return 1000 * seconds


def worst_ratio(client: httpx.Client, jobs: dict[str, int], per_page: int, times: int) -> float:
    ratios: list[float] = []
    for sort in SORTS:
        for place, share in PLACES.items():
            pages = {job: 1 + int(share * (size // per_page - 1)) for job, size in jobs.items()}
            # In turns, so that a change in the machine's load meets both jobs alike.
            rounds = [
                [milliseconds(client, job, sort, page, per_page) for job, page in pages.items()]
                for _ in range(times)
            ]
            small, large = map(statistics.median, zip(*rounds, strict=True))
            ratios.append(large / small)
            print(f"{per_page:>8} {sort:>10} {place:>6} {small:>8.1f} {large:>8.1f}", end=" ")
            print(f"{ratios[-1]:>5.2f}", flush=True)
    return max(ratios)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=100, help="pages (default: %(default)s)")
    parser.add_argument("--large", type=int, default=100_000, help="pages (default: %(default)s)")
    parser.add_argument("--times", type=int, default=15, help="requests (default: %(default)s)")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(Path(folder))
        with contextlib.closing(Store(settings.data)) as store:
            sizes = (arguments.small, arguments.large)
            jobs = {finished_job(store, settings, size): size for size in sizes}
            headers = {"x-api-key": store.keys.create(WORKSPACE, "", [Scope.READ])[1]}
        with (
            serving(settings.data) as origin,
            httpx.Client(base_url=origin, headers=headers, trust_env=False) as client,
        ):
            print("per_page       sort   page small ms large ms ratio")
            worst = max(worst_ratio(client, jobs, size, arguments.times) for size in (20, 100))
    print(f"\nWorst ratio: {worst:.2f} (bar {BAR}: {'met' if worst <= BAR else 'MISSED'})")
    return 0 if worst <= BAR else 1


if __name__ == "__main__":
    sys.exit(main())
