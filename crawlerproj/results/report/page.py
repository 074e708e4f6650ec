"""report.html, and the same view for a notebook."""

from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from itertools import islice

from crawlerproj.options import Options
from crawlerproj.records import Entry, Fate, Outcome, Reason, Verdict
from crawlerproj.results.explain import in_words
from crawlerproj.results.export.files import write_file
from crawlerproj.results.followups import followup_lines
from crawlerproj.results.growing import growing_lines
from crawlerproj.results.report.chart import chart
from crawlerproj.results.report.console import plural
from crawlerproj.results.report.links import link_tables
from crawlerproj.results.report.markup import escaped, heading, link, prose, table
from crawlerproj.results.report.model_lines import model_lines
from crawlerproj.results.report.sections import Section, sections_of
from crawlerproj.results.report.timeline import timeline
from crawlerproj.results.run_summary import RunSummary
from crawlerproj.rules.verdict import is_dead_link
from crawlerproj.store.folder import Folder
from crawlerproj.store.runs import RunInfo
from crawlerproj.store.view import RunView

REPORT_PAGE = "report.html"

_MOST_BRANCHES = 30
_MEANINGS = {
    Verdict.COMPLETE: "The queue ran empty, and nothing but dead links failed.",
    Verdict.LIMITED: "A limit, a budget or trap control left URLs unfetched, or a page unfinished.",
    Verdict.INCOMPLETE: "Some URLs could not be read, so pages or files may be missing.",
    Verdict.FAILED: "No page was collected.",
    Verdict.INTERRUPTED: "The crawl has not ended. Run it again to go on from here.",
}
_DOCUMENT = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
</head>
<body style="max-width: 860px; margin: 32px auto; padding: 0 16px">
{fragment}
</body>
</html>
"""


def write_report_page(folder: Folder, run: RunInfo, summary: RunSummary) -> None:
    view = folder.view(run.id)
    title = f"Crawl of {escaped(_subject(view, run))}"
    document = _DOCUMENT.format(title=title, fragment=report_fragment(view, run, summary))
    write_file(folder, REPORT_PAGE, [document.encode(errors="replace")])


def report_fragment(view: RunView, run: RunInfo, summary: RunSummary) -> str:
    style = files(__package__).joinpath("page.css").read_text("utf-8")
    parts = [_head(view, run, summary)]
    if pages := summary.outcomes[Outcome.COLLECTED]:
        parts += [heading("Pages over time"), chart(timeline(view, run.seconds, pages))]
    parts += table("Outcomes", _outcomes(summary))
    parts += table("Stopped branches", _branches(summary))
    parts += table("Categories", _categories(summary))
    site = sections_of(url for _, url in view.page_urls())
    parts += table("Largest sections", _sections(site, site.pages))
    parts += link_tables(view, Options.model_validate(run.options))
    body = "\n".join(parts)
    # The other two classes keep a notebook from reading `$…$` in a URL as mathematics.
    classes = "cp-report tex2jax_ignore mathjax_ignore"
    return f'<div class="{classes}">\n<style>\n{style}</style>\n{body}\n</div>'


def _subject(view: RunView, run: RunInfo) -> str:
    seeds = run.options.get("urls") or list(islice(view.seed_urls(redirected_to=False), 2))
    return "".join(seeds[:1]) + " and more" * (len(seeds) > 1)


def _head(view: RunView, run: RunInfo, summary: RunSummary) -> str:
    verdict, pages = summary.verdict, plural(summary.outcomes[Outcome.COLLECTED], "page")
    lines = [summary.error or _MEANINGS[verdict]]
    lines += filter(None, [summary.shrink_notice])
    if summary.changes:
        counts = (f"{count:,} {kind}" for kind, count in summary.changes.most_common())
        lines.append(f"Since the run before: {', '.join(counts)}.")
    lines += (
        f"No page matched the selector {miss['selector']} of `{miss['option']}`."
        for miss in summary.unmatched
    )
    lines += growing_lines(summary.growing)
    lines += followup_lines(summary.downloads, summary.link_checks)
    lines += model_lines(summary)
    facts = (
        _subject(view, run),
        f"{plural(summary.requests, 'request')} in {run.seconds:,.1f} s",
        run.started_at.replace("T", " ").replace("+00:00", " UTC"),
    )
    return (
        f'<div class="cp-head cp-{verdict}">'
        f'<div class="cp-verdict" role="heading" aria-level="1">'
        f"{verdict.capitalize()}: {pages}</div>"
        + "".join(f"<div>{prose(line)}</div>" for line in lines)
        + f'<div class="cp-note">{" · ".join(map(escaped, facts))}</div></div>'
    )


def _outcomes(summary: RunSummary) -> Iterator[str]:
    counts: Counter[Fate] = Counter()
    examples: dict[Fate, Entry] = {}
    for fate, count in summary.fates.most_common():
        # Dead links don't make a crawl incomplete, so they must not hide the errors that do.
        dead = fate.reason is Reason.HTTP_ERROR and is_dead_link(fate)
        detail = fate.detail if fate.reason is Reason.VIEW else "a dead link" * dead
        kind = Fate(fate.outcome, fate.reason, detail)
        counts[kind] += count
        examples.setdefault(kind, summary.examples[fate])
    for kind in sorted(counts, key=lambda kind: (list(Outcome).index(kind.outcome), -counts[kind])):
        name, _, meaning = in_words(kind).partition(": ")
        label = f"<b>{escaped(name)}</b>" + (f": {prose(meaning)}" if meaning else "")
        if kind.reason:
            example = examples[kind]
            status = f" ({example.fate.status})" if (example.fate.status or 0) >= 400 else ""
            label += f'<div class="cp-note">such as {link(example.url)}{escaped(status)}</div>'
        yield _row(label, counts[kind], counts.total(), kind.outcome)


def _branches(summary: RunSummary) -> Iterator[str]:
    total = sum(branch["refused"] for branch in summary.branches)
    for branch in summary.branches[:_MOST_BRANCHES]:
        why = prose(f"{branch['reason']}: {branch['evidence']}")
        label = f'<b>{escaped(branch["pattern"])}</b><div class="cp-note">{why}</div>'
        yield _row(label, branch["refused"], total, Outcome.SKIPPED)
    if rest := summary.branches[_MOST_BRANCHES:]:
        label = f"in {len(rest):,} smaller branches, which report.json lists"
        yield _row(label, sum(branch["refused"] for branch in rest), total, Outcome.SKIPPED)


def _categories(summary: RunSummary) -> Iterator[str]:
    if found := summary.classification:
        for name, count in found["categories"].items():
            yield _row(escaped(name), count, found["classified"], Outcome.COLLECTED)


def _sections(section: Section, total: int, level: int = 0) -> Iterator[str]:
    indent = '<span class="cp-indent">&nbsp;</span>' * level
    for part in section.parts.values():
        name = f"{escaped(part.name)}/" if level else f"<b>{escaped(part.name)}</b>"
        yield _row(indent + name, part.pages, total, Outcome.COLLECTED)
        yield from _sections(part, total, level + 1)
    rest = section.pages - sum(part.pages for part in section.parts.values())
    if rest and section.parts:
        yield _row(f'{indent}<span class="cp-note">other pages</span>', rest, total, Outcome.QUEUED)


def _row(label: str, count: int, total: int, colour: Outcome) -> str:
    bar = f'<div class="cp-bar cp-{colour}" style="width:{count / total:.1%}"></div>'
    return (
        f'<tr><td>{label}</td><td class="cp-count">{count:,}</td>'
        f'<td class="cp-share">{bar}</td></tr>'
    )
