"""Redacts a crawl's reports for clients. The copies in the job's folder are the operator's."""

from pathlib import Path

import orjson

from crawlerproj.results.report.data import REPORT
from crawlerproj.results.report.markup import prose
from crawlerproj.service.errors import SERVICE_FAILED
from crawlerproj.service.jobs.requests import OPERATOR_OPTIONS


def report_page_for_client(path: Path) -> bytes:
    """Returns report.html without the crawl's error, which may name the server's files. Blocks."""
    page = path.read_bytes()
    if error := orjson.loads(path.with_name(REPORT).read_bytes())["error"]:
        return page.replace(prose(error).encode(errors="replace"), SERVICE_FAILED.encode())
    return page


def report_for_client(path: Path) -> bytes:
    """Returns the report without the server's paths, proxy and model. Blocks."""
    report = orjson.loads(path.read_bytes())
    report["error"] = report["error"] and SERVICE_FAILED
    report["options"] = {k: v for k, v in report["options"].items() if k not in OPERATOR_OPTIONS}
    return orjson.dumps(report, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
