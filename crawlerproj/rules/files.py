"""Which files `download` wants, and the names under which they are saved."""

import hashlib
import mimetypes
import re
import unicodedata
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from urllib.parse import unquote, urlsplit

from crawlerproj.records import Page
from crawlerproj.urls import host_of, web_url

FILES_FOLDER = "files/"
ANY_BYTES = "application/octet-stream"
HTML_TYPES = ("text/html", "application/xhtml+xml")

_VAGUE = frozenset(
    {"", ANY_BYTES, "binary/octet-stream"}
    | {"application/download", "application/x-download", "application/force-download"}
)
_SIGNATURES = {
    b"%PDF-": "application/pdf",
    b"\x89PNG\r\n": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF8": "image/gif",
}
_OFFICE, _OPEN = (
    "application/vnd.openxmlformats-officedocument",
    "application/vnd.oasis.opendocument",
)
_NEWER_TYPES = {  # Python's own table lacks these in some versions.
    ".docx": f"{_OFFICE}.wordprocessingml.document",
    ".pptx": f"{_OFFICE}.presentationml.presentation",
    ".xlsx": f"{_OFFICE}.spreadsheetml.sheet",
    ".odt": f"{_OPEN}.text",
    ".odp": f"{_OPEN}.presentation",
    ".ods": f"{_OPEN}.spreadsheet",
    ".epub": "application/epub+zip",
    ".gz": "application/gzip",
    ".md": "text/markdown",
    ".webp": "image/webp",
}
_EXTENSION = re.compile(r"\.[a-z0-9]{1,8}\Z")
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|\Z)")  # Reserved by Windows.
_STEM_BYTES, _HOST_LENGTH = 60, 60
# Code comes first, so that Markdown which a page only quotes is passed over.
_CODE_OR_IMAGE = re.compile(
    r"(?<![`\\])(`++)(?s:.*?)(?<!`)\1(?!`)"
    r"|(?<!\\)!\[(?:[^\[\]\\]|\\.|\[[^\[\]]*+\])*+\]"
    r"\((?:<([^<>\n]*+)>|((?:[^\s()\\]|\\.|\([^\s()]*+\))++))"
)
_ESCAPE = re.compile(r"\\([^\w\s])")


def is_wanted(media_type: str, globs: Sequence[str]) -> bool:
    """Whether a media type matches one of the globs. A web page is never a file."""
    return media_type not in HTML_TYPES and any(fnmatchcase(media_type, it) for it in globs)


def wants_images(globs: Sequence[str]) -> bool:
    return any(fnmatchcase("image", glob.partition("/")[0]) for glob in globs)


def is_vague(media_type: str) -> bool:
    """Whether a media type says nothing of what a file is."""
    return media_type in _VAGUE


def type_of(served: str, name: str, start: bytes = b"") -> str:
    """A file's media type: as served or, if that is vague, by its first bytes or its name."""
    if not is_vague(served):
        return served
    by_bytes = (kind for signature, kind in _SIGNATURES.items() if start.startswith(signature))
    return next(by_bytes, None) or _types().types_map[True].get(_extension(name), ANY_BYTES)


def last_segment(url: str) -> str:
    return unquote(urlsplit(url).path.rstrip("/").rpartition("/")[2])


def file_name(url: str, name: str, media_type: str) -> str:
    """Where a URL's file goes, within the crawl's folder. `name` is what the server calls it.

    The URL's digest keeps apart names that differ only in case, in a query or past the cut.
    """
    host = re.sub(r"[^a-z0-9.]+", "-", host_of(url))[:_HOST_LENGTH].strip(".-") or "host"
    own = _extension(name)
    known = [] if is_vague(media_type) else _types().guess_all_extensions(media_type)
    extension = known[0] if known and own not in known else own or ".bin"
    stem = unicodedata.normalize("NFKC", name[: len(name) - len(own)]).lower()
    stem = re.sub(r"\W+", "-", stem).encode()[:_STEM_BYTES].decode(errors="ignore").strip("-")
    digest = hashlib.sha256(url.encode()).hexdigest()[:16]
    host = f"_{host}" if _DEVICE.match(host) else host
    return f"{FILES_FOLDER}{host}/{stem or 'file'}-{digest}{extension}"


def images_of(record: Page) -> Iterator[str]:
    """The URLs of the images in a record's Markdown, and of its product's."""
    found = _CODE_OR_IMAGE.finditer(record.get("markdown") or "")
    written = [_ESCAPE.sub(r"\1", it[2] or it[3] or "") for it in found]
    for address in (*written, *((record.get("product") or {}).get("images") or ())):
        if address.startswith(("http://", "https://")) and (url := web_url(address)):
            yield url.partition("#")[0]


def _extension(name: str) -> str:
    return match[0] if (match := _EXTENSION.search(name.lower())) else ""


@cache
def _types() -> mimetypes.MimeTypes:
    """A table without the system's own entries, so that each machine gives the same names."""
    types = mimetypes.MimeTypes()
    for extension, media_type in _NEWER_TYPES.items():
        types.add_type(media_type, extension)
    return types
