"""Crawl a small and a large generated site: memory and the time for a page should stay flat.

Exits with 1 if a page is missing or a bar is missed.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from generated_site import GeneratedSite, path_of
from measure import Cost, collected_urls, crawlerproj_command, measure
from server import serving

MEMORY_BAR = 1.5
TIME_BAR = 1.2
"""Flat, with room for the noise between two runs."""


def check_each_once(out: Path, origins: list[str], pages: int) -> None:
    """`pages` is the size of each generated site."""
    collected = list(collected_urls(out))
    wanted = {origin + path_of(number) for origin in origins for number in range(pages)}
    missing = wanted.difference(collected)
    if missing or len(collected) != len(wanted):
        raise SystemExit(
            f"{len(collected):,} records for {len(wanted):,} pages, {len(missing):,} missing."
        )


def crawl_generated_site(pages: int, concurrency: int) -> Cost:
    with serving(GeneratedSite(pages)) as origin, tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out")
        cost = measure(crawlerproj_command(origin + "/", out, concurrency), Path(folder))
        check_each_once(out, [origin], pages)
    print(
        f"{pages:>9,} {cost.seconds:>8.1f} {1000 * cost.seconds / pages:>8.2f}"
        f" {cost.cpu_seconds:>8.1f} {cost.peak_mib:>9.0f}",
        flush=True,
    )
    return cost


def within_bar(name: str, ratio: float, bar: float) -> bool:
    print(
        f"{name}, large over small: {ratio:.2f} (bar {bar}: {'met' if ratio <= bar else 'MISSED'})"
    )
    return ratio <= bar


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=10_000, help="pages (default: %(default)s)")
    parser.add_argument("--large", type=int, default=100_000, help="pages (default: %(default)s)")
    parser.add_argument("--concurrency", type=int, default=16, help="default: %(default)s")
    arguments = parser.parse_args()

    print(f"{'pages':>9} {'wall s':>8} {'ms/page':>8} {'CPU s':>8} {'peak MiB':>9}", flush=True)
    small = crawl_generated_site(arguments.small, arguments.concurrency)
    large = crawl_generated_site(arguments.large, arguments.concurrency)
    time_ratio = (large.seconds / arguments.large) / (small.seconds / arguments.small)
    print("\nEvery page was collected once.")
    memory_flat = within_bar("Peak memory", large.peak_mib / small.peak_mib, MEMORY_BAR)
    time_flat = within_bar("Time per page", time_ratio, TIME_BAR)
    return 0 if memory_flat and time_flat else 1


if __name__ == "__main__":
    sys.exit(main())
