"""A sampled crawl as plain data: its URL patterns, what rules do to each, and rules to try."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from crawlerproj.errors import CrawlError
from crawlerproj.options import Options
from crawlerproj.records import LINK_REASONS, Entry, Outcome, Reason
from crawlerproj.results.explain import in_words, scope_for
from crawlerproj.results.report.console import plural
from crawlerproj.rules.patterns import Pattern, Sighting, group
from crawlerproj.rules.product_proposal import is_a_shop, product_target
from crawlerproj.rules.proposal import (
    delimiter_for,
    detail_patterns,
    patterns_like,
    possible_items,
)
from crawlerproj.rules.sample import Sample, prose_length
from crawlerproj.rules.sampled_views import likely_views
from crawlerproj.rules.sampling import USUAL_REQUESTS
from crawlerproj.rules.target_regex import target_for
from crawlerproj.store.view import RunView
from crawlerproj.urls import PageKeys, host_of

COLLECT, TRAVERSE, CUT_OFF = "collect", "traverse", "cut off"
PASSED_OVER = "enough of its kind were sampled"
BUDGETS = {"max_requests": USUAL_REQUESTS, "max_time": 15}
_KINDS = ("product", "article")
_ALONE = {"store": None, "crawl_id": None}
_EXAMPLES = 3
_MOST_NOTED = 3  # Patterns that the notes name as left out.
_MOST_SEEDS = 20  # Whose folders are taken into account.
_READ = (Outcome.COLLECTED, Outcome.TRAVERSED, Outcome.DUPLICATE)


@dataclass(frozen=True)
class Row:
    """One URL pattern of the preview.

    `given` and `proposed` count its URLs by what those rules would do to them.
    """

    host: str
    pattern: str
    seen: int
    read: int
    products: int  # Of the pages that were read.
    examples: list[str]
    given: dict[str, int]
    proposed: dict[str, int]


@dataclass(frozen=True)
class Preview:
    requests: int
    ran_out: bool  # The budget ended before every kind of URL was sampled.
    rows: list[Row]
    other_sites: dict[str, int]
    delimiter: str | None
    target: str | None
    only: str | None
    notes: list[str]
    views: int  # URLs that are left out of `rows`, as views or copies of other pages.


def for_the_sample(given: Collection[str], options: Options) -> dict[str, object]:
    """The options to change so that a crawl takes a sample. `given` names those that were typed."""
    # A budget in a config file is the whole crawl's, so it can only shorten the sample.
    changes: dict[str, object] = {
        name: min(usual, getattr(options, name) or usual)
        for name, usual in BUDGETS.items()
        if name not in given
    }
    # What lies behind a mistaken `delimiter` must be seen, but a login is not taken past it.
    if not (options.headers or options.has_session):
        changes["delimiter"] = None
    changes["data"] = sorted({"product", *options.data_kinds})
    changes |= {"download": [], "check_links": False}
    return changes | {"target": None, "only": None, "limit": None, "formats": ["urls"], **_ALONE}


def preview_of(view: RunView, options: Options, like: Sequence[str] = ()) -> Preview:
    """Builds the preview from a sampled run.

    `like` are URLs of wanted pages. Raises `CrawlError` if no page could be read.
    """
    entries = list(view.entries())
    if not any(entry.fate.outcome in _READ for entry in entries):
        raise CrawlError(_why_nothing(entries))
    on_site = [entry for entry in entries if entry.fate.reason is not Reason.DOMAIN]
    keys = PageKeys(options.ignore_params)
    like = [entry.url if (entry := view.find(keys(url))) else url for url in like]
    views = _views(on_site, options).difference(like)
    sample = _sample(view, on_site, options, like, views)
    kinds = _kinds(view, on_site)
    products = {url for url, found in kinds.items() if "product" in found}
    target, only, notes = _choice(sample, options, like, products)
    collects = scope_for(options.model_copy(update={"target": target}), sample.seeds).collects
    wanted = [url for url in sample.parents if target and url not in views and collects(url)]
    delimiter = delimiter_for(wanted, sample) if wanted else None
    if target and not wanted:
        notes.append("`target` matches no URL of the sample.")
    if unseen := [url for url in like if url not in sample.parents]:
        delimiter = None
        notes.append(f"The sample found no link to {unseen[0]}, so no `delimiter` is proposed.")

    given = _effects(on_site, options, sample, kinds)
    rules = options.model_copy(update={"delimiter": delimiter, "target": target, "only": only})
    proposed = _effects(on_site, rules, sample, kinds)
    if cut_off := [url for url in wanted if given.get(url) == CUT_OFF]:
        barred = [step for step in sample.chain(cut_off[0]) if "skip" in given.get(step, "")]
        notes += (f"The given rules skip {url}, which led to {cut_off[0]}." for url in barred[-1:])
    if wanted:
        notes += _left_out(sample, set(wanted))
    shown = [entry for entry in on_site if entry.url not in views]
    return Preview(
        requests=view.requests(),
        ran_out=any(e.fate.reason is Reason.BUDGET and not e.fate.detail for e in entries),
        rows=_rows(shown, options, sample, products, given, proposed),
        other_sites=_commonest([host_of(e.url) for e in entries if e.fate.reason is Reason.DOMAIN]),
        delimiter=delimiter,
        target=target,
        only=only,
        notes=notes,
        views=len(views),
    )


def _why_nothing(entries: Sequence[Entry]) -> str:
    stopped = next((entry for entry in entries if entry.fate.reason), None)
    if stopped is None:
        return "Nothing to preview: no page could be read."
    if stopped.fate.reason is Reason.BUDGET:
        return f"Nothing to preview: the sample ended before {stopped.url} answered."
    return f"Nothing to preview: {stopped.url} {in_words(stopped.fate)}."


def _views(entries: Sequence[Entry], options: Options) -> set[str]:
    """The URLs that the crawl found to be views, and the unread ones of the same patterns."""
    if options.views == "keep":
        return set()
    keys = PageKeys(options.ignore_params)
    seeds = [entry.url for entry in entries if entry.depth == 0]
    views = {entry.url for entry in entries if _is_view(entry)}
    pages = {entry.url for entry in entries if entry.fate.outcome in _READ} - views
    groups = group((_sighting(entry, keys) for entry in entries), seeds[:_MOST_SEEDS])
    return views | likely_views(groups, views, pages)


def _is_view(entry: Entry) -> bool:
    # A copy under another path stays: it may be the only address at which an item is linked.
    is_copy = entry.fate.outcome is Outcome.DUPLICATE and "?" in entry.url and entry.depth > 0
    return is_copy or entry.fate.reason is Reason.VIEW


def _sample(
    view: RunView, entries: Sequence[Entry], options: Options, like: Sequence[str], views: set[str]
) -> Sample:
    keys = PageKeys(options.ignore_params)
    seeds = [entry.url for entry in entries if entry.depth == 0]
    usable = [entry for entry in entries if entry.url in views or not _obstacle(entry)]
    usable = [entry for entry in usable if entry.fate.reason not in LINK_REASONS]
    url_of = {keys(entry.url): entry.url for entry in usable}
    links, prose = {}, {}
    for page in view.originals():
        links[page["url"]] = {url_of.get(keys(link["url"]), "") for link in page["links"]}
        prose[page["url"]] = prose_length(page["markdown"])
    parents = {entry.url: entry.parent for entry in usable}
    sightings = [_sighting(entry, keys) for entry in usable if entry.url not in views]
    sightings += (Sighting(url) for url in like if url not in parents)
    return Sample(seeds, group(sightings, seeds[:_MOST_SEEDS]), links, parents, prose, views)


def _sighting(entry: Entry, keys: PageKeys) -> Sighting:
    def names(url: str) -> set[str]:
        return {name.removesuffix("=") for name in Pattern.literal(url).names}

    page, _, query = entry.url.partition("?")
    pairs = (pair for pair in query.split("&") if pair and not names(keys(f"{page}?{pair}")))
    ignored = frozenset(pair.partition("=")[0] for pair in pairs)
    return Sighting(entry.url, entry.parent, entry.fate.reason is not Reason.BUDGET, ignored)


def _kinds(view: RunView, entries: Sequence[Entry]) -> dict[str, set[str]]:
    """Those of the values of `only` that each read page answers to. A copy has its original's."""
    kinds = {page["url"]: set(filter(page.get, _KINDS)) for page in view.originals()}
    for entry in entries:
        if entry.fate.outcome is Outcome.DUPLICATE and entry.fate.detail in kinds:
            kinds[entry.url] = kinds[entry.fate.detail]
    return kinds


