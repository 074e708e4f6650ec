"""Crawl a folder of large pages without worker processes and with them, turn about.

Exits with 1 if the records differ, or if the pool misses its bar.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from statistics import median

from measure import crawlerproj_command, measure
from server import serving

BAR = 1.3
WAYS = {"workers=0": ["--workers", "0"], "default": []}


def crawl(url: str, options: list[str]) -> tuple[float, list[dict[str, object]]]:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        cost = measure([*crawlerproj_command(url, out, 16), *options], out)
        with (out / "pages.jsonl").open("rb") as lines:
            return cost.seconds, [json.loads(line) | {"fetched_at": None} for line in lines]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path, help="a folder with an index.html")
    parser.add_argument("--runs", type=int, default=3, help="default: %(default)s")
    arguments = parser.parse_args()

    seconds: dict[str, list[float]] = {way: [] for way in WAYS}
    with serving(arguments.site) as origin:
        for _ in range(arguments.runs):
            runs = {way: crawl(origin + "/", options) for way, options in WAYS.items()}
            if runs["workers=0"][1] != runs["default"][1]:
                raise SystemExit("The records differ.")
            for way, (taken, _) in runs.items():
                seconds[way].append(taken)
    alone, pooled = (median(seconds[way]) for way in WAYS)
    print(
        f"The same {len(runs['default'][1]):,} records: {alone:.2f} s alone, {pooled:.2f} s pooled."
    )
    print(f"The pool is {alone / pooled:.2f} times as fast (bar {BAR}).")
    return 0 if alone / pooled >= BAR else 1


if __name__ == "__main__":
    sys.exit(main())
