"""Which folder a crawl uses, and whether it resumes the run there or begins one."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from crawlerproj.errors import UsageError
from crawlerproj.formats import FORMATS
from crawlerproj.options import Options
from crawlerproj.results.report import REPORT, STATUS
from crawlerproj.results.report_page import REPORT_PAGE
from crawlerproj.results.rewritten import REWRITTEN
from crawlerproj.store.folder import Folder
from crawlerproj.store.runs import RunInfo
from crawlerproj.urls import host_of

_SEEDS_NAMED = 3


def folder_for(options: Options, seeds: list[str]) -> Path:
    if options.out:
        return options.out
    host = re.sub(r"[^a-z0-9.]+", "-", host_of(seeds[0])).strip("-")[:100]
    return Path("crawls", f"{host}-{_digest([seeds, options.scope()])[:8]}")


def open_run(folder: Folder, options: Options, seeds: list[str]) -> tuple[RunInfo, bool]:
    """The run, and whether it is resumed."""
    formats = (FORMATS[name].path for name in options.formats)
    folder.check_free([REPORT, REPORT_PAGE, STATUS, *formats, *[REWRITTEN] * options.rewrite])
    if options.fresh:
        folder.forget()
    rules = {"urls": _in_brief(seeds), **options.fixed()}
    run = folder.runs.latest()
    if run is None or run.verdict:
        return folder.runs.begin(options.public(), rules), False
    differences = _differences(run.rules, rules)
    if options.limit is not None and (stored := folder.view(run.id).page_count()) > options.limit:
        differences.append(f"  limit: {options.limit} is less than the {stored} pages it has")
    if differences:
        raise UsageError(
            f"{folder.path} holds an unfinished crawl with another scope.\n"
            + "\n".join(differences)
            + "\nRepeat its options to resume it, pass `fresh` to forget it,"
            " or choose another `out`."
        )
    return folder.runs.resume(run, options.public()), True


def _differences(was: dict[str, Any], now: dict[str, Any]) -> list[str]:
    def shown(rules: dict[str, Any], name: str) -> str:
        return json.dumps(rules[name], ensure_ascii=False) if name in rules else "the default"

    return [
        f"  {name}: was {shown(was, name)}, now {shown(now, name)}"
        for name in was | now
        if was.get(name) != now.get(name)
    ]


def _in_brief(seeds: list[str]) -> list[str]:
    ordered = sorted(seeds)
    if len(ordered) <= _SEEDS_NAMED:
        return ordered
    return [ordered[0], f"and {len(ordered) - 1} more, with the digest {_digest(ordered)[:12]}"]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
