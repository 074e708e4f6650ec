"""Which folder a crawl uses, and whether it resumes the run there or begins one."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from crawlerproj.engine.notices import logger
from crawlerproj.errors import UsageError
from crawlerproj.formats import FORMATS, with_companions
from crawlerproj.options import Options
from crawlerproj.results.export.rewritten import REWRITTEN
from crawlerproj.results.file_lists import DOWNLOAD_PATHS
from crawlerproj.results.report.data import REPORT, STATUS
from crawlerproj.results.report.page import REPORT_PAGE
from crawlerproj.store.folder import Folder
from crawlerproj.store.repair import requeue_damaged
from crawlerproj.store.runs import RunInfo
from crawlerproj.urls import host_of

_SESSION = "session"  # The topic of a note.
_SEEDS_NAMED = 3
# Besides its rules. These may change on a resume, but not from one worker to the next.
_AGREED = (
    "limit",
    "max_requests",
    "max_time",
    "concurrency",
    "delay",
    "cache",
    "formats",
    "rewrite",
    "check_links",
)


def folder_for(options: Options, seeds: list[str]) -> Path:
    return options.out or Path("crawls", _default_name(options, seeds))


def with_crawl_id(options: Options, seeds: list[str]) -> Options:
    if options.crawl_id or not options.store:
        return options
    return options.model_copy(update={"crawl_id": _default_name(options, seeds)})


def _default_name(options: Options, seeds: list[str]) -> str:
    host = re.sub(r"[^a-z0-9.]+", "-", host_of(seeds[0])).strip("-")[:100]
    return f"{host}-{_digest([seeds, options.scope()])[:8]}"


def open_run(
    folder: Folder, options: Options, seeds: list[str], joins: bool
) -> tuple[RunInfo, bool]:
    """The run, and whether it is resumed. `joins` is for one that other workers are at."""
    if folder.set_aside:
        logger.warning("The damaged ledger and its files were moved to %s.", folder.set_aside)
    asked = (FORMATS[name] for name in options.formats)
    formats = (form.path for form in with_companions(asked, dict(options)))
    folder.check_free([REPORT, REPORT_PAGE, STATUS, *formats, *[REWRITTEN] * options.rewrite])
    folder.check_free(DOWNLOAD_PATHS if options.download else ())
    if options.fresh and not joins:
        folder.forget()
    rules = {"urls": _in_brief(seeds), **options.fixed()}
    run = folder.runs.latest()
    if run is None or run.verdict:
        return folder.runs.begin(options.public(), rules), False
    differences = _differences(run.rules, rules)
    if joins:
        _check_agrees(differences, run, options)
        return run, True
    if options.limit is not None and (stored := folder.view(run.id).page_count()) > options.limit:
        differences.append(f"  limit: {options.limit} is less than the {stored} pages it has")
    if differences:
        raise UsageError(
            f"{folder.path} holds an unfinished crawl with another scope.\n"
            + "\n".join(differences)
            + "\nRepeat its options to resume it, pass `fresh` to forget it,"
            " or choose another `out`."
        )
    if not options.store:
        for url in requeue_damaged(folder.database, run.id, bodies="html" in options.formats):
            logger.warning("The ledger's copy of %s is damaged, so it is fetched again.", url)
    return folder.runs.resume(run, options.public()), True


def keep_to_session(folder: Folder, run: int, *, has_session: bool) -> None:
    """Notes that a run has a session, and refuses to go on with such a run without one."""
    had_session = folder.view(run).notes(_SESSION)
    if had_session and not has_session:
        raise UsageError(
            f"The unfinished crawl in {folder.path} was signed in, and secrets are not stored."
            " Give its login, cookies or headers again to resume it, or pass `fresh` to forget it."
        )
    if has_session and not had_session:
        folder.runs.note(run, _SESSION, {"given": True})


def _check_agrees(differences: list[str], run: RunInfo, options: Options) -> None:
    theirs, ours = (
        {name: it.get(name) for name in _AGREED} for it in (run.options, options.public())
    )
    if differences := differences + _differences(theirs, ours):
        raise UsageError(
            f"The crawl {options.crawl_id} is running with other options.\n"
            + "\n".join(differences)
            + "\nRepeat its options to join it, or choose another `crawl_id`."
        )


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
