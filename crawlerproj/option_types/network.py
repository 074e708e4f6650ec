"""URLs, hosts, proxies and credentials.

Messages here never quote a header, a cookie or a login, because they end up in logs.
"""

import ipaddress
import re
from collections.abc import Mapping
from urllib.parse import unquote

import can_ada

from crawlerproj.option_types.strings import UNSENDABLE, quoted, split_pairs

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:/|(?:https?|mailto|tel|javascript|data|about):", re.I)
_AUTHORITY = re.compile(r"[^/?#\\]*")
_HOSTNAME = re.compile(r"(?:[a-z0-9_-]+\.)*[a-z0-9_-]+\.?|\[[0-9a-f:]+\]")
_DOMAIN_ENDING = re.compile(r"\.(?:[a-z]{2,}|xn--[a-z0-9-]+)\.?$")
_FILE_ENDING = re.compile(
    r"\.(?:txt|[ct]sv|xlsx?|json|toml|xml|html?|php|aspx?|url|pdf|png|jpe?g)$"
)
_JOINED_URLS = re.compile(r"[^?#]*[,;]https?://", re.IGNORECASE)
_SERVER = r"(?:\[[0-9A-Fa-f:.]+\]|[\w.%-]*)(?::\d+)?"
_STORE = re.compile(
    rf"postgres(?:ql)?://(?:[^\s/?#@]*@)?{_SERVER}(?:,{_SERVER})*(?:/[^\s?#@]*)?(?:\?[^\s#@]*)?"
)
_SOCKS = ("socks:", "socks4:", "socks4a:", "socks5:", "socks5h:")
_SECRET_PARAMETER = re.compile("password|secret|_key$")
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_COOKIE_NAME = re.compile(r"[!-:<>-~]+")


def seed_url(text: str) -> str:
    """The absolute URL that a person means by `text`, with any login and fragment.

    Raises `ValueError` for what is not a web address.
    """
    text = text.strip()
    if "\n" in text or _JOINED_URLS.match(text):
        raise ValueError(f"{quoted(text)} is several URLs; separate them with whitespace")
    url = _parse(text) if _SCHEME.match(text) else _parse_without_scheme(text.removeprefix("//"))
    if url is not None and url.protocol not in ("http:", "https:"):
        raise ValueError(f"{quoted(text)} is not an http or https URL")
    if url is None or not _HOSTNAME.fullmatch(url.hostname):
        is_file = _FILE_ENDING.search(text) and not _SCHEME.match(text)
        advice = "; a file of URLs goes in urls_file, and one of options in config" * bool(is_file)
        raise ValueError(f"{quoted(text)} is not a URL such as https://example.com/{advice}")
    return url.href


def without_login(url: str) -> str:
    """A valid URL less any `user:password@`."""
    return re.sub(r"(?<=://)[^/]*@", "", url, count=1) if "@" in url.split("/")[2] else url


def _parse(text: str) -> can_ada.URL | None:
    try:
        return can_ada.parse(text)
    except (ValueError, TypeError):  # TypeError is for bytes of argv that were not text.
        return None


def _parse_without_scheme(text: str) -> can_ada.URL | None:
    """Stricter than a browser, to which a stray word, number or e-mail address is a host."""
    authority = _AUTHORITY.findall(text)[0]
    url = _parse("https://" + text)
    if url is None or not authority or "@" in authority:
        return None
    name = url.hostname
    if _DOMAIN_ENDING.search(name) and not name.endswith(".localhost"):
        return None if _FILE_ENDING.search(name) else url
    if _is_address(name):
        return _parse("http://" + text) if authority.startswith((name, "[")) else None
    if name.rpartition(".")[2] == "localhost":
        return _parse("http://" + text)
    return url if re.search(r":\d+$", authority) else None


def _is_address(hostname: str) -> bool:
    try:
        ipaddress.ip_address(hostname.strip("[]"))
    except ValueError:
        return False
    return True


def split_urls(text: str) -> list[str]:
    if re.search(r"[,;]\s+\S", text):
        raise ValueError("separate URLs with whitespace alone, since a URL may hold commas")
    return text.split()


