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
_LONGEST_NAME, _LONGEST_FOLDERS = 80, 70  # Bytes. Windows allows a whole path 259 characters.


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
    site, origin = _site(scheme, host)
    spelled = "/".join([origin, *map(quote, [*folders, "" if name == _INDEX else name])])
    if spelled != url:
        name += "~" + hashlib.sha256(url.encode()).hexdigest()[:12]
    return FOLDER + "/".join([site, *folders, name]) + ".md"


def _site(scheme: str, host: str) -> tuple[str, str]:
    """A host's folder, and the one origin that it spells: HTTP if it has a port, else HTTPS."""
    folder = _folder(f"{host}:80" if scheme == "http" and ":" not in host else host)
    name, _, port = folder.partition("_")
    return folder, f"http://{name}:{port}".removesuffix(":80") if port else f"https://{folder}"


def _folder(segment: str) -> str:
    return re.sub(r"\.md$", "_md", _safe(segment))  # Or a page's file could have the same name.


def _safe(segment: str) -> str:
    """In one case and one Unicode form, since macOS and Windows don't tell the others apart."""
    text = unicodedata.normalize("NFKC", unquote(segment)).upper().casefold()
    name = _UNSAFE.sub("_", text).encode()[:_LONGEST_NAME].decode(errors="ignore").strip(".")
    return "_" + name if not name or _DEVICE.match(name) else name
