"""Tells a model how a crawl ended: its verdict, what it left out, and its pages."""

from collections import Counter

from crawlerproj.mcp_server.advice import without_flags
from crawlerproj.mcp_server.answers import clipped, part_of
from crawlerproj.mcp_server.library import StoredCrawl
from crawlerproj.records import Entry, Fate, Outcome, Verdict
from crawlerproj.results.explain import in_words
from crawlerproj.results.report.console import plural
from crawlerproj.store.folder import Folder

_MEANINGS = {
    Verdict.COMPLETE: "Every page within its rules was collected.",
    Verdict.LIMITED: "It stopped at its limit. For more pages, call again with a larger `limit`.",
    Verdict.INCOMPLETE: "Pages may be missing. To try them again, call with refresh=true.",
    Verdict.FAILED: "No page was collected. The same call tries again.",
    Verdict.INTERRUPTED: "It was stopped. Call `crawl` with the same arguments to go on with it.",
}


def summary_of(crawl: StoredCrawl, offset: int) -> str:
    """Returns the part of a crawl's summary that starts at `offset`. It blocks."""
    verdict = crawl.run.verdict or Verdict.INTERRUPTED
    lines = [
        f"{verdict.capitalize()}: {plural(crawl.pages, 'page')} from {clipped(crawl.seed)},"
        f" in a crawl begun {crawl.run.started_at}.",
        _MEANINGS[verdict],
    ]
    with Folder(crawl.path) as folder:
        view = folder.view(crawl.run.id)
        lines += map(without_flags, _left_out(*view.fates()))
        if crawl.pages:
            lines.append("`search` finds passages, and `read` gives any of these pages:")
            lines += (url for _, url in view.page_urls())
    return part_of("\n".join(lines), offset, "crawl")


def _left_out(fates: Counter[Fate], firsts: dict[Fate, Entry]) -> list[str]:
    counts: Counter[tuple[object, object]] = Counter()
    examples: dict[tuple[object, object], Entry] = {}
    for fate, count in fates.most_common():
        if fate.reason and fate.outcome is not Outcome.COLLECTED:
            counts[fate.outcome, fate.reason] += count
            examples.setdefault((fate.outcome, fate.reason), firsts[fate])
    lines = [
        f"- {count:,} like {clipped(examples[kind].url)}, {clipped(in_words(examples[kind].fate))}"
        for kind, count in counts.most_common()
    ]
    return ["Left out (`explain` says more of any URL):", *lines] if lines else []
