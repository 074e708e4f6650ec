"""The URLs that a crawl starts from."""

import base64
from dataclasses import dataclass, field
from urllib.parse import unquote_to_bytes

from crawlerproj.inputs.url_lists import read_url_list
from crawlerproj.options import Options
from crawlerproj.urls import host_of, origin_of, web_url


@dataclass(frozen=True)
class Seeds:
    # In the order given, without logins, repeats, or fragments that are no routes.
    urls: list[str]
    # Origin to Authorization header, for seeds that were typed with `user:password@`.
    logins: dict[str, str] = field(default_factory=dict, repr=False)


def read_seeds(options: Options) -> Seeds:
    """`urls`, then those in `urls_file`. Raises `UsageError` for a file that can't be used."""
    listed = read_url_list(options.urls_file) if options.urls_file else []
    urls: dict[str, None] = {}
    logins: dict[str, str] = {}
    for typed in (*options.urls, *listed):
        url = web_url(typed, routes=options.render != "never")
        assert url is not None, "seeds are validated as they are read"
        urls[url] = None
        if login := host_of(typed).rpartition("@")[0]:
            logins.setdefault(origin_of(url), _basic_authorization(login))
    return Seeds(list(urls), logins)


def _basic_authorization(login: str) -> str:
    user, _, password = login.partition(":")
    return "Basic " + base64.b64encode(unquote_to_bytes(f"{user}:{password}")).decode()
