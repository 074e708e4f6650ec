"""`crawlerproj mcp`."""

import argparse
import asyncio
import signal

import platformdirs

from crawlerproj.cli.argument_types import folder, positive
from crawlerproj.errors import UsageError
from crawlerproj.mcp_server.settings import Settings

_LIMITS = {
    "max_pages": "The largest `limit` that a model may ask for.",
    "max_running": "Most crawls at once.",
}


def mcp(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument(
        "--data",
        type=folder,
        # Not the working folder, which is wherever the client happens to start its servers.
        default=platformdirs.user_data_path("crawlerproj", appauthor=False) / "crawls",
        metavar="DIR",
        help="Where crawls are kept. Every crawl under it can be searched. Default: %(default)s.",
    )
    parser.add_argument(
        "--allow-private",
        action="store_true",
        help="Let the model fetch from loopback, private and link-local addresses.",
    )
    for name, meaning in _LIMITS.items():
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            type=positive(int),
            default=getattr(Settings, name),
            metavar="N",
            help=f"{meaning} Default: %(default)s.",
        )
    settings = Settings(**vars(parser.parse_args(arguments)))
    try:
        from crawlerproj.mcp_server.server import serve
    except ImportError as error:
        raise UsageError(
            f"mcp needs the mcp extra ({error}). Install it: pip install 'crawlerproj[mcp]'"
        ) from None
    try:
        settings.data.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"--data: can't use {settings.data}: {error.strerror}") from None
    # Python's own handler would wait for a line of input. Crawls end when their parent does.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    asyncio.run(serve(settings))
    return 0
