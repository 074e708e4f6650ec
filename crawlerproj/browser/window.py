"""A visible browser in which a person signs in, for its cookies."""

import contextlib
import threading
from collections.abc import Mapping, Sequence
from typing import Any

from playwright.sync_api import Error, sync_playwright

from crawlerproj.browser.chromium import wants_sandbox
from crawlerproj.browser.renderer import why_not_started
from crawlerproj.errors import CrawlError
from crawlerproj.records import printable

_GLANCE_MILLISECONDS = 250


def cookies_by_hand(
    executable: str, url: str, done: threading.Event
) -> Sequence[Mapping[str, Any]]:
    """Opens a URL, and gives the browser's cookies once `done` is set or the window is closed."""
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(
                executable_path=executable, headless=False, chromium_sandbox=wants_sandbox()
            )
        except Error as error:
            raise CrawlError(f"{executable} did not start: {why_not_started(error)}") from None
        context = browser.new_context(no_viewport=True)
        try:
            context.new_page().goto(url, wait_until="commit")
        except Error as error:
            cause = printable(error.message.partition("\n")[0].removeprefix("Page.goto: "))
            raise CrawlError(f"The page could not be opened: {cause}") from None
        cookies: Sequence[Mapping[str, Any]] = []
        # They are read all along, because a browser that has quit can't be asked.
        with contextlib.suppress(Error):
            while True:
                is_last = done.is_set() or not context.pages
                cookies = context.cookies()
                if is_last:
                    break
                with contextlib.suppress(Error, IndexError):  # That tab was closed.
                    context.pages[0].wait_for_timeout(_GLANCE_MILLISECONDS)
        return cookies
