"""`crawlerproj search`."""

import argparse
import json
import sys
import textwrap

from crawlerproj.api import open_crawl
from crawlerproj.cli.console import console
from crawlerproj.controls import without_controls
from crawlerproj.records import Verdict
from crawlerproj.results.search import Passage
from crawlerproj.results.search.excerpts import excerpt

_EXCERPT = 300  # Characters.


def search(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Prints the passages on standard output, and any caveat on standard error."""
    parser.add_argument("folder", nargs="?", metavar="DIR", help="The crawl's folder.")
    parser.add_argument("words", nargs="+", metavar="WORDS", help="Words, or a question.")
    parser.add_argument("--store", metavar="URL", help="The database, if the crawl had one.")
    parser.add_argument("--crawl-id", metavar="NAME", help="The crawl there, in place of DIR.")
    parser.add_argument(
        "-l", "--limit", type=int, default=10, metavar="N", help="Passages to show. Default: 10."
    )
    parser.add_argument("--json", action="store_true", help="Write whole passages as JSON lines.")
    typed = parser.parse_intermixed_args(arguments)
    if typed.crawl_id and typed.folder:
        typed.folder, typed.words = None, [typed.folder, *typed.words]
    if not typed.crawl_id and not typed.folder:
        parser.error("give the crawl's folder, and then the words to search for")
    crawl = open_crawl(typed.folder, store=typed.store, crawl_id=typed.crawl_id)
    words = " ".join(typed.words)
    with console(verbose=False, live=False):
        passages = crawl.search(words, typed.limit)
    for passage in passages:
        print(json.dumps(passage._asdict()) if typed.json else _as_text(passage, words))
    if not passages:
        print("No page has any of these words.", file=sys.stderr)
    if crawl.verdict == Verdict.INTERRUPTED:
        print("The crawl has not ended, so only its pages so far were searched.", file=sys.stderr)
    elif crawl.verdict != Verdict.COMPLETE:
        print(f"The crawl's verdict is {crawl.verdict}, so pages may be missing.", file=sys.stderr)
    return 0


def _as_text(passage: Passage, words: str) -> str:
    place = " > ".join(passage.headings) or passage.title
    text = textwrap.wrap("".join(excerpt(passage.text, words, _EXCERPT)), 96)
    lines = [passage.url, *(f"  {line}" for line in (place, *text) if line), ""]
    return without_controls("\n".join(lines))
