"""The commands and their arguments. Each imports what it needs when it runs: start-up counts."""

import argparse
import os
import sys
from collections.abc import Sequence

from crawlerproj import __version__
from crawlerproj.controls import without_controls
from crawlerproj.engine.startup import importing
from crawlerproj.errors import CrawlError, UsageError


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        return _run(list(sys.argv[1:] if arguments is None else arguments))
    except CrawlError as error:
        print(without_controls(f"crawlerproj: {error}"), file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 0  # The reader has all that it wanted, which must not fail under `pipefail`.
    finally:
        _flush_output()


def _flush_output() -> None:
    """Discards output whose reader has left, of which Python would complain as it exits."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        except OSError:
            continue  # Python reports it as it exits.


def _run(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="crawlerproj",
        description="Crawls a website into JSON, CSV, Markdown or text.",
        epilog="`crawlerproj COMMAND --help` describes a command.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, command in _COMMANDS.items():
        commands.add_parser(name, help=command.__doc__)
    if arguments and (chosen := _COMMANDS.get(arguments[0])):
        own = argparse.ArgumentParser(f"crawlerproj {arguments[0]}", description=chosen.__doc__)
        return chosen(own, arguments[1:])
    if arguments and "." in arguments[0]:
        raise UsageError("a command comes first, as in `crawlerproj crawl URL`")
    parser.parse_args(arguments)
    parser.print_help()
    return UsageError.exit_status


def _crawl(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Crawl a site, or go on with a crawl that was stopped."""
    with importing():
        from crawlerproj.cli.crawl import crawl
        from crawlerproj.cli.flags import add_option_flags, given_options, reject_unknown

    parser.usage = "crawlerproj crawl [URL ...] [options]"
    add_option_flags(parser)
    parser.add_argument("-v", "--verbose", action="store_true", help="Log every request.")
    parser.add_argument(
        "--stream",
        action="store_true",
        help="Also write each page to standard output as a line of JSON, at its reader's pace.",
    )
    typed, extra = parser.parse_known_intermixed_args(arguments)
    reject_unknown(extra, ["--stream", "--verbose"])
    return crawl(given_options(typed), verbose=typed.verbose, stream=typed.stream)


def _preview(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Sample a site, show its URL patterns, and propose rules for crawling it."""
    from crawlerproj.cli.flags import add_option_flags, given_options, reject_unknown

    parser.usage = "crawlerproj preview [URL ...] [--like URL] [--json] [options of crawl]"
    parser.add_argument(
        "--like",
        action="append",
        default=[],
        metavar="URL",
        help="A page of the kind to collect, as a URL or a path. Repeatable.",
    )
    parser.add_argument("--json", action="store_true", help="Print every pattern, as JSON.")
    add_option_flags(parser)
    parser.add_argument("-v", "--verbose", action="store_true", help="Log every request.")
    typed, extra = parser.parse_known_intermixed_args(arguments)
    reject_unknown(extra, ["--like", "--json", "--verbose"])

    from crawlerproj.cli.preview import preview

    return preview(given_options(typed), typed.like, as_json=typed.json, verbose=typed.verbose)


def _add_location(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", metavar="DIR", help="The crawl's folder.")
    parser.add_argument("--store", metavar="URL", help="The database, if the crawl had one.")
    parser.add_argument("--crawl-id", metavar="NAME", help="The crawl there, in place of DIR.")


def _explain(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Say why a URL is in or out, and which links led to it."""
    from crawlerproj.api import open_crawl

    _add_location(parser)
    parser.add_argument("url", metavar="URL", help="A URL, or a path on the first seed's site.")
    typed = parser.parse_intermixed_args(arguments)
    print(open_crawl(typed.folder, store=typed.store, crawl_id=typed.crawl_id).explain(typed.url))
    return 0


def _diff(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """List the pages that were added, changed or gone since the run before."""
    from crawlerproj.cli.diff import diff

    _add_location(parser)
    return diff(parser, arguments)


def _search(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Find the passages of a crawl that best match some words."""
    from crawlerproj.cli.search import search

    return search(parser, arguments)


def _scrape(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Print one page's Markdown, and leave no folder."""
    from crawlerproj.cli.scrape import scrape

    return scrape(parser, arguments)


def _mcp(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Let an agent scrape, crawl and search, over the Model Context Protocol."""
    from crawlerproj.cli.mcp import mcp

    return mcp(parser, arguments)


def _export(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Write formats from a crawl's ledger, with no network."""
    from crawlerproj.api import open_crawl
    from crawlerproj.formats import FORMATS

    _add_location(parser)
    parser.add_argument(
        "--formats",
        action="extend",
        nargs="+",
        metavar="FORMAT",
        help=f"Any of {', '.join(FORMATS)}. Default: those of the crawl.",
    )
    parser.add_argument("--out", metavar="DIR", help="Where to write. Default: the crawl's folder.")
    typed = parser.parse_args(arguments)
    formats = ",".join(typed.formats) if typed.formats else None
    crawl = open_crawl(typed.folder, store=typed.store, crawl_id=typed.crawl_id)
    print(*crawl.export(formats, out=typed.out), sep="\n")
    return 0


def _login(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Sign in by hand in a browser, and save its cookies for `--cookies-file`."""
    from crawlerproj.cli.login import login

    return login(parser, arguments)


def _serve(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Run the REST API, the schedules and the dashboard."""
    from crawlerproj.cli.serve import serve

    return serve(parser, arguments)


def _keys(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Create, list and revoke the service's API keys."""
    from crawlerproj.cli.keys import keys

    return keys(parser, arguments)


_COMMANDS = {
    "crawl": _crawl,
    "scrape": _scrape,
    "preview": _preview,
    "explain": _explain,
    "export": _export,
    "diff": _diff,
    "search": _search,
    "login": _login,
    "mcp": _mcp,
    "serve": _serve,
    "keys": _keys,
}
