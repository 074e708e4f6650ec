"""What the summary says of the pages that were fetched, but not wanted."""

from collections.abc import Iterable, Iterator

from crawlerproj.options import Options
from crawlerproj.records import Fate, Outcome, Reason

_BY_ONLY = "`only` found no "
_MORE_TO_TRY = {
    "product": "`--extract` takes fields by selector where no product is recognised.",
    "article": "Without `only`, `--target` picks pages by URL.",
}


def not_of_kind(fate: Fate, kind: str) -> Fate:
    """The fate of a traversed page, with the detail that `only` has passed it over."""
    return fate._replace(detail="; ".join(filter(None, [_BY_ONLY + kind, fate.detail])))


def is_not_of_kind(fate: Fate) -> bool:
    return fate.outcome is Outcome.TRAVERSED and fate.detail.startswith(_BY_ONLY)


def traversed_words(options: Options) -> str:
    """Why a crawl with these options has traversed pages."""
    reasons = ["not matched by `target`"] if options.target or not options.only else []
    reasons += [_BY_ONLY + options.only] if options.only else []
    return f"traversed: fetched for links, but {' or '.join(reasons)}"


def nothing_wanted(options: Options, pages: str, fates: Iterable[Fate]) -> Iterator[str]:
    """Says that none of the `pages` fetched was wanted, and what to try."""
    if not (kind := options.only):
        yield f"`target` ({options.target}) matched none of {pages} fetched."
        return
    within = f" that `target` ({options.target}) matches" if options.target else ""
    yield f"{_BY_ONLY}{kind}{within} in {pages} fetched."
    if any(fate.reason in (Reason.LIMIT, Reason.BUDGET) for fate in fates):
        yield f"The crawl ended early: allow it more, or start nearer to the {kind}s."
    if not options.sitemap:
        yield f"If no link leads to the {kind}s, try `--sitemap`."
    if options.render != "always":
        yield "If scripts fill the pages in, try `--render always`."
    yield f"To see how one page is read, crawl its URL with `--depth 0 --data {kind},schema`."
    yield _MORE_TO_TRY[kind]
