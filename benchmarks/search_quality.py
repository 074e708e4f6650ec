"""Ask a crawl of the Python 3.11 manual 30 model-written questions.

Counts those with a right page among the first five passages. Exits with 1 if the bar is missed.
"""

import argparse
import sys
import tomllib
from pathlib import Path

from crawlerproj import open_crawl

BAR, FIRST = 24, 5


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="the crawl's folder")
    crawl = open_crawl(parser.parse_args().folder)
    questions = tomllib.loads(Path(__file__).with_name("search_questions.toml").read_text("utf-8"))
    places = []
    for question, pages in questions.items():
        urls = [passage.url.partition("#")[0] for passage in crawl.search(question, FIRST)]
        right = (place for place, url in enumerate(urls, 1) if url.endswith(tuple(pages)))
        places.append(next(right, None))
        print(f"{places[-1] or '-'} {question}")
    found = len(places) - places.count(None)
    print(f"\n{found} of {len(places)} among the first {FIRST}, {places.count(1)} first", end=" ")
    print(f"(bar {BAR}: {'met' if found >= BAR else 'MISSED'})")
    return 0 if found >= BAR else 1


if __name__ == "__main__":
    sys.exit(main())
