"""The closing summary: what was collected, what was left out and why, and where the files are."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from crawlerproj import document_types
from crawlerproj.browser.finding import NOT_FOUND, install_command
from crawlerproj.controls import without_controls
from crawlerproj.formats.workbook import XLSX
from crawlerproj.options import Options
from crawlerproj.records import Fate, Outcome, Reason, Verdict
from crawlerproj.results.explain import in_words
from crawlerproj.results.followups import followup_lines
from crawlerproj.results.growing import growing_lines
from crawlerproj.results.only import nothing_wanted, traversed_words
from crawlerproj.results.report.model_lines import model_lines
from crawlerproj.results.run_summary import RunSummary
from crawlerproj.results.sitemaps import State, sitemap_advice, sitemap_lines
from crawlerproj.results.views import views_by_kind
from crawlerproj.rules.outages import may_be_outage
from crawlerproj.rules.robots import was_unavailable
from crawlerproj.rules.verdict import is_dead_link, is_loss

_CHANGES = {kind: kind for kind in ("new", "changed", "unchanged", "stale", "gone")} | {
    "view": "now left out as views"
}
_LISTED = 5
_BRANCHES_LISTED = 30
_BYTES_A_TOKEN = 4
_RULES_AS_GIVEN = (Reason.DOMAIN, Reason.DELIMITER, Reason.INCLUDE, Reason.EXCLUDE, Reason.DEPTH)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def summarize(summary: RunSummary, options: Options, folder: Path, seconds: float) -> str:
    outcomes = summary.outcomes
    collected = plural(outcomes[Outcome.COLLECTED], "page")
    lines = [f"{summary.verdict.capitalize()}: {collected} collected in {seconds:.1f} s."]
    if summary.error:
        lines += [summary.error, "Nothing stored is lost: the same command goes on from here."]
    elif summary.verdict is Verdict.INTERRUPTED:
        queued = plural(outcomes[Outcome.QUEUED], "URL")
        left = f"{queued} still queued" if outcomes[Outcome.QUEUED] else "It has not ended"
        lines.append(f"{left}: the same command goes on from here.")
    elif summary.verdict is Verdict.FAILED:
        lines += _why_nothing(summary, options, outcomes)
    elif summary.verdict is Verdict.INCOMPLETE:
        lines += _why_incomplete(summary)
    if summary.changes:
        changes = summary.changes
        counts = (f"{changes[kind]:,} {words}" for kind, words in _CHANGES.items() if changes[kind])
        lines.append(f"Since the run before: {', '.join(counts)}.")
    for outcome in (Outcome.TRAVERSED, Outcome.REDIRECTED):
        if outcomes[outcome]:
            words = traversed_words(options) if outcome is Outcome.TRAVERSED else outcome
            lines.append(f"{outcomes[outcome]:>9,}  {words}")
    lines += sitemap_lines(summary.sitemaps)
    if not options.sitemap:
        lines += sitemap_advice(summary.examples.values())
    lines += growing_lines(summary.growing)
    lines += _left_out(summary)
    lines += _documents_advice(summary, options)
    lines += _views(summary)
    lines += followup_lines(summary.downloads, summary.link_checks)
    lines += model_lines(summary)
    lines += _browser_advice(summary, options)
    lines += _stopped_branches(summary)
    lines += (
        f"No page matched the selector {miss['selector']} of `{miss['option']}`."
        for miss in summary.unmatched
    )
    lines += _files(summary, folder)
    return without_controls("\n".join(lines))


def _why_incomplete(summary: RunSummary) -> Iterator[str]:
    losses = Counter({fate: count for fate, count in summary.fates.items() if is_loss(fate)})
    lost = losses.total() + sum(it["state"] == State.FAILED for it in summary.sitemaps)
    if lost:
        yield f"{plural(lost, 'URL')} could not be read, so pages may be missing."
    if any(map(may_be_outage, losses)) or any(fate.status is None for fate in losses):
        yield "To fetch only what is missing, run the same command with `--cache reuse`."
    if summary.shrunk:
        yield summary.shrink_notice


def _files(summary: RunSummary, folder: Path) -> Iterator[str]:
    if summary.files:
        yield f"Files in {folder}:"
        width = max(12, *map(len, summary.files))
        yield from (f"  {name:<{width}} {_size(folder / name)}".rstrip() for name in summary.files)
    if summary.long_cells:
        command = shlex.join(["crawlerproj", "export", str(folder), "--formats", XLSX.name])
        remedy = "Open" if XLSX.path in summary.files else f"`{command}` writes"
        yield f"pages.csv has a cell too long for Excel. {remedy} {XLSX.path}, which cuts it."
    if summary.by_another:
        yield "The last worker to finish writes the files."
    if summary.earlier_files:
        yield f"From an earlier run, and left as they were: {', '.join(summary.earlier_files)}"


def _why_nothing(
    summary: RunSummary, options: Options, outcomes: Counter[Outcome]
) -> Iterator[str]:
    if traversed := outcomes[Outcome.TRAVERSED]:
        yield from nothing_wanted(options, plural(traversed, "page"), summary.fates)
    refusing = {fate.reason for fate in summary.fates}
    for reason in _RULES_AS_GIVEN:
        if reason in refusing and (rule := getattr(options, reason)) not in (None, []):
            yield f"`{reason}` ({rule}) kept links out."
    stopped = [entry for fate, entry in summary.examples.items() if fate.reason and not entry.depth]
    for entry in stopped[:_LISTED]:
        yield f"{entry.url} {in_words(entry.fate)}."


def _left_out(summary: RunSummary) -> Iterator[str]:
    groups: defaultdict[str, Counter[Fate]] = defaultdict(Counter)
    for fate, count in summary.fates.most_common():
        if fate.reason and fate.reason is not Reason.VIEW:
            groups[_label(fate, fate.reason)][fate] = count
    if groups:
        yield "Left out:"
    for label, fates in sorted(groups.items(), key=lambda group: -group[1].total()):
        example = summary.examples[next(iter(fates))]
        yield f"{fates.total():>9,}  {label}, such as {example.url}"


def _documents_advice(summary: RunSummary, options: Options) -> Iterator[str]:
    unread = [(it.detail, n) for it, n in summary.fates.items() if it.reason is Reason.NOT_HTML]
    known = sum(count for name, count in unread if document_types.names_document(name))
    possible = sum(count for name, count in unread if name and document_types.is_vague(name))
    if options.documents or not (known or possible):
        return
    counts = [plural(known, "document")] if known else []
    if possible:
        counts.append(f"{plural(possible, 'file')} that may be text or documents")
    advice = f"Left unread: {' and '.join(counts)}. `--documents` collects documents"
    if not document_types.is_installed():
        advice += f", after {document_types.INSTALL_COMMAND}"
    yield f"{advice}."


def _views(summary: RunSummary) -> Iterator[str]:
    if kinds := views_by_kind(summary.fates):
        yield "Views, which show nothing of their own (`--views keep` collects them):"
    examples = {
        fate.detail: entry.url
        for fate, entry in sorted(summary.examples.items(), key=lambda pair: -pair[1].id)
        if fate.reason is Reason.VIEW
    }
    yield from (f"{count:>9,}  {kind}, such as {examples[kind]}" for kind, count in kinds.items())


def _label(fate: Fate, reason: Reason) -> str:
    if is_dead_link(fate) and reason is Reason.HTTP_ERROR:
        return f"{reason}: dead link ({fate.status})"
    if was_unavailable(fate) or (reason is Reason.BUDGET and fate.detail):
        return f"{reason}: {fate.detail}"
    status = f" ({fate.status})" if reason is Reason.HTTP_ERROR and fate.status else ""
    return f"{reason}: {reason.meaning}{status}"


def _browser_advice(summary: RunSummary, options: Options) -> Iterator[str]:
    unread = (
        entry for fate, entry in summary.examples.items() if fate.reason is Reason.NEEDS_BROWSER
    )
    if (example := next(unread, None)) is None:
        return
    if options.render == "never":
        yield "Some pages need a browser. Crawl again with `render` set to auto."
    elif example.fate.detail == NOT_FOUND:
        yield f"Some pages need Chromium. Install it, and crawl again: {install_command()}"
    else:
        yield f"Some pages need a browser. {example.fate.detail}"


def _stopped_branches(summary: RunSummary) -> Iterator[str]:
    if summary.branches:
        yield "Stopped branches (`crawlerproj explain` says how to fetch a URL anyway):"
    for branch in summary.branches[:_BRANCHES_LISTED]:
        yield f"{branch['refused']:>9,}  {branch['pattern']} ({branch['reason']})"
        yield f"{'':>9}  {branch['evidence']}"
    if rest := summary.branches[_BRANCHES_LISTED:]:
        refused = sum(branch["refused"] for branch in rest)
        yield f"{refused:>9,}  in {len(rest):,} smaller branches, which report.json lists"


def _size(path: Path) -> str:
    if not path.is_file():
        return ""
    size = path.stat().st_size
    shown = f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.1f} kB"
    if path.suffix != ".md":
        return shown
    return f"{shown}, about {float(f'{size / _BYTES_A_TOKEN:.2g}'):,.0f} tokens"
