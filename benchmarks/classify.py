"""Crawl one site without and with classify=local, which should do 10 pages a second on two cores.

Needs the classify extra. Exits with 1 if a page is lost or fails, or the bar is missed.
"""

import argparse
import json
import random
import sys
import tempfile
import tomllib
from collections import defaultdict
from importlib.resources import files
from pathlib import Path
from statistics import median

from measure import Cost, collected_urls, crawlerproj_command, measure
from server import serving

PAGES_A_SECOND_BAR = 10
SECTIONS, SENTENCES = 12, 8  # About 1,200 words, well over the most that the model reads.


def write_articles(folder: Path, count: int) -> None:
    """English, which the tokenizer splits as it does real pages. No two are alike."""
    written = tomllib.loads(
        files("crawlerproj.models").joinpath("subjects.toml").read_text("utf-8")
    )
    subjects = [entry["examples"] for entry in written["subjects"].values() if "examples" in entry]
    links = "".join(f'<li><a href="{number}.html">{number}</a></li>' for number in range(count))
    (folder / "index.html").write_text(f"<title>Articles</title><ul>{links}</ul>", "utf-8")
    for number in range(count):
        chance = random.Random(number)
        # A page's own subject, with a few others so that it is no near duplicate.
        sentences = chance.choice(subjects) * 8 + [chance.choice(other) for other in subjects]
        sections = "".join(
            f"<h2>Part {part}</h2><p>{' '.join(chance.choices(sentences, k=SENTENCES))}</p>"
            for part in range(SECTIONS)
        )
        (folder / f"{number}.html").write_text(
            f'<!doctype html><meta charset="utf-8"><title>Article {number}</title>'
            f'<nav><a href="/">Home</a></nav><main><h1>Article {number}</h1>{sections}</main>',
            "utf-8",
        )


def crawl(url: str, concurrency: int, options: list[str]) -> tuple[Cost, int]:
    """With its number of pages. A new folder has no answers from earlier runs."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out")
        cost = measure([*crawlerproj_command(url, out, concurrency), *options], Path(folder))
        counts = json.loads((out / "report.json").read_bytes()).get("classification")
        if counts and counts["failed"]:
            raise SystemExit(f"The classifier failed: {counts['errors']}")
        return cost, len(set(collected_urls(out)))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--site", type=Path, metavar="DIR", help="a folder with an index.html")
    source.add_argument(
        "--pages", type=int, default=500, help="articles to generate (default: %(default)s)"
    )
    parser.add_argument("--taxonomy", type=Path, metavar="FILE", help="default: the IAB's")
    parser.add_argument("--runs", type=int, default=3, help="default: %(default)s")
    parser.add_argument("--concurrency", type=int, default=16, help="default: %(default)s")
    arguments = parser.parse_args()
    if arguments.site and not (arguments.site / "index.html").is_file():
        parser.error(f"{arguments.site} has no index.html")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    taxonomy = ["--taxonomy", str(arguments.taxonomy.resolve())] if arguments.taxonomy else []
    options = {"off": [], "local": ["--classify", "local", *taxonomy]}
    costs: dict[str, list[Cost]] = defaultdict(list)
    page_counts = set()
    with tempfile.TemporaryDirectory() as folder:
        if not arguments.site:
            write_articles(Path(folder), arguments.pages)
        with serving(arguments.site or Path(folder)) as origin:
            # Not timed: only a user's first run downloads the model and prepares the categories.
            crawl(origin + "/", arguments.concurrency, [*options["local"], "--depth", "0"])
            for name in [*options] * arguments.runs:
                cost, pages = crawl(origin + "/", arguments.concurrency, options[name])
                costs[name].append(cost)
                page_counts.add(pages)
    if len(page_counts) > 1:
        raise SystemExit(f"The crawls collected different numbers of pages: {sorted(page_counts)}")

    rates = {name: pages / median(cost.seconds for cost in own) for name, own in costs.items()}
    print(f"{'classify':<9} {'pages':>6} {'pages/s':>8} {'CPU ms a page':>14} {'peak MiB':>9}")
    for name, own in costs.items():
        print(
            f"{name:<9} {pages:>6,} {rates[name]:>8.1f}"
            f" {median(cost.cpu_seconds for cost in own) / pages * 1000:>14.1f}"
            f" {median(cost.peak_mib for cost in own):>9.0f}"
        )
    fast = rates["local"] >= PAGES_A_SECOND_BAR
    print(f"Bar of {PAGES_A_SECOND_BAR} pages a second: {'met' if fast else 'MISSED'}")
    return 0 if fast else 1


if __name__ == "__main__":
    sys.exit(main())
