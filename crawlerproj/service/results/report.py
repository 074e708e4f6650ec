"""Redacts a crawl's report.json for clients. The copy in the job's folder is the operator's."""

from pathlib import Path

import orjson

from crawlerproj.service.errors import SERVICE_FAILED
from crawlerproj.service.jobs.requests import OPERATOR_OPTIONS


def report_for_client(path: Path) -> bytes:
    """Returns the report without the server's paths, proxy and model. Blocks."""
    report = orjson.loads(path.read_bytes())
    report["error"] = report["error"] and SERVICE_FAILED
    report["options"] = {k: v for k, v in report["options"].items() if k not in OPERATOR_OPTIONS}
    return orjson.dumps(report, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
