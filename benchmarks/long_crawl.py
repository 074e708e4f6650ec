"""Crawl one very large generated site, and give the time and memory of each tenth of it.

Exits with 1 if a page is missing or a bar is missed. It needs Linux, and 12 GB for a million pages.
"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
from ctypes import c_long
from pathlib import Path
from typing import NamedTuple

from database import own_postgres
from generated_site import GeneratedSite
from measure import crawlerproj_command
from processes import cpu_seconds, descendants, proportional_mib
from scale import check_each_once
from server import new_counter, serving

MEMORY_BAR_MIB = 500e6 / 2**20
TIME_BAR = 1.3
SAMPLE_SECONDS = 0.5


class Stretch(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: float  # Of all the crawl's processes together.


def watch(crawl: subprocess.Popen[bytes], served: c_long, until: int | None) -> Stretch:
    """Until so many pages have been served, or else until the crawl's end."""

    def processes() -> list[str]:
        return [str(crawl.pid), *descendants(crawl.pid)]

    started, peak = time.monotonic(), 0.0
    cpu = cpu_before = sum(map(cpu_seconds, processes()))
    while crawl.poll() is None and (until is None or served.value < until):
        time.sleep(SAMPLE_SECONDS)
        peak = max(peak, sum(map(proportional_mib, processes())))
        cpu = max(cpu, sum(map(cpu_seconds, processes())))
    return Stretch(time.monotonic() - started, cpu - cpu_before, peak)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=1_000_000, help="default: %(default)s")
    parser.add_argument("--postgres", action="store_true", help="keep the ledger in PostgreSQL")
    given = parser.parse_args()
    pages, served, tenths = given.pages, new_counter(), []

    print(f"{'tenth':>5} {'ms/page':>8} {'CPU ms':>8} {'peak MiB':>9}", flush=True)
    with contextlib.ExitStack() as stack:
        origin = stack.enter_context(serving(GeneratedSite(pages), served))
        out = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        database = stack.enter_context(own_postgres()) if given.postgres else None
        command = [*crawlerproj_command(origin + "/", out, 16), "--prefix-budget", str(pages)]
        command += ["--store", database.url] if database else []
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            for number in range(1, 11):
                tenths.append(tenth := watch(run, served, number * pages // 10))
                wall, cpu = (10_000 * seconds / pages for seconds in tenth[:2])
                print(f"{number:>5} {wall:>8.2f} {cpu:>8.2f} {tenth.peak_mib:>9.0f}", flush=True)
            if database:
                cpu = 1000 * sum(map(cpu_seconds, descendants(database.pid))) / pages
                print(f"PostgreSQL: {cpu:.2f} ms of CPU a page, {database.size() / 1e6:,.0f} MB.")
            files = watch(run, served, None)
        print(f"Writing the files: {files.seconds:.0f} s, {files.peak_mib:.0f} MiB.")
        for file in sorted(out.iterdir()):
            print(f"{file.name:>14} {file.stat().st_size / 1e6:>8,.0f} MB")
        check_each_once(out, [origin], pages)

    peak = max(stretch.peak_mib for stretch in (*tenths, files))
    slowing = tenths[-1].seconds / tenths[0].seconds
    print(f"Every page was collected once. Peak memory: {peak:.0f} MiB (bar {MEMORY_BAR_MIB:.0f}).")
    print(f"Last tenth over first: {slowing:.2f} (bar {TIME_BAR}).")
    return 0 if peak <= MEMORY_BAR_MIB and slowing <= TIME_BAR else 1


if __name__ == "__main__":
    sys.exit(main())
