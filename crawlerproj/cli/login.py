"""`crawlerproj login`: saves the cookies of a sign-in by hand, as a `cookies_file`."""

import argparse
import json
import os
import sys
import tempfile
import threading
from pathlib import Path

from crawlerproj.browser.finding import find_chromium, install_command
from crawlerproj.errors import CrawlError, UsageError
from crawlerproj.option_types.network import seed_url


def login(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("url", metavar="URL", help="The page to open.")
    parser.add_argument(
        "--save", required=True, type=Path, metavar="FILE", help="Where the cookies are written."
    )
    typed = parser.parse_args(arguments)
    try:
        url = seed_url(typed.url)
    except ValueError as error:
        raise UsageError(str(error)) from None
    path = typed.save.expanduser()
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise UsageError(f"--save: {path} should be a file in a folder that can be written")
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))):
        raise UsageError(
            "login opens a window, and there is no display. Run it on a desktop and copy the file"
            " here, or use the option `login`."
        )
    if (executable := find_chromium()) is None:
        raise UsageError(f"login needs Chromium. Install it: {install_command()}")

    from crawlerproj.browser.window import cookies_by_hand

    print("Sign in, then close the window or press Enter here.", file=sys.stderr)
    cookies = cookies_by_hand(executable, url, _enter_pressed())
    if not cookies:
        raise CrawlError("The site set no cookie, so nothing was saved.")
    _write_privately(path, json.dumps({"cookies": cookies, "origins": []}, indent=2))
    print(f"Saved the cookies. Crawl with: --cookies-file {path}")
    return 0


def _enter_pressed() -> threading.Event:
    pressed = threading.Event()

    def wait() -> None:
        if os.read(0, 1024):  # Not `sys.stdin`, whose lock would hold up Python's exit.
            pressed.set()

    threading.Thread(target=wait, daemon=True).start()
    return pressed


def _write_privately(path: Path, text: str) -> None:
    """Writes a file whole, which only its owner can read from the first moment."""
    try:
        descriptor, temporary = tempfile.mkstemp(dir=path.parent)
        try:
            with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                file.write(text)
            Path(temporary).replace(path)
        finally:
            Path(temporary).unlink(missing_ok=True)
    except OSError as error:
        raise CrawlError(f"Can't write {path}: {error.strerror}") from None
