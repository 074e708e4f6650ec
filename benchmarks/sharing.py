"""Three workers share a crawl, while one is killed and their PostgreSQL server crashes.

Exits with 1 unless every page is there exactly once. It starts a server of its own.
With --speed, it compares one worker with one process that has its ledger in SQLite instead.
"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from database import own_postgres
from generated_site import GeneratedSite
from measure import crawlerproj_command, measure
from scale import check_each_once
from server import new_counter, serving

WORKERS = 3
DOWN_SECONDS = 5
SPEED_BAR = 0.5


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=20_000, help="default: %(default)s")
    parser.add_argument("--speed", action="store_true", help="compare one worker with SQLite")
    given = parser.parse_args()
    return compare_speeds(given.pages) if given.speed else survive_failures(given.pages)


def compare_speeds(pages: int) -> int:
    """Times a whole crawl, start-up and files included, with each kind of ledger."""
    seconds = []
    with own_postgres() as database, serving(GeneratedSite(pages), new_counter()) as origin:
        for name, store in (("SQLite", []), ("PostgreSQL", ["--store", database.url])):
            with tempfile.TemporaryDirectory() as folder:
                out = Path(folder)
                cost = measure([*crawlerproj_command(origin + "/", out, 16), *store], out)
                check_each_once(out, [origin], pages)
            seconds.append(cost.seconds)
            wall, cpu = (1000 * it / pages for it in (cost.seconds, cost.cpu_seconds))
            print(f"{name}: {wall:.2f} ms a page, and {cpu:.2f} ms of the crawler's CPU.")
    share = seconds[0] / seconds[1]
    print(f"One worker has {share:.2f} of SQLite's speed (bar {SPEED_BAR}).")
    return 0 if share >= SPEED_BAR else 1


def survive_failures(pages: int) -> int:
    served, started = new_counter(), time.monotonic()

    def at_share(share: float, event: str) -> None:
        while served.value < share * pages and any(w.poll() is None for w in workers):
            time.sleep(0.05)
        print(f"{time.monotonic() - started:5.0f} s, {served.value:,} served: {event}", flush=True)

    with contextlib.ExitStack() as stack:
        database = stack.enter_context(own_postgres())
        origin = stack.enter_context(serving(GeneratedSite(pages), served))
        out = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        shared = ["--store", database.url, "--crawl-id", "benchmark", "--workers", "0"]
        command = [*crawlerproj_command(origin + "/", out, 48), *shared]
        workers = [
            subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            for _ in range(WORKERS)
        ]
        for worker in workers:
            stack.callback(worker.kill)
        at_share(1 / 3, "killing a worker")
        workers[0].kill()
        at_share(2 / 3, f"stopping the database for {DOWN_SECONDS} s")
        database.crash()
        time.sleep(DOWN_SECONDS)
        database.start()
        statuses = [worker.wait() for worker in workers]
        at_share(1, f"the workers ended with {statuses}")
        check_each_once(out, [origin], pages)
    print(f"Every page was collected once, and {served.value - pages} were requested twice.")
    return 1 if any(statuses[1:]) else 0


if __name__ == "__main__":
    sys.exit(main())
