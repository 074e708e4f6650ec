"""Encodes a job, a file type and a ledger row as a file id, so that no id needs storing."""

import re
from typing import NamedTuple

from crawlerproj.formats import FORMATS

HTML, RESULT, REPORT = "page_html", "page_result", "report_json"

# The name of each type in the job's folder. Ids hold a type's position, so only add at the end.
# A format is offered to clients once its file is here.
FILE_TYPES = {
    HTML: "page.html",
    RESULT: "result.json",
    "json_results": "results.json",
    "csv_results": "results.csv",
    "markdown_results": "results.md",
    "text_results": "results.txt",
    "pages_json": "pages.json",
    "pages_jsonl": "pages.jsonl",
    "pages_csv": "pages.csv",
    "pages_markdown": "context.md",
    "pages_text": "pages.txt",
    "pages_urls": "urls.txt",
    "pages_rewritten": "context.rewritten.md",
    "status_csv": "status.csv",
    REPORT: "report.json",
    "rows_csv": "rows.csv",
    "pages_parquet": "pages.parquet",
    "pages_xlsx": "pages.xlsx",
    "links_csv": "links.csv",
    "chunks_jsonl": "chunks.jsonl",
    "llms_txt": "llms.txt",
}
_TYPES = list(FILE_TYPES)
OFFERED_FORMATS = {name: it for name, it in FORMATS.items() if it.path in FILE_TYPES.values()}
_FROM_JOB = 24  # Characters: all but a UUID's last group.
_ID = re.compile(rf"([0-9a-f-]{{{_FROM_JOB}}})([0-9a-f]{{2}})([0-9a-f]{{10}})")


class FileId(NamedTuple):
    job: str  # Its id, or the start of it.
    type: str
    row: int = 0

    def __str__(self) -> str:
        return f"{self.job[:_FROM_JOB]}{_TYPES.index(self.type):02x}{self.row:010x}"


def parse_file_id(text: str) -> FileId | None:
    parts = _ID.fullmatch(text)
    if parts is None or int(parts[2], 16) >= len(_TYPES):
        return None
    return FileId(parts[1], _TYPES[int(parts[2], 16)], int(parts[3], 16))