def _choice(
    sample: Sample, options: Options, like: Sequence[str], products: set[str]
) -> tuple[str | None, str | None, list[str]]:
    """The `target` and the `only` to propose, and notes on them."""
    if options.only and not like:
        return options.target, options.only, []
    target, notes = _target(sample, options, like)
    is_open = not options.only and (products.issuperset(like) if like else not options.target)
    if not (is_open and is_a_shop(products, sample, target)):
        return target, options.only, notes
    if regex := product_target(products, sample):
        return target or regex, None, []
    return None, "product", ["No regex tells the products from other pages, so `only` picks them."]


def _target(sample: Sample, options: Options, like: Sequence[str]) -> tuple[str | None, list[str]]:
    if like:
        return target_for(patterns_like(like, sample), sample), []
    if options.target:
        return options.target, []
    if details := detail_patterns(sample):
        return target_for(details, sample), []
    return None, ["No one kind of page stands out, so the proposal collects them all."]


def _left_out(sample: Sample, wanted: Collection[str]) -> list[str]:
    """Notes that name the possible items which `target` does not take."""
    missed = [
        (pattern, urls)
        for pattern, possible in possible_items(sample).items()
        if (urls := [url for url in possible if url not in wanted])
    ]
    missed.sort(key=lambda item: -len(item[1]))
    notes = [
        f"`target` leaves out {plural(len(urls), 'URL')} of `{pattern}`, such as {urls[0]}"
        if len(urls) > 1
        else f"`target` leaves out {urls[0]}"
        for pattern, urls in missed[:_MOST_NOTED]
    ]
    if rest := sum(len(urls) for _, urls in missed[_MOST_NOTED:]):
        notes.append(f"It also leaves out {plural(rest, 'other URL')} that may be wanted.")
    return notes


