"""The generated site as a single-page app: every page is one shell, filled by a request."""

from dataclasses import dataclass

from generated_site import GeneratedSite

SHELL = b"""<!doctype html><html lang="en"><head><meta charset="utf-8"><title>App</title>
<link rel="stylesheet" href="/app.css"><script defer src="/app.js"></script></head>
<body><div id="root"></div></body></html>"""
ASSETS = {
    "/app.css": b"body { margin: 2em auto; max-width: 50em }",
    "/app.js": b"""
        fetch("/api" + location.pathname).then(reply => reply.text()).then(html => {
          const page = new DOMParser().parseFromString(html, "text/html");
          document.title = page.title;
          document.getElementById("root").append(...page.body.childNodes);
        });
    """,
}


@dataclass(frozen=True)
class ScriptSite(GeneratedSite):
    def read(self, path: str) -> bytes | None:
        if path.startswith("/api/"):
            return super().read(path.removeprefix("/api"))
        return SHELL if super().read(path) else ASSETS.get(path)