def split_header(text: str) -> dict[str, str]:
    return split_pairs([text], ":", "'Name: value'")


def split_cookies(text: str) -> dict[str, str]:
    return split_pairs(re.sub(r"(?i)^cookie:", "", text).split(";"), "=", "'a=b; c=d'")


def _sendable_map(value: object, valid_name: re.Pattern[str]) -> dict[str, str]:
    if not isinstance(value, Mapping):
        raise ValueError("should be a map of names to values")
    checked = {}
    for name, item in value.items():
        # A name that is invalid is often a value in the wrong place, so it isn't shown either.
        if not isinstance(name, str) or not valid_name.fullmatch(name):
            raise ValueError("a name is empty, or holds a space or another character it may not")
        if isinstance(item, bool) or not isinstance(item, str | int):
            raise ValueError(f"the value of {name} should be a string")
        if UNSENDABLE.search(str(item)):
            raise ValueError(f"the value of {name} holds a line break or a control character")
        checked[name] = str(item).strip()
    return checked


def valid_headers(value: object) -> dict[str, str]:
    return _sendable_map(value, _HEADER_NAME)


def valid_cookies(value: object) -> dict[str, str]:
    cookies = _sendable_map(value, _COOKIE_NAME)
    for name, item in cookies.items():
        if ";" in item:
            raise ValueError(f"the value of {name} holds a semicolon, which ends a cookie")
    return cookies


def valid_proxy(text: str) -> str:
    text = text.strip()
    url = _parse(text if "://" in text else "http://" + text)
    if url is not None and url.protocol not in ("http:", "https:", *_SOCKS):
        raise ValueError("only http, https, socks4 and socks5 proxies are supported")
    if url is None or not url.hostname or url.pathname not in ("", "/") or url.search or url.hash:
        raise ValueError(
            "should be like http://host:3128 or http://user:password@host:3128, "
            "with any / ? or # in the password percent-encoded"
        )
    if url.protocol in _SOCKS and not unquote(url.username + url.password).isascii():
        raise ValueError("a SOCKS proxy's user and password must be ASCII")
    if url.protocol in _SOCKS and not url.port:
        url.port = "1080"
    return url.href.removesuffix("/")


def valid_endpoint(text: str) -> str:
    url = _parse(text.strip())
    if url is None or url.protocol not in ("http:", "https:"):
        raise ValueError("should be like http://localhost:8080/v1 or https://api.example.com/v1")
    if url.username or url.password:
        raise ValueError("may not hold a login; the key goes in CRAWLERPROJ_LLM_KEY")
    return url.href.partition("#")[0]


def without_query(url: str) -> str:
    return url.partition("?")[0]


def valid_store(text: str) -> str:
    """Stricter than libpq, which would take part of a mistyped password for a host, and name it."""
    if not _STORE.fullmatch(text := text.strip()) or re.search(r"%(?![0-9A-Fa-f]{2})", text):
        raise ValueError(
            "should be like postgresql://user:password@host:5432/database, "
            "with any @ / ? # or % in the password percent-encoded"
        )
    return text


def without_password(store: str) -> str:
    address, _, query = re.sub(r"(?<=://)([^/@:]*):[^/@]*@", r"\1@", store).partition("?")
    names = ((pair, unquote(pair.partition("=")[0])) for pair in query.split("&"))
    kept = [pair for pair, name in names if pair and not _SECRET_PARAMETER.search(name)]
    return address + "?" * bool(kept) + "&".join(kept)


def valid_crawl_id(text: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,127}", text):
        raise ValueError(f"{quoted(text)} is not a name of up to 128 letters, digits, - _ and .")
    return text


def valid_host(text: str) -> str:
    text = text.strip()
    url = None if re.search(r"[/@?#\\]", text) else _parse("http://" + text)
    if url is None or not _HOSTNAME.fullmatch(url.hostname):
        raise ValueError(f"{quoted(text)} is not a host such as example.com or localhost:8000")
    # The parser drops port 80, which would widen the host.
    port = re.search(r":([0-9]+)$", text)
    return f"{url.hostname}:{int(port[1])}" if port else url.hostname
