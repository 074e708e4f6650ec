"""What an address says about being a site's sign-in page."""

import re
from urllib.parse import parse_qsl, unquote

from crawlerproj.urls import split

_NAME = re.compile(
    r"(?:user|wp|account|customer|member|admin)?(?:log|sign)(?:in|on)(?:form|page)?|sso|saml2?"
    r"|auth|authenticate|authorize|anmelden|connexion|iniciarsesion"
)
_COMMANDS = ("action", "do", "mode", "title", "page", "route", "r")
_ENDING = re.compile(r"\.\w{2,6}$|;.*")


def names_sign_in(url: str) -> bool:
    """Whether a URL's path, or the command in its query, is a word for signing in."""
    _, host, target = split(url)
    path, _, query = unquote(target).lower().replace("#", "").partition("?")
    values = (value for name, value in parse_qsl(query) if name in _COMMANDS)
    route = "/".join([path, *values])
    names = [_ENDING.sub("", part).rpartition(":")[2] for part in route.split("/") if part]
    is_host = path == "/" and _NAME.fullmatch(host.partition(".")[0])
    is_named = any(_NAME.fullmatch(re.sub("[-_]", "", name)) for name in names[-2:])
    return bool(is_host) or is_named or names[-2:] in (["session", "new"], ["sessions", "new"])


def leads_back(target: str, page: str) -> bool:
    """Whether a redirect's target has the page in its query, as in `?next=/page`."""
    values = {unquote(value) for _, value in parse_qsl(target.partition("?")[2])}
    return not values.isdisjoint(map(unquote, (page, split(page)[2])))


def form_address(url: str) -> str:
    """A sign-in page's URL less the parameters that differ from one visit to the next."""
    bare, _, query = url.partition("?")
    kept = [f"{name}={value}" for name, value in parse_qsl(query) if name in _COMMANDS]
    return "?".join([bare.rstrip("/"), *sorted(it for it in kept if "=/" not in it)])
