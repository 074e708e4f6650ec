"""Compares a site's crawl with the one before, and says how far that can be trusted."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import islice
from typing import Literal, NamedTuple

from crawlerproj.options import Options
from crawlerproj.records import TRAP_REASONS, Fate, Reason, Verdict
from crawlerproj.results.changes import COMPARED, GONE, VIEW, Change, changes, page_change
from crawlerproj.results.explain import in_words
from crawlerproj.rules.verdict import is_loss
from crawlerproj.service.errors import expired
from crawlerproj.service.jobs.manager import JobManager
from crawlerproj.service.records import Job, Status
from crawlerproj.service.results.reader import Results
from crawlerproj.service.store import PageWindow
from crawlerproj.store.runs import SHRUNK, RunInfo
from crawlerproj.urls import PageKeys

State = Literal["none", "first", "partial", "whole"]


class Comparison(NamedTuple):
    state: State
    notes: Sequence[str] = ()  # Why it is not whole. Backticks mark options, except under `none`.
    counts: Mapping[str, int] = {}
    since: float | None = None  # When the earlier crawl began.
    changes: Sequence[Change] = ()  # Those of one window.
    shrunk: bool = False  # Whether it found too few pages to be trusted.

    @property
    def total(self) -> int:
        return sum(count for kind, count in self.counts.items() if kind != "unchanged")


async def compare(jobs: JobManager, job: Job, window: PageWindow | None = None) -> Comparison:
    """Returns a job's comparison, with the changes in `window`. Raises `ApiError`."""
    if job.expired:
        raise expired()
    if job.status != Status.FINISHED:
        return Comparison("none", [_why_not_compared(job)])

    def read(results: Results) -> Comparison:
        return _comparison(results)._replace(changes=_listed(results, window) if window else ())

    return await jobs.read(job, read, Comparison("none", ["The job's results are missing."]))


def change_of(results: Results, url: str) -> Change:
    """Returns how one page differs from the crawl before, with its lines."""
    keys = PageKeys(Options.model_validate(_run_of(results).options).ignore_params)
    return page_change(results.view, results.view.find(keys(url)), url)


def _why_not_compared(job: Job) -> str:
    if not job.has_ended:
        return f"The crawl is {job.status}. It is compared when it has finished."
    if job.status == Status.STOPPED:
        return "The crawl was stopped before its end."
    return f"The crawl failed. {job.error}"


def _run_of(results: Results) -> RunInfo:
    run = results.folder.runs.numbered(results.job.run)
    assert run
    return run


def _listed(results: Results, window: PageWindow) -> list[Change]:
    shown = islice(changes(results.view), window.skip, window.skip + window.per_page)
    return [change_of(results, it.url) if it.kind == "changed" else it for it in shown]


def _comparison(results: Results) -> Comparison:
    view, run = results.view, _run_of(results)
    pages, basis = view.changes(), view.notes(COMPARED)
    counts = {"added": pages["new"], "changed": pages["changed"], GONE: len(view.notes(GONE))}
    counts |= {"stale": pages["stale"], "unchanged": pages["unchanged"]}
    if views := len(view.notes(VIEW)):
        counts[VIEW] = views
    notes = _gaps(results, run)
    if not notes and run.verdict is not Verdict.COMPLETE:
        notes.append(f"The crawl was {run.verdict}: its report says why.")
    if notes:
        notes.append("Pages that it didn't reach may have changed or gone.")
    if results.job.run == 1:
        return Comparison("first", notes, counts)
    if run.options["cache"] in ("reuse", "offline"):
        notes.append(f"With `cache` set to {run.options['cache']}, no stored page was fetched.")
    if basis.get("verdict", Verdict.COMPLETE) != Verdict.COMPLETE:
        notes.append(
            f"The crawl before was {basis['verdict']}, so an added page may have been there then."
        )
    if names := basis.get("options"):
        notes.append(
            f"The rules differ from the crawl before, in {', '.join(f'`{it}`' for it in names)}."
            " A difference may come from that, and a page that was not reached may not be listed."
        )
    since = datetime.fromisoformat(basis["started_at"]).timestamp() if basis else None
    state: State = "partial" if notes else "whole"
    return Comparison(state, notes, counts, since, shrunk=bool(view.notes(SHRUNK)))


def _gaps(results: Results, run: RunInfo) -> list[str]:
    """Returns a sentence or two for each cause of pages that this crawl did not read."""
    fates, causes = results.view.fates()[0], []
    lost = Counter({fate: count for fate, count in fates.items() if is_loss(fate)})
    cut: Counter[Reason | None] = Counter()
    for fate, count in (fates - lost).items():
        cut[fate.reason] += count
    for reason in (Reason.LIMIT, Reason.BUDGET):
        if cut[reason] and (limit := _limit_behind(reason, results, run)):
            causes.append(f"The crawl ended at {limit}, with {_urls(cut[reason])} left.")
    if trapped := sum(cut[reason] for reason in TRAP_REASONS):
        causes.append(f"Trap control or `prefix_budget` kept the crawl from {_urls(trapped)}.")
    # The API's default is 1, which nobody may have chosen. 0 asks for the start URLs alone.
    if cut[Reason.DEPTH] and (depth := run.options["depth"]):
        causes.append(
            f"Its depth of {depth} (Depth, or `depth`) kept the crawl"
            f" from {_urls(cut[Reason.DEPTH])}."
        )
    if lost:
        causes.append(f"The crawl could not read {_urls(lost.total())} ({_commonest(lost)}).")
    if shrunk := results.view.notes(SHRUNK):
        causes.append(
            f"The crawl found {shrunk['found']:,} pages where there were {shrunk['before']:,}, so"
            " none is called gone. If the site has really shrunk, crawl once with `allow_shrink`"
            " (Accept the smaller site, on the site's page)."
        )
    if run.verdict is Verdict.COMPLETE and not results.view.notes(COMPARED).get("saw_all", True):
        causes.append("A sitemap could not be read in full.")
    return causes


def _limit_behind(reason: Reason, results: Results, run: RunInfo) -> str | None:
    if reason is Reason.LIMIT:
        return f"its limit of {run.options['limit']:,} pages (Most pages, or `limit`)"
    requests, seconds = run.options["max_requests"], run.options["max_time"]
    if requests and (not seconds or results.view.requests() >= requests):
        return f"its limit of {requests:,} requests (`max_requests`)"
    return f"its limit of {seconds:g} seconds (`max_time`)" if seconds else None


def _commonest(fates: Counter[Fate]) -> str:
    [(fate, _)] = fates.most_common(1)
    cause = f"status {fate.status}" if fate.reason is Reason.HTTP_ERROR else in_words(fate)
    return cause if len(fates) == 1 else f"most often {cause}"


def _urls(count: int) -> str:
    return "1 URL" if count == 1 else f"{count:,} URLs"
