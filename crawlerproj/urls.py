"""Resolving URLs as a browser does, and telling when two of them are one page."""

import codecs
import fnmatch
import re
import string
from collections.abc import Iterable
from urllib.parse import quote

import can_ada

_WEB_SCHEMES = ("http://", "https://")
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
_ESCAPE_OR_UNSAFE = re.compile(r"%[0-9A-Fa-f]{2}|[^A-Za-z0-9\-._~:/?@!$&()*+,;=]")
_DIGITS = re.compile(r"[0-9]+")
_CHARACTER_REFERENCE = re.compile(rb"&#([0-9]+);")
# The web's encodings that Python knows by another name, or only in part by this one.
_PYTHON_CODECS = {
    "euc-kr": "cp949",
    "iso-8859-8-i": "iso-8859-8",
    "shift_jis": "cp932",
    "windows-874": "cp874",
    "x-mac-cyrillic": "mac-cyrillic",
}
# can_ada raises TypeError for a lone surrogate, which is how undecodable bytes reach us.
_INVALID = (ValueError, TypeError)

# Only names that never choose content: `sid`, `ref` and `session` often do.
_CLICK_IDS = """
    utm_* gclid gclsrc gbraid wbraid dclid gad_source gad_campaignid srsltid _ga _gl fbclid igshid
    msclkid yclid twclid ttclid li_fat_id mc_cid mc_eid mkt_tok _hsenc _hsmi
"""
_SESSION_IDS = "phpsessid jsessionid aspsessionid* cfid cftoken oscsid zenid"
_SESSION_TOKEN = re.compile(r"(?:sid|sessid|session_?id)=[0-9a-z_-]{26,}", re.IGNORECASE)
_SESSION_IN_PATH = re.compile(r";(?:jsessionid|phpsessid)=[^/;]*", re.IGNORECASE)


class Base:
    """The URL that a page's links are relative to."""

    def __init__(self, url: str, encoding: str = "utf-8") -> None:
        self._url = can_ada.parse(url)
        self._query_codec = _legacy_codec(encoding)
        self._resolved: dict[str, str | None] = {}

    def resolve(self, href: str) -> str | None:
        """The absolute URL less its fragment and login, or None if it isn't a valid web URL."""
        if href not in self._resolved:
            self._resolved[href] = self._join(href)
        return self._resolved[href]

    def _join(self, href: str) -> str | None:
        if self._query_codec and not href.isascii():
            href = _encode_query(href, self._query_codec)
        try:
            return _fetchable(self._url + href)
        except _INVALID:
            return None


def web_url(text: str, *, routes: bool = False) -> str | None:
    """`Base.resolve` for a URL that must be absolute already. With `routes`, one is kept."""
    try:
        parsed = can_ada.parse(text)
    except _INVALID:
        return None
    url = _fetchable(parsed)
    return url + route_of(parsed.hash) if url and routes else url


def route_of(url: str) -> str:
    """A fragment such as `#/guide` or `#!about`, which names a page of an app; or else nothing."""
    fragment = url.partition("#")[2]
    return f"#{fragment}" if fragment.startswith(("/", "!")) and fragment.strip("/!") else ""


def split(url: str) -> tuple[str, str, str]:
    """The scheme, the host with any explicit port, and the path and query of a resolved URL."""
    scheme, _, host, rest = url.split("/", 3)
    return scheme[:-1], host, "/" + rest


def host_of(url: str) -> str:
    """The host with any explicit port."""
    return url.split("/", 3)[2]


def hostname_of(host: str) -> str:
    """A host less its port, and less the brackets of an IPv6 address."""
    return host[1 : host.index("]")] if host.startswith("[") else host.partition(":")[0]


def origin_of(url: str) -> str:
    return url[: url.index("/", len("https://"))]


def normalize_escapes(text: str) -> str:
    """One spelling for all the equivalent percent-encodings of a path or a query."""
    return _ESCAPE_OR_UNSAFE.sub(_normal_escape, text)


def natural_key(url: str) -> str:
    """A string that sorts `item-9` before `item-10`, in Python and in SQL alike."""
    return _DIGITS.sub(_sortable_number, url)


class PageKeys:
    """Gives the URLs of one page the same key."""

    def __init__(self, ignore_params: Iterable[str] = ()) -> None:
        globs = [*_CLICK_IDS.split(), *_SESSION_IDS.split(), *ignore_params]
        # Escaping also makes brackets literal, as names like `filter[size]` need.
        patterns = (fnmatch.translate(normalize_escapes(glob)) for glob in globs)
        self._ignored = re.compile("|".join(patterns), re.IGNORECASE)

    def __call__(self, url: str) -> str:
        if "#" in url:
            page, _, route = url.partition("#")
            return f"{self(page)}#{normalize_escapes(route)}"
        origin = origin_of(url)
        path, _, query = normalize_escapes(url[len(origin) :]).partition("?")
        if ";" in path:
            path = _SESSION_IN_PATH.sub("", path)
        if not query:
            return origin + path
        kept = sorted(filter(self._matters, query.split("&")), key=_name)
        return f"{origin}{path}?{'&'.join(kept)}" if kept else origin + path

    def _matters(self, parameter: str) -> bool:
        return bool(parameter) and not (
            self._ignored.match(_name(parameter)) or _SESSION_TOKEN.fullmatch(parameter)
        )


def _fetchable(url: can_ada.URL) -> str | None:
    href = url.href
    if not href.startswith(_WEB_SCHEMES):
        return None
    if "@" in href and url.has_credentials():
        url.username = url.password = ""
        href = url.href
    return href.partition("#")[0]


def _legacy_codec(encoding: str) -> str | None:
    try:
        name = codecs.lookup(_PYTHON_CODECS.get(encoding.lower(), encoding)).name
    except LookupError:
        return None
    return None if name.startswith("utf") else name


def _encode_query(href: str, codec: str) -> str:
    """Browsers send a link's query in the encoding of its page, and its path in UTF-8."""
    path, mark, query = href.partition("#")[0].partition("?")
    # The query has no `#` of its own, so each `&#` here stands for a character the encoding lacks.
    data = _CHARACTER_REFERENCE.sub(rb"%26%23\1%3B", query.encode(codec, "xmlcharrefreplace"))
    return path + mark + quote(data, safe=string.printable.replace("#", ""))


def _normal_escape(match: re.Match[str]) -> str:
    text = match[0]
    if len(text) == 1:
        return quote(text, safe="", errors="replace")
    character = chr(int(text[1:], 16))
    return character if character in _UNRESERVED else text.upper()


def _sortable_number(match: re.Match[str]) -> str:
    digits = match[0].lstrip("0")
    return f"{min(len(digits), 99):02}{digits}"


def _name(parameter: str) -> str:
    return parameter.partition("=")[0]
