"""One Chromium and the Playwright driver that runs it, from launch to certain end."""

import asyncio
import contextlib
import os
import re
import shutil
import signal
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, CDPSession
from scrapy.settings import Settings
from scrapy_playwright.handler import Config
from scrapy_playwright.provider import PlaywrightBrowserProvider

from crawlerproj.options import Options

NO_SANDBOX = "CRAWLERPROJ_NO_SANDBOX"

_LAUNCH_SECONDS = 60
_ANSWER_SECONDS = 10
_CLOSE_SECONDS = 3
_PROFILE = re.compile(r"--user-data-dir=\"?(.+?playwright_chromiumdev_profile-\w+)")

# This list replaces Playwright's own, since Chromium reads only the last.
_DISABLED_FEATURES = (
    # Traffic that no page asked for.
    "AutofillServerCommunication",
    "DialMediaRouteProvider",
    "MediaRouter",
    "OptimizationHints",
    "Prerender2",
    "Translate",
    # The crawl decides which scheme and which addresses are used.
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsFirstModeIncognito",
    "HttpsUpgrades",
    "LocalNetworkAccessChecks",
    # Processes and frames made ahead of need, or anew for every page.
    "BackForwardCache",
    "PaintHolding",
    "ProactivelySwapBrowsingInstance",
    "RenderDocument",
    "SpareRendererForSitePerProcess",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxPopup",
    "InitialWebUI",
    "WebUIReloadButton",
)


class Chromium:
    browser: Browser
    session: CDPSession  # The browser's own, which sees every tab, frame and worker.

    def __init__(self, options: Options, executable: str, proxy_port: int) -> None:
        launch = _launch_options(options, executable, proxy_port)
        config = Config.from_settings(Settings({"PLAYWRIGHT_LAUNCH_OPTIONS": launch}))
        self._provider = PlaywrightBrowserProvider(config)
        self._pid: int | None = None
        self._folders: list[Path] = []

    async def start(self) -> None:
        async with asyncio.timeout(_LAUNCH_SECONDS):
            await self._provider.start()
            _expect_driver_death(self._provider)
            self.browser = await self._provider.launch_browser()
            self.session = await self.browser.new_browser_cdp_session()
            processes = (await self.session.send("SystemInfo.getProcessInfo"))["processInfo"]
            self._pid = next(each["id"] for each in processes if each["type"] == "browser")
            self.browser.on("disconnected", self._forget_process)
            self._folders = _folders((await self.session.send("SystemInfo.getInfo"))["commandLine"])

    async def answers(self) -> bool:
        """No event tells of a dead driver or a frozen browser, so they are asked."""
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                await self.session.send("Browser.getVersion")
        except Exception:  # Playwright raises a bare one when its driver has gone.
            return False
        return True

    async def close(self) -> None:
        """The driver ends the browser when its input closes, as it does if this process dies."""
        stopping = asyncio.create_task(self._stop_driver())
        await asyncio.wait([stopping], timeout=_CLOSE_SECONDS)
        if not stopping.done():
            self._kill()
            await asyncio.wait([stopping], timeout=_CLOSE_SECONDS)
            stopping.cancel()
        for folder in self._folders:
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)

    async def _stop_driver(self) -> None:
        with contextlib.suppress(Exception):
            await self._provider.close()

    def _forget_process(self, _browser: Browser) -> None:
        self._pid = None

    def _kill(self) -> None:
        if self._pid:
            with contextlib.suppress(OSError):
                os.kill(self._pid, getattr(signal, "SIGKILL", signal.SIGTERM))


def _expect_driver_death(provider: Any) -> None:
    """Playwright leaves that error in a future that nobody reads, which asyncio would log."""
    with contextlib.suppress(AttributeError):  # The names are private, and differ by version.
        death = provider.playwright_context_manager._client._transport.on_error_future
        death.add_done_callback(lambda future: future.cancelled() or future.exception())


def _folders(command_line: str) -> list[Path]:
    """What a killed driver or browser leaves in the temporary folder."""
    if not (match := _PROFILE.search(command_line)):
        return []
    profile = Path(match[1])
    socket = profile / "SingletonSocket"
    return [profile, socket.readlink().parent] if socket.is_symlink() else [profile]


def wants_sandbox() -> bool:
    """Chromium won't start as root with its sandbox on."""
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    return not is_root and os.environ.get(NO_SANDBOX) != "1"


def _launch_options(options: Options, executable: str, proxy_port: int) -> dict[str, Any]:
    flags = [
        f"--proxy-server=http://127.0.0.1:{proxy_port}",
        "--proxy-bypass-list=<-loopback>",
        # What can't go through the proxy doesn't go at all.
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--disable-quic",
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        f"--disable-features={','.join(_DISABLED_FEATURES)}",
        # Otherwise a cookie goes to every port of its host.
        "--enable-features=EnablePortBoundCookies,EnableSchemeBoundCookies",
    ]
    if options.stealth:
        flags.append("--disable-blink-features=AutomationControlled")
    else:
        flags.append("--disable-gpu")  # With it goes WebGL, whose absence gives a crawler away.
    if not options.verify_tls:
        flags.append("--ignore-certificate-errors")
    return {
        "executable_path": executable,
        "args": flags,
        "ignore_default_args": ["--disable-popup-blocking"],
        "chromium_sandbox": wants_sandbox(),
        # Ctrl-C is the crawl's to handle.
        "handle_sigint": False,
    }
