"""Where Chromium is, found without importing Playwright."""

import os
import platform
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

SETTING = "CRAWLERPROJ_CHROMIUM"

_COMMANDS = ("chromium", "chromium-browser", "google-chrome-stable", "google-chrome", "chrome")
_MAC_APPS = ("Chromium", "Google Chrome", "Microsoft Edge")
_WINDOWS_PROGRAMS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_PLAYWRIGHT_BUILDS = (
    "chrome-linux*/chrome",
    "chrome-mac*/*.app/Contents/MacOS/*",
    "chrome-win*/chrome.exe",
    "chrome-*/chrome-headless-shell",
    "chrome-*/chrome-headless-shell.exe",
    "chrome-*/headless_shell",
)
# Ubuntu is left out: its package is a snap, which doesn't run in a container.
_PACKAGE_COMMANDS = {
    "debian": "sudo apt-get install chromium",
    "fedora": "sudo dnf install chromium",
    "arch": "sudo pacman -S chromium",
    "opensuse-tumbleweed": "sudo zypper install chromium",
}

NOT_FOUND = "no Chromium was found"


def find_chromium(setting: str | None = None) -> str | None:
    """The browser to run. One that the user named is never replaced by another."""
    if named := setting or os.environ.get(SETTING):
        return shutil.which(Path(named).expanduser().as_posix() if named[0] == "~" else named)
    return next((found for place in _places() if (found := shutil.which(place))), None)


def install_command() -> str:
    """The command that installs a Chromium which `find_chromium` will find."""
    if sys.platform != "linux":
        return "python -m playwright install chromium"
    try:
        distribution = platform.freedesktop_os_release()["ID"]
    except OSError:
        distribution = ""
    return _PACKAGE_COMMANDS.get(distribution, "python -m playwright install --with-deps chromium")


def _places() -> Iterator[str]:
    yield from _COMMANDS
    yield from ("/usr/bin/chromium", "/snap/bin/chromium", "/opt/google/chrome/chrome")
    home = Path("~").expanduser()
    for applications in (Path("/Applications"), home / "Applications"):
        yield from (f"{applications}/{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS)
    for variable in ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"):
        if folder := os.environ.get(variable):
            yield from (str(Path(folder, program)) for program in _WINDOWS_PROGRAMS)
    downloads = _playwright_folder(home).glob("chromium*-*")
    for download in sorted(downloads, key=_revision, reverse=True):
        for build in _PLAYWRIGHT_BUILDS:
            yield from map(str, download.glob(build))


def _playwright_folder(home: Path) -> Path:
    if folder := os.environ.get("PLAYWRIGHT_BROWSERS_PATH"):
        return Path(folder)
    caches = {
        "darwin": home / "Library/Caches",
        "win32": os.environ.get("LOCALAPPDATA") or home / "AppData/Local",
    }
    cache = caches.get(sys.platform) or os.environ.get("XDG_CACHE_HOME") or home / ".cache"
    return Path(str(cache), "ms-playwright")


def _revision(download: Path) -> int:
    number = download.name.rpartition("-")[2]
    return int(number) if number.isdecimal() else 0
