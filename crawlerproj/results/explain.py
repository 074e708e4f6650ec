"""Why a URL is in or out, and the chain of links that led to it."""

import shlex
from collections.abc import Iterable, Iterator

from crawlerproj.controls import without_controls
from crawlerproj.options import Options
from crawlerproj.records import LINK_REASONS, TRAP_REASONS, Entry, Fate, Outcome, Reason
from crawlerproj.results.export.pages import links_of
from crawlerproj.results.links import Links
from crawlerproj.results.only import is_not_of_kind
from crawlerproj.results.traps import stopped_branches
from crawlerproj.rules.scope import Scope
from crawlerproj.store.view import RunView

_OUTCOMES = {
    Outcome.TRAVERSED: "traversed: fetched for links, but not matched by `target`",
    Outcome.QUEUED: "queued: the crawl stopped before its turn",
}
_OPTION_BEHIND = {
    Reason.HIDDEN: "hidden_links",
    Reason.TOO_LARGE: "max_bytes",
    Reason.TIMEOUT: "timeout",
    Reason.LIMIT: "limit",
}
# By the topic of the notes that `changes.py` keeps on pages which were collected before.
_LEFT = {"gone": "gone: an earlier run collected it", "view": "an earlier run collected it"}
_CHAIN_ENDS = 10  # Links shown at each end of a long chain.
_MOST_SOURCES = 20


def scope_for(options: Options, seeds: Iterable[str]) -> Scope:
    return Scope(
        seeds,
        domain=options.domain,
        delimiter=options.delimiter,
        target=options.target,
        include=options.include,
        exclude=options.exclude,
        depth=options.depth,
        linear=options.linear_regex,
    )


def in_words(fate: Fate) -> str:
    if is_not_of_kind(fate):
        return f"traversed: fetched for links, but {fate.detail}"
    if fate.reason is None:
        if fate.detail and fate.outcome in (Outcome.COLLECTED, Outcome.TRAVERSED):
            return f"{in_words(Fate(fate.outcome))} ({fate.detail})"
        to = f" to {fate.detail}" if fate.detail else ""
        return _OUTCOMES.get(fate.outcome, f"{fate.outcome}{to}")
    if fate.reason is Reason.BUDGET and fate.detail:  # No option's budget ran out.
        return f"{fate.outcome} as {fate.reason}: {fate.detail}"
    detail = f" ({fate.detail})" if fate.detail else ""
    return f"{fate.outcome} as {fate.reason}: {fate.reason.meaning}{detail}"


def explain(view: RunView, options: Options, url: str) -> str:
    links = links_of(view, options)
    entry = view.find(links.key_of(url))
    left = list(_left(view, links, url, with_cause=entry is None))
    if entry is None:
        return without_controls("\n".join([url, *(left or _never_seen(view, options, url))]))
    lines = [url, *left]
    if entry.url != url:
        lines.append(f"  is the same page as {entry.url}")
    status = f", status {entry.fate.status}" if entry.fate.status else ""
    lines += [f"  {in_words(entry.fate)}", *_rule(entry.fate, options), *_checked(links, entry)]
    if entry.fate.reason in TRAP_REASONS:
        lines += _stopped(view, entry)
    elif entry.fate.reason in (Reason.VIEW, Reason.CANONICAL):
        lines.append(f"  to fetch it anyway: crawlerproj crawl {shlex.quote(entry.url)} --depth 0")
        lines.append("  to collect every view: crawl again with --views keep")
    lines += [f"  depth {entry.depth}{status}", "Reached by:", *_chain(view, entry)]
    lines += _linked_from(links, entry)
    return without_controls("\n".join(lines))


def _left(view: RunView, links: Links, url: str, *, with_cause: bool) -> Iterator[str]:
    key = links.key_of(url)
    for topic, words in _LEFT.items():
        for earlier, why in view.notes(topic).items():
            if links.key_of(earlier) == key:
                yield f"  {words}" + f", and it is {why}" * with_cause


def _checked(links: Links, entry: Entry) -> Iterator[str]:
    if entry.fate.outcome is Outcome.SKIPPED:
        outcome, _, detail, status = links.status_of(entry)
        if outcome != Outcome.SKIPPED:
            facts = detail or (status and f"status {status}")
            yield f"  checked: {outcome}" + (f" ({facts})" if facts else "")


def _linked_from(links: Links, entry: Entry) -> Iterator[str]:
    key = links.key_of(entry.url)
    sources = links.sources([key], _MOST_SOURCES)[key]
    others = [url for url in sources.urls if url != entry.parent]
    if others:
        yield "Also linked from:"
        yield from (f"  {url}" for url in others)
    if sources.count > len(sources.urls):
        yield f"  … of {sources.count:,} pages in all, which the format `links` lists"


def _stopped(view: RunView, entry: Entry) -> Iterator[str]:
    for branch in stopped_branches(view, view.fates()[0]):
        if (branch["pattern"], branch["reason"]) == (entry.fate.detail, entry.fate.reason):
            yield f"  evidence: {branch['evidence']}"
            yield f"  refused in this branch: {branch['refused']:,}"
    yield f"  to fetch it anyway: crawlerproj crawl {shlex.quote(entry.url)} --depth 0"
    trap = entry.fate.reason is Reason.SUSPECTED_TRAP
    lift = "--no-traps and a --limit" if trap else "a larger --prefix-budget"
    yield f"  to fetch its branch too: crawl again with {lift}"


def _never_seen(view: RunView, options: Options, url: str) -> Iterator[str]:
    when = " in this run" * (view.run > 1)
    yield f"  never seen{when}: it is no seed, and no page that was fetched links to it"
    if options.sitemap:
        yield "  no sitemap that was read lists it"
    if refusal := scope_for(options, view.seed_urls()).refusal(url, depth=1):
        yield f"  a link to it would be {in_words(refusal)}"
        yield from _rule(refusal, options)


def _rule(fate: Fate, options: Options) -> Iterator[str]:
    if fate.outcome is Outcome.TRAVERSED:
        name = "only" if is_not_of_kind(fate) else "target"
    elif fate.reason:
        name = _OPTION_BEHIND.get(fate.reason, fate.reason if fate.reason in LINK_REASONS else "")
    else:
        return
    if name in Options.model_fields:
        value = getattr(options, name)
        shown = ", ".join(value) if isinstance(value, list) else value
        yield f"  rule: {name} = {'the hosts of the seeds' if shown is None else shown}"


def _chain(view: RunView, entry: Entry) -> list[str]:
    chain = {entry.id: entry}
    while (parent := view.parent_of(entry)) and parent.id not in chain:
        chain[parent.id] = entry = parent
    steps, how = [], "sitemap" if entry.depth else "seed"
    for step in reversed(chain.values()):
        steps.append(f"  {how:<9}{step.url}")
        how = "redirect" if step.fate.outcome is Outcome.REDIRECTED else "link"
    if (between := len(steps) - 2 * _CHAIN_ENDS) > 1:
        steps[_CHAIN_ENDS:-_CHAIN_ENDS] = [f"  … {between:,} more"]
    return steps
