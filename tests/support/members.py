"""A site that only its members can read."""

import secrets
import threading
from http.cookies import SimpleCookie
from urllib.parse import parse_qs

from .replies import Reply, Request, Route, redirect

PASSWORD = " open sesamé&"
FORM = """<title>Sign in</title><main><h1>Sign in</h1><form method="post" action="{action}">
<input type="hidden" name="token" value="t-1"><input name="user">
<input type="password" name="password"><button>Go</button></form></main>"""


class Members:
    """A session lasts for `lifetime` pages. A visitor without one gets `wall`."""

    def __init__(self, lifetime: int = 1000, wall: Route | None = None) -> None:
        self.sessions: dict[str, int] = {}
        self.attempts, self.password = 0, PASSWORD
        self._lifetime, self._lock = lifetime, threading.Lock()
        self._wall = wall or (lambda request: redirect(f"/enter?next={request.path}"))

    def open_session(self) -> str:
        self.sessions[name := secrets.token_hex(8)] = self._lifetime
        return name

    def routes(self, pages: dict[str, Route]) -> dict[str, Route]:
        guarded = {path: self._guarded(route) for path, route in pages.items()}
        return guarded | {"/enter": FORM.format(action="/session"), "/session": self._sign_in}

    def _guarded(self, route: Route) -> Route:
        def answer(request: Request) -> Route:
            cookie = SimpleCookie(request.headers["Cookie"] or "").get("session")
            with self._lock:
                if not (cookie and self.sessions.get(cookie.value)):
                    return self._wall
                self.sessions[cookie.value] -= 1
            return route

        return answer

    def _sign_in(self, request: Request) -> Route:
        self.attempts += 1
        sent = parse_qs((request.body or b"").decode())
        if sent != {"token": ["t-1"], "user": ["ann"], "password": [self.password]}:
            return FORM.format(action="/session")
        cookie = f"session={self.open_session()}; Path=/; HttpOnly"
        return Reply("Welcome", headers={"Set-Cookie": cookie})


def login_at(url: str, password: str = PASSWORD) -> dict[str, object]:
    return {"url": url, "fields": {"user": "ann", "password": password}}
