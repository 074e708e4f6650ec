"""Encodes a job, a file type and a ledger row as a file id, so that no id needs storing."""

import re
from typing import NamedTuple

from crawlerproj.formats import FORMATS

HTML, RESULT, REPORT = "page_html", "page_result", "report_json"
REPORT_PAGE = "report_html"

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
    REPORT_PAGE: "report.html",
}
# What each of a job's files holds, with the pages' content first.
FILE_CONTENTS = {
    "pages_csv": "A row for each collected page, with its fields. Open this one in a spreadsheet.",
    "rows_csv": "A row for each repeated item.",
    "pages_xlsx": "The collected pages as an Excel workbook.",
    "pages_markdown": "Every page's content as one Markdown file.",
    "pages_rewritten": "That Markdown, condensed by a language model.",
    "pages_jsonl": "Each page's whole record, a line of JSON each.",
    "pages_json": "Each page's whole record, in one JSON array.",
    "pages_parquet": "The records as a typed table, for data frames.",
    "pages_text": "Every page's content as plain text.",
    "pages_urls": "The URLs of the collected pages.",
    "chunks_jsonl": "The content in passages, for a vector store.",
    "llms_txt": "An index of the site for language models.",
    "links_csv": "Every link, with its page and whether it works.",
    REPORT_PAGE: "How the crawl went, and each broken link with the pages that have it.",
    REPORT: "The report's counts, for a program.",
    "status_csv": "Every URL that was seen, and why it is in or out. No content.",
    "csv_results": "The status and credits of each URL that was tried. No content.",
    "json_results": "The REST API's results in one file.",
    "markdown_results": "The Markdown of the REST API's results.",
    "text_results": "The text of the REST API's results.",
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


def with_report_page(kinds: list[str]) -> list[str]:
    """Returns a job's file types with the report's page, which is written beside its JSON."""
    return [*kinds, REPORT_PAGE] if REPORT in kinds else kinds


def parse_file_id(text: str) -> FileId | None:
    parts = _ID.fullmatch(text)
    if parts is None or int(parts[2], 16) >= len(_TYPES):
        return None
    return FileId(parts[1], _TYPES[int(parts[2], 16)], int(parts[3], 16))
