"""`crawlerproj serve`."""

import argparse
import re
from pathlib import Path
from typing import Any

from crawlerproj.cli.argument_types import folder, positive
from crawlerproj.errors import UsageError
from crawlerproj.inputs.config_files import read_config
from crawlerproj.inputs.load import validated
from crawlerproj.option_types.network import valid_proxy
from crawlerproj.service.settings import Proxy, Settings

# The options of a crawl that the operator may set for every job.
_OPTIONS = {
    "llm_url": ("URL", "An OpenAI-compatible API, for classify=llm and rewrite."),
    "llm_model": ("NAME", "The model there."),
    "taxonomy": ("FILE", "A copy of the IAB Content Taxonomy's TSV file."),
    "workers": ("N", "Processes that read pages, for each crawl."),
}
_LIMITS: dict[str, tuple[type, str]] = {
    "max_running": (int, "Most crawls at once; the rest wait."),
    "max_unfinished": (int, "Most jobs that a workspace may have queued or running."),
    "max_pages": (int, "The largest `limit` that a client may ask for."),
    "retention_hours": (float, "How long a job's results are kept."),
}


def add_data_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data",
        type=folder,
        default="crawlerproj-data",
        metavar="DIR",
        help="The service's folder. Default: %(default)s.",
    )


def serve(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    add_data_flag(parser)
    flag = parser.add_argument
    flag("--host", default="127.0.0.1", help="The address to listen on. Default: %(default)s.")
    flag("--port", type=int, default=8000, metavar="N", help="Default: 8000; 0 takes a free one.")
    flag(
        "--allow-private", action="store_true", help="Open private addresses to jobs and webhooks."
    )
    for name, (kind, meaning) in _LIMITS.items():
        flag(
            f"--{name.replace('_', '-')}",
            type=positive(kind),
            default=getattr(Settings, name),
            metavar="N",
            help=f"{meaning} Default: %(default)s.",
        )
    flag("--proxies", type=Path, metavar="FILE", help="JSON or TOML: type, then country, to URL.")
    for name, (metavar, meaning) in _OPTIONS.items():
        flag(f"--{name.replace('_', '-')}", metavar=metavar, help=meaning)
    typed = vars(parser.parse_args(arguments))
    settings = Settings(
        typed["data"],
        typed["allow_private"],
        proxies=_proxies(typed["proxies"]) if typed["proxies"] else (),
        options=_options(typed),
        **{name: typed[name] for name in _LIMITS},
    )
    try:
        import re2  # noqa: F401

        from crawlerproj.service import server
    except ImportError as error:
        raise UsageError(
            f"serve needs the server extra ({error}). Install it: pip install 'crawlerproj[server]'"
        ) from None
    server.serve(settings, typed["host"], typed["port"])
    return 0


def _options(typed: dict[str, Any]) -> dict[str, Any]:
    options = validated({name: typed[name] for name in _OPTIONS if typed[name] is not None})
    if bool(options.get("llm_url")) != bool(options.get("llm_model")):
        raise UsageError("--llm-url and --llm-model go together")
    if (taxonomy := options.get("taxonomy")) and not taxonomy.is_file():
        raise UsageError(f"--taxonomy: there is no file {taxonomy}")
    return options


def _proxies(path: Path) -> tuple[Proxy, ...]:
    try:
        kinds = read_config(path)
    except UsageError as error:
        raise UsageError(str(error).replace("config:", "--proxies:", 1)) from None
    proxies = []
    for kind, countries in kinds.items():
        if not isinstance(countries, dict):
            raise UsageError(f'--proxies: {kind} should be a table, such as {{"US": "http://…"}}')
        for country, url in countries.items():
            try:
                if not (re.fullmatch("[A-Za-z]{2}", country) and isinstance(url, str)):
                    raise ValueError("should be a country's two letters, with a URL")
                proxies.append(Proxy(kind, country.upper(), valid_proxy(url)))
            except ValueError as error:
                raise UsageError(f"--proxies: {kind}.{country}: {error}") from None
    if not proxies:
        raise UsageError(f"--proxies: {path} holds no proxy")
    return tuple(proxies)
