"""`crawlerproj preview`: a short crawl into a temporary folder, read back as URL patterns."""

import contextlib
import dataclasses
import json
import logging
import shlex
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from crawlerproj.cli.console import console
from crawlerproj.controls import without_controls
from crawlerproj.engine.frontier import sampling
from crawlerproj.engine.progress import DISPLAY
from crawlerproj.engine.scrapy.launch import run_here
from crawlerproj.errors import CrawlError, UsageError
from crawlerproj.inputs.load import load_options
from crawlerproj.inputs.seeds import read_seeds
from crawlerproj.options import DECLARATIONS, Options
from crawlerproj.preview.report import BUDGETS, Preview, Row, for_the_sample, preview_of
from crawlerproj.records import Verdict
from crawlerproj.results.report.console import plural
from crawlerproj.store.folder import Folder
from crawlerproj.urls import Base, split

_MOST_ROWS = 25
_WIDEST_PATTERN = 56


def preview(
    given: Mapping[str, object], like: Sequence[str], *, as_json: bool, verbose: bool
) -> int:
    options = load_options(given)
    first_seed = read_seeds(options).urls[0]
    examples = [_resolved(url, first_seed) for url in like]
    with tempfile.TemporaryDirectory(prefix="crawlerproj-preview-") as out:
        with console(verbose=verbose) as display:
            # The notice of where the crawl's folder is would name one that is about to go.
            logging.getLogger("crawlerproj").addFilter(lambda line: out not in line.getMessage())
            settings = {
                "LOG_INSTALL_ROOT_HANDLER": False,
                "CRAWLERPROJ_LOG_SUMMARY": False,
                **sampling.SETTINGS,
                DISPLAY: display,
            }
            run = run_here({**given, **for_the_sample(given, options), "out": out}, settings)
        if run is None or run.summary is None or run.summary.verdict is Verdict.INTERRUPTED:
            return 130
        if run.summary.error:
            raise CrawlError(run.summary.error)
        with Folder(Path(out)) as folder:
            found = preview_of(folder.view(run.info.id), options, examples)
    command = _command(given, options, found)
    if as_json:
        text = json.dumps({**dataclasses.asdict(found), "command": command}, indent=2)
    else:
        text = "\n".join(_lines(found, command, _secrets(given, options)))
    with contextlib.suppress(OSError):  # As after `| head`.
        print(without_controls(text), flush=True)
    return 0


def _resolved(url: str, seed: str) -> str:
    if resolved := Base(seed).resolve(url):
        return resolved
    raise UsageError("--like: should be a URL, or a path on the first seed's site")


def _secrets(given: Mapping[str, object], options: Options) -> list[str]:
    """The typed options that can't be printed."""
    public = options.public()
    return [
        name
        for name, declaration in DECLARATIONS.items()
        if name in given and declaration.redact and public[name] != getattr(options, name)
    ]


def _command(given: Mapping[str, object], options: Options, found: Preview) -> str:
    left_out = {"urls", "delimiter", "target", *BUDGETS, *_secrets(given, options)}
    flags = {name: value for name, value in given.items() if name not in left_out}
    for name in ("delimiter", "target"):
        # An empty value overrides the config file's.
        if (regex := getattr(found, name)) or ("config" in given and getattr(options, name)):
            flags[name] = regex or ""
    if found.only != options.only:
        flags["only"] = found.only
    seeds = options.public()["urls"] if "urls" in given else []
    words = (word for name, value in flags.items() for word in _words(name, value))
    return shlex.join(["crawlerproj", "crawl", *seeds, *words])


def _words(name: str, value: object) -> list[str]:
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return [f"--{flag}" if value else f"--no-{flag}"]
    text = json.dumps(value) if isinstance(value, list | dict) else str(value)
    return [f"--{flag}={text}"] if text.startswith("-") else [f"--{flag}", text]


def _lines(found: Preview, command: str, secrets: Sequence[str]) -> Iterator[str]:
    seen = plural(sum(row.seen for row in found.rows) + found.views, "URL")
    yield f"Saw {seen} in {plural(found.requests, 'request')}. Counts are of this sample.\n"
    yield from _table(found.rows)
    if found.views:
        views = plural(found.views, "URL")
        yield f"Left out as views, such as forms, sort orders and copies: {views}"
    if sites := found.other_sites:
        names = ", ".join(list(sites)[:3]) + (", …" if len(sites) > 3 else "")
        yield f"Skipped by `domain`: {plural(sum(sites.values()), 'URL')} on {names}"
    yield ""
    yield from found.notes
    if found.ran_out:
        yield "The sample was cut short: raise --max-requests or --max-time to see more."
    yield "Proposed:"
    yield f"  delimiter  {found.delimiter or '(everything)'}"
    yield f"  target     {found.target or '(everything)'}"
    if found.only:
        yield f"  only       {found.only}"
    yield f"\n  {command}\n"
    if secrets:
        yield f"Add your secrets to it again, which are never printed: {', '.join(secrets)}."
    yield "To collect another kind of page, name one: --like URL"


def _table(rows: Sequence[Row]) -> Iterator[str]:
    several_hosts = len({row.host for row in rows}) > 1
    shown = rows[:_MOST_ROWS]
    patterns = [row.host * several_hosts + row.pattern for row in shown]
    width = min(_WIDEST_PATTERN, max(map(len, ["pattern", *patterns])))
    given_width = max(len("given rules"), *(len(_effect(row.given)) for row in shown))
    column = "  products" if any(row.products for row in rows) else ""
    yield f"  seen  read{column}  {'pattern':<{width}}  {'given rules':<{given_width}}  proposed"
    for row, pattern in zip(shown, patterns, strict=True):
        effects = f"{_effect(row.given):<{given_width}}  {_effect(row.proposed)}"
        products = f"{row.products:>{len(column)},}" if column else ""
        yield f"{row.seen:>6,}{row.read:>6,}{products}  {pattern:<{width}}  {effects}"
        if (example := split(row.examples[0])[2]) != row.pattern:
            yield f"{'':<{16 + len(column)}}e.g. {example}"
    if rest := rows[_MOST_ROWS:]:
        urls = sum(row.seen for row in rest)
        smaller = plural(len(rest), "smaller pattern")
        yield f"{urls:>6,}{'':<{8 + len(column)}}in {smaller}, which --json lists"


def _effect(counts: Mapping[str, int]) -> str:
    if len(counts) == 1:
        return next(iter(counts))
    return ", ".join(f"{count:,} {effect}" for effect, count in counts.items())