def _obstacle(entry: Entry) -> str | None:
    """What the sample met that no scope rule would change."""
    outcome, reason = entry.fate.outcome, entry.fate.reason
    if reason is None or reason is Reason.BUDGET or reason in LINK_REASONS or outcome in _READ:
        return None
    return f"{'fail' if outcome is Outcome.FAILED else 'skip'}: {reason}"


def _effects(
    entries: Sequence[Entry], rules: Options, sample: Sample, kinds: dict[str, set[str]]
) -> dict[str, str]:
    """What rules would do to each URL, if the site had only the links that the sample saw."""
    scope = scope_for(rules, sample.seeds)
    skip_reasons = {entry.url: scope.refusal(entry.url, entry.depth) for entry in entries}
    reached = _reached(entries, sample, {url for url in skip_reasons if not skip_reasons[url]})
    effects = {}
    for entry in entries:
        if skip := skip_reasons[entry.url]:
            effect = f"skip: {skip.reason}"
        elif entry.url not in reached:
            effect = CUT_OFF
        elif entry.fate.outcome is Outcome.REDIRECTED:
            effect = "redirect"
        elif scope.collects(entry.url):
            effect = _obstacle(entry) or _effect_of_only(rules.only, kinds.get(entry.url))
        else:
            effect = _obstacle(entry) or TRAVERSE
        effects[entry.url] = effect
    return effects


def _effect_of_only(only: str | None, kinds: set[str] | None) -> str:
    if only and kinds is None:
        return f"{COLLECT} if {only}"
    return COLLECT if only is None or only in (kinds or ()) else TRAVERSE


def _reached(entries: Sequence[Entry], sample: Sample, allowed: set[str]) -> set[str]:
    onward = {url: set(links) for url, links in sample.links.items()}
    for entry in entries:
        onward.setdefault(entry.parent or "", set()).add(entry.url)
        if entry.fate.outcome is Outcome.REDIRECTED:
            onward.setdefault(entry.url, set()).add(entry.fate.detail)
    reached, waiting = set(sample.seeds), list(sample.seeds)
    while waiting:
        new = (onward.get(waiting.pop(), set()) & allowed) - reached
        reached |= new
        waiting += new
    return reached


def _rows(
    entries: Sequence[Entry],
    options: Options,
    sample: Sample,
    products: set[str],
    given: dict[str, str],
    proposed: dict[str, str],
) -> list[Row]:
    keys = PageKeys(options.ignore_params)
    read = {entry.url for entry in entries if entry.fate.outcome in _READ}
    groups = group((_sighting(entry, keys) for entry in entries), sample.seeds[:_MOST_SEEDS])
    rows = []
    for pattern, members in groups.items():
        urls = [seen.url for seen in members]
        rows.append(
            Row(
                host=pattern.host,
                pattern=str(pattern),
                seen=len(urls),
                read=len(read.intersection(urls)),
                products=len(products.intersection(urls)),
                examples=urls[:_EXAMPLES],
                given=_commonest([given[url] for url in urls]),
                proposed=_commonest([proposed[url] for url in urls]),
            )
        )
    return rows


def _commonest(values: Sequence[str]) -> dict[str, int]:
    return dict(Counter(values).most_common())
