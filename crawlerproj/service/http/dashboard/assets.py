"""Serves the dashboard's style sheets, scripts and icon."""

import hashlib
from importlib.resources import files
from pathlib import PurePath

from fastapi import APIRouter, Response

from crawlerproj.service.errors import not_found
from crawlerproj.service.http.middleware import STATIC

router = APIRouter()

_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_CONTENTS = {
    file.name: file.read_bytes()
    for file in (files(__package__) / "static").iterdir()
    if PurePath(file.name).suffix in _MEDIA_TYPES
}
_VERSIONS = {name: hashlib.sha256(data).hexdigest()[:12] for name, data in _CONTENTS.items()}


def asset_url(name: str) -> str:
    """Returns a static file's URL, which changes with its content so it can be cached for good."""
    return f"{STATIC}{name}?v={_VERSIONS[name]}"


@router.get(STATIC + "{name}")
async def asset(name: str) -> Response:
    if name not in _CONTENTS:
        raise not_found("file")
    headers = {"Cache-Control": "public, max-age=31536000, immutable"}
    return Response(_CONTENTS[name], 200, headers, _MEDIA_TYPES[PurePath(name).suffix])
