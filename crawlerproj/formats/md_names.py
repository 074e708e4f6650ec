"""Names a page's file in md/ by its URL alone, so that no other page can change the name."""

import hashlib
import re
import unicodedata
from urllib.parse import quote, unquote

from crawlerproj.urls import split

FOLDER = "md/"
_INDEX = "index"
_UNSAFE = re.compile(r"[^\w.-]+")
_DEVICE = re.compile(r"(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))")  # Windows reserves these.
_LONGEST_NAME, _LONGEST_FOLDERS = 100, 120  # Bytes.


def md_file(url: str) -> str:
    """A path that follows the URL, is safe on any file system, and that no other URL has.

    Where the path can't spell the URL exactly, the name ends in `~` and a digest of the URL.
    """
    scheme, host, rest = split(url)
    path, *query = re.split("[?#]", rest, maxsplit=1)
    *segments, last = path[1:].split("/")
    folders = [_folder(segment) for segment in segments]
    while len("/".join(folders).encode()) > _LONGEST_FOLDERS:
        folders.pop()
    name = _safe("-".join([last or _INDEX, *query]))
    has_port = bool(re.search(r":\d+$", host))
    site = _folder(host)
    if not has_port and scheme == "http":
        site += "_80"
    spelled = "/".join(map(quote, ["", *folders, "" if name == _INDEX else name]))
    is_plain_host = site.replace("_", ":") == host + ":80" * (scheme == "http" and not has_port)
    if (
        spelled != rest
        or not is_plain_host
        or (has_port and (scheme == "https" or host.endswith(":80")))
    ):
        name += "~" + hashlib.sha256(url.encode()).hexdigest()[:12]
    return FOLDER + "/".join([site, *folders, name]) + ".md"


def _folder(segment: str) -> str:
    return re.sub(r"\.md$", "_md", _safe(segment))  # Or a page's file could have the same name.


def _safe(segment: str) -> str:
    """In one case and one Unicode form, since macOS and Windows don't tell the others apart."""
    text = unicodedata.normalize("NFKC", unquote(segment)).upper().casefold()
    name = _UNSAFE.sub("_", text).encode()[:_LONGEST_NAME].decode(errors="ignore").strip(".")
    return "_" + name if not name or _DEVICE.match(name) else name
