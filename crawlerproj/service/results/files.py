"""Writes a job's downloadable result files, once, when it ends."""

import codecs
from collections.abc import Iterator, Mapping
from itertools import chain

import orjson

from crawlerproj.formats import FORMATS, with_companions
from crawlerproj.formats.table import csv_rows
from crawlerproj.options import Options
from crawlerproj.records import Verdict
from crawlerproj.results.export.files import write_file, write_formats
from crawlerproj.results.export.pages import StoredPages
from crawlerproj.results.export.rewritten import REWRITTEN
from crawlerproj.results.report.data import REPORT, STATUS, write_report, write_status
from crawlerproj.results.run_summary import RunSummary
from crawlerproj.service.results.file_ids import FILE_TYPES
from crawlerproj.service.results.reader import Results
from crawlerproj.store.runs import SHRUNK

_COLUMNS = """
    url final_url depth status target_http_status execution_status billing_status
    billable_result_category non_billable_failure_category credits_spent outcome detail
    result_file_id created_at
"""
_HEADINGS = {"markdown": "## <{url}>\n\n", "text": "{url}\n" + "=" * 80 + "\n\n"}


def write_result_files(results: Results) -> list[str]:
    """Writes the result files. Returns their types, and those of any requested exports."""
    contents = {"json_results": _json(results), "csv_results": _table(results)}
    for output in _HEADINGS.keys() & results.job.outputs:
        pages = _pages(results, output)
        if first := next(pages, None):
            contents[f"{output}_results"] = chain([first], pages)
    for kind, content in contents.items():
        write_file(results.folder, FILE_TYPES[kind], content)
    asked = _requested_exports(results.job.input)
    if asked:
        _complete_exports(results)
    return [
        kind
        for kind, name in FILE_TYPES.items()
        if kind in contents or (name in asked and (results.folder.path / name).is_file())
    ]


def _complete_exports(results: Results) -> None:
    """Writes the crawl's own files from the ledger, unless its run ended and wrote them.

    A killed crawl leaves none, or those of an earlier interruption. A recrawl that was stopped or
    shrank writes none, to spare those of the run before, but a job has a folder to itself.
    """
    folder, view = results.folder, results.view
    run = folder.runs.numbered(results.job.run)
    if run is None or (run.verdict and not view.notes(SHRUNK)):
        return
    options = Options.model_validate(run.options)
    if view.page_count():
        formats = with_companions((FORMATS[name] for name in options.formats), dict(options))
        write_formats(folder, StoredPages(view, options), formats)
    if run.verdict is None:
        summary = RunSummary(Verdict.INTERRUPTED)
        summary.read_totals(view, options)
        write_status(folder, view.entries())
        write_report(folder, run, summary)


def _requested_exports(given: Mapping[str, object]) -> list[str]:
    """The names of the crawl's own files that a job's request asks for."""
    asked = given.get("formats")
    formats = [FORMATS[name] for name in asked] if isinstance(asked, list) else []
    names = [form.path for form in with_companions(formats, given)]
    names += [REWRITTEN] * bool(given.get("rewrite"))
    return [*names, STATUS, REPORT] if names else []


def _json(results: Results) -> Iterator[bytes]:
    yield b"["
    for number, row in enumerate(results.settled.rows()):
        yield (b",\n" if number else b"\n") + orjson.dumps(results.item(row))
    yield b"\n]\n"


def _table(results: Results) -> Iterator[bytes]:
    columns = _COLUMNS.split()
    yield codecs.BOM_UTF8
    items = (results.item(row, payload=False) for row in results.settled.rows())
    yield from csv_rows(columns, (map(item.get, columns) for item in items))


def _pages(results: Results, output: str) -> Iterator[bytes]:
    for row in results.settled.rows():
        payload = results.payload(row) or {}
        if not payload.get(output):
            continue
        note = ""
        if output in payload.get("contentTruncated", ()):
            note = f"\n\nTruncated. The whole page is in its HTML file, {payload['htmlFileId']}."
        heading = _HEADINGS[output].format(url=row.requested_url)
        yield f"{heading}{payload[output]}{note}\n\n".encode()
