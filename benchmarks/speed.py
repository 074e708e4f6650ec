"""Crawl one site to Markdown with crawlerproj and its peers, and compare the median times.

A peer whose packages are missing is left out. To have both:
    pip install 'crawlee[parsel]' html-to-markdown
"""

import argparse
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from generated_site import GeneratedSite
from measure import Cost, collected_urls, crawlerproj_command, measure
from server import serving

OURS = "crawlerproj"
PEERS = {
    "Scrapy CrawlSpider": Path(__file__).resolve().parent / "peers/crawl_spider.py",
    "Crawlee ParselCrawler": Path(__file__).resolve().parent / "peers/parsel_crawler.py",
}


@dataclass(frozen=True)
class Run:
    cost: Cost
    pages: int


def installed_peers(python: str) -> list[str]:
    """The peers whose scripts can be imported."""
    names = []
    for name, script in PEERS.items():
        command = [python, "-B", "-c", f"import {script.stem}"]
        attempt = subprocess.run(command, cwd=script.parent, capture_output=True, text=True)
        if attempt.returncode:
            print(f"Leaving out {name}: {attempt.stderr.splitlines()[-1]}", file=sys.stderr)
        else:
            names.append(name)
    return names


def run_once(name: str, url: str, concurrency: int, peer_python: str) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        if name == OURS:
            command = crawlerproj_command(url, out, concurrency)
        else:
            command = [peer_python, str(PEERS[name]), url, str(concurrency)]
        return Run(measure(command, out), len(set(collected_urls(out))))


def print_medians(runs: dict[str, list[Run]]) -> None:
    seconds = {name: median(run.cost.seconds for run in runs[name]) for name in runs}
    print(f"{'':<22} {'pages':>7} {'wall s':>8} {'CPU s':>8} {'peak MiB':>9} {'time/ours':>10}")
    for name, own in runs.items():
        print(
            f"{name:<22} {min(run.pages for run in own):>7,} {seconds[name]:>8.2f}"
            f" {median(run.cost.cpu_seconds for run in own):>8.2f}"
            f" {median(run.cost.peak_mib for run in own):>9.0f}"
            f" {seconds[name] / seconds[OURS]:>10.2f}"
        )
    if len({run.pages for own in runs.values() for run in own}) > 1:
        print("The page counts differ, so the times are not for quite the same work.")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--site", type=Path, metavar="DIR", help="a folder with an index.html")
    source.add_argument(
        "--pages", type=int, default=2000, help="size of the generated site (default: %(default)s)"
    )
    parser.add_argument("--runs", type=int, default=3, help="default: %(default)s")
    parser.add_argument("--concurrency", type=int, default=16, help="default: %(default)s")
    parser.add_argument(
        "--peer-python",
        type=Path,
        default=Path(sys.executable),
        metavar="PATH",
        help="the interpreter that has the peers' packages (default: this one)",
    )
    arguments = parser.parse_args()
    if arguments.site and not (arguments.site / "index.html").is_file():
        parser.error(f"{arguments.site} has no index.html")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    peer_python = str(arguments.peer_python.absolute())
    names = [OURS, *installed_peers(peer_python)]
    runs: dict[str, list[Run]] = defaultdict(list)
    with serving(arguments.site or GeneratedSite(arguments.pages)) as origin:
        # Taking turns spreads a busy spell of the machine over all of them.
        for name in names * arguments.runs:
            runs[name].append(run_once(name, origin + "/", arguments.concurrency, peer_python))
    print_medians(runs)


if __name__ == "__main__":
    main()
