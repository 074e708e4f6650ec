"""Says what a job's owner should know of its results: what cut it short, and what found nothing."""

from collections.abc import Iterator

from crawlerproj.options import Options
from crawlerproj.records import LIMITING_REASONS, Reason, Verdict
from crawlerproj.results.followups import check_totals
from crawlerproj.results.growing import GROWING, growing_lines
from crawlerproj.results.selectors import unmatched_selectors
from crawlerproj.service.http.dashboard.filters import counted
from crawlerproj.service.records import Status
from crawlerproj.service.results.reader import Results
from crawlerproj.store.browsing import Group


def notices_of(results: Results, groups: list[Group]) -> Iterator[str]:
    """Yields the notices of a job that has ended, given the groups of URLs that it left out."""
    run = results.folder.runs.numbered(results.job.run)
    if run is None or not results.job.has_ended:
        return
    options, view = Options.model_validate(run.options), results.view
    for group in groups:
        if cause := _cut_by(group, results, options):
            yield f"{cause}, which left {counted(group.size, 'URL')} unfetched."
    if run.verdict is Verdict.LIMITED and not any(it.reason in LIMITING_REASONS for it in groups):
        yield "A limit left a page unfinished, or links unchecked."
    yield from growing_lines(view.notes(GROWING))
    if view.page_count():
        for miss in unmatched_selectors(view, options):
            yield f"No page matched the selector `{miss['selector']}` of `{miss['option']}`."
    if options.check_links and (broken := check_totals(view)["broken"]):
        yield f"Broken links to other sites: {broken:,}. `report.html` lists them."


def _cut_by(group: Group, results: Results, options: Options) -> str | None:
    """Names the limit behind a group of URLs by its field's label, if a limit is behind it."""
    match group.reason:
        case Reason.LIMIT:
            return f"The job reached “Most pages” ({options.limit:,})"
        case Reason.BUDGET if group.cause:
            if results.job.status == Status.STOPPED:
                return "The job was stopped"
            return group.cause.capitalize()
        case Reason.BUDGET:
            most = options.max_requests
            if most and (not options.max_time or results.view.requests() >= most):
                return f"The job reached “Most requests” ({most:,})"
            if options.max_time:
                return f"The job reached “Most seconds” ({options.max_time:g})"
        case Reason.PREFIX_BUDGET:
            return "The job reached “Most URLs in a section”"
        case Reason.SUSPECTED_TRAP:
            return "The job stopped following branches that seemed never to end"
        case Reason.DEPTH if options.depth:
            return f"The job reached “Depth” ({options.depth})"
    return None
