"""Crawl honest sites and crawler traps: no real page may be lost, and every crawl should end.

A real page counts under any URL that serves it. Waste is every request, robots.txt aside, but the
first for each real page. Exits with 1 if a real page is lost.
"""

import argparse
import csv
import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measure import collected_urls, measure
from trap_sites import HONEST, SITES
from trap_sites.serving import serving
from trap_sites.site import Site


@dataclass(frozen=True)
class Score:
    real: int
    lost: list[str]
    requests: int
    waste: int
    ended: bool


def ran_out_of_requests(out: Path) -> bool:
    with (out / "status.csv").open(encoding="utf-8-sig", newline="") as rows:
        return any(row["reason"] == "budget" for row in csv.DictReader(rows))


def crawl(site: Site, max_requests: int) -> Score:
    with serving(site) as (origin, served), tempfile.TemporaryDirectory() as folder:
        out, config = Path(folder, "out"), Path(folder, "config.json")
        options = {"urls": [origin + "/"], "out": str(out), "max_requests": max_requests}
        # Without its comments, a later page of them is a duplicate of the post.
        config.write_text(json.dumps(options | {"comments": True}))
        command = [sys.executable, "-m", "crawlerproj", "crawl", "--config", str(config)]
        measure(command, Path(folder))
        collected = {site.answer(url).page for url in collected_urls(out)}
        ended = len(served) < max_requests and not ran_out_of_requests(out)
    real = [reply.page for reply in site.pages.values() if reply.page]
    lost = [page for page in real if page not in collected]
    return Score(len(real), lost, len(served), len(served) - len(set(served) - {None}), ended)


def print_score(name: str, score: Score) -> None:
    print(
        f"{name:<13} {'honest' if name in HONEST else 'trap':<7} {score.real:>6,}"
        f" {1 - len(score.lost) / score.real:>7.1%} {len(score.lost):>6,} {score.requests:>9,}"
        f" {score.waste:>7,} {'yes' if score.ended else 'NO':>6}",
        flush=True,
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sites", nargs="*", metavar="SITE", help=f"any of {', '.join(SITES)} (default: all)"
    )
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    parser.add_argument("--max-requests", type=int, default=10_000, help="default: %(default)s")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.sites if name not in SITES]:
        parser.error(f"no such site: {', '.join(unknown)}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    print(
        f"{'site':<13} {'kind':<7} {'real':>6} {'recall':>7} {'lost':>6} {'requests':>9}"
        f" {'waste':>7} {'ended':>6}",
        flush=True,
    )
    losses = {}
    for name in arguments.sites or SITES:
        score = crawl(SITES[name](arguments.seed), arguments.max_requests)
        print_score(name, score)
        if score.lost:
            losses[name] = score.lost
    for name, lost in losses.items():
        print(f"Lost on {name}, for example: {' '.join(lost[:3])}")
    return 1 if losses else 0


if __name__ == "__main__":
    sys.exit(main())
