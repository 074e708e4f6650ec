"""What a finished command left behind: its exit status, its output and the crawl's files."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Result:
    """Files are read when asked for, so they show the latest crawl in `out`."""

    exit: int
    stdout: str
    stderr: str
    out: Path

    @property
    def output(self) -> str:
        return self.stdout + self.stderr

    def text(self, name: str) -> str:
        return (self.out / name).read_text(encoding="utf-8")

    @property
    def report(self) -> dict[str, Any]:
        return json.loads(self.text("report.json"))

    @property
    def verdict(self) -> str:
        return self.report["verdict"]

    @property
    def records(self) -> list[dict[str, Any]]:
        return read_json_lines(self.out / "pages.jsonl")

    @property
    def urls(self) -> list[str]:
        """The collected pages' URLs, in the order of pages.jsonl."""
        return [record["url"] for record in self.records]

    @property
    def paths(self) -> list[str]:
        """`urls` without their origins."""
        return [urlsplit(url)._replace(scheme="", netloc="").geturl() for url in self.urls]

    def record(self, url: str) -> dict[str, Any]:
        return {record["url"]: record for record in self.records}[url]

    @property
    def rows(self) -> dict[str, dict[str, str]]:
        """The rows of status.csv, by URL."""
        with (self.out / "status.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["url"]: row for row in csv.DictReader(file)}

    def fate(self, url: str) -> str:
        """A URL's outcome and any reason: `collected`, `skipped/robots`."""
        row = self.rows[url]
        return "/".join(filter(None, (row["outcome"], row["reason"])))

    def files_containing(self, text: str) -> list[str]:
        files = (path for path in self.out.rglob("*") if path.is_file())
        return [path.name for path in files if text.encode() in path.read_bytes()]


def read_json_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]
