"""Times the service's warm scrape of a small page against a one-page crawl's process.

Exits with 1 unless the scrape's median is under a tenth of the crawl's, and 20 at once all succeed.
"""

import argparse
import asyncio
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import aiohttp
from measure import crawlerproj_command, measure
from server import serving

AT_ONCE = 20
SENTENCE = "Beans are roasted, ground and brewed."
PAGE = (
    f"<!doctype html><title>Coffee</title><main><h1>Coffee</h1>{f'<p>{SENTENCE}</p>' * 45}</main>"
)


@contextmanager
def service(data: Path) -> Iterator[tuple[str, str]]:
    """Runs `crawlerproj serve`, and gives its origin and a key."""
    program, where = [sys.executable, "-m", "crawlerproj"], ["--data", str(data)]
    key = subprocess.run(
        [*program, "keys", "create", *where], check=True, capture_output=True, text=True
    ).stdout.strip()
    command = [*program, "serve", *where, "--port", "0", "--allow-private"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            found = re.search(r"http://\S+", first := process.stderr.readline())
            if not found:
                raise SystemExit(f"The service did not start: {first}")
            yield found[0], key
        finally:
            process.terminate()


class Scraper:
    def __init__(self, session: aiohttp.ClientSession, url: str) -> None:
        self._session, self._url = session, url

    async def seconds(self, at_once: int = 1) -> float:
        """How long that many scrapes take. Exits unless each gives the page."""
        started = time.perf_counter()
        await asyncio.gather(*(self._scrape() for _ in range(at_once)))
        return time.perf_counter() - started

    async def _scrape(self) -> None:
        async with self._session.post("/v2/scrape", json={"url": self._url}) as response:
            answer = await response.json()
        if SENTENCE not in answer.get("data", {}).get("markdown", ""):
            raise SystemExit(f"A scrape failed: {answer}")


async def compare(origin: str, key: str, url: str, folder: Path, rounds: int) -> float:
    """Prints the times, and gives the ratio of the medians."""
    async with aiohttp.ClientSession(origin, headers={"Authorization": f"Bearer {key}"}) as session:
        scraper, crawls, scrapes = Scraper(session, url), [], []
        print(f"First scrape, which starts a worker: {await scraper.seconds():.2f} s")
        for number in range(rounds):  # In turn, so that both meet the same load on the machine.
            command = [*crawlerproj_command(url, folder / f"crawl-{number}", 8), "--depth", "0"]
            crawls.append((await asyncio.to_thread(measure, command, folder)).seconds)
            scrapes += [await scraper.seconds() for _ in range(10)]
        crawl, scrape = statistics.median(crawls), statistics.median(scrapes)
        print(f"One-page crawl's process, median of {len(crawls)}: {crawl * 1000:.0f} ms")
        print(f"Warm scrape, median of {len(scrapes)}: {scrape * 1000:.0f} ms")
        print(f"Ratio: {scrape / crawl:.3f}")
        for workers in ("starting", "warm"):
            seconds = await scraper.seconds(AT_ONCE)
            print(f"{AT_ONCE} at once, with further workers {workers}: {seconds:.2f} s")
        return scrape / crawl


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="Of one crawl and ten scrapes.")
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "index.html").write_text(PAGE, encoding="utf-8")
        with serving(folder) as site, service(folder / "data") as (origin, key):
            return int(asyncio.run(compare(origin, key, f"{site}/", folder, rounds)) >= 0.1)


if __name__ == "__main__":
    sys.exit(main())
