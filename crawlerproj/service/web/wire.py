"""Bodies in and out: JSON, uploads and downloads."""

from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

import orjson
from fastapi import Request, Response
from fastapi.responses import FileResponse
from fastapi.routing import APIRoute

from crawlerproj.service.downloads import File
from crawlerproj.service.faults import invalid_value

# No HTML among them: a crawled page must never be a live page of our origin.
_MEDIA_TYPES = {
    ".json": "application/json",
    ".jsonl": "application/x-ndjson",
    ".csv": "text/csv",
    ".md": "text/markdown",
    ".txt": "text/plain",
}


class _StrictRequest(Request):
    async def json(self) -> Any:
        return orjson.loads(await self.body())


class JsonRoute(APIRoute):
    """Refuses lone surrogates, NaN and endless nesting, which Python's own parser lets in."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_strictly(request: Request) -> Response:
            return await handle(_StrictRequest(request.scope, request.receive))

        return handle_strictly


def json_of(text: str | bytes, name: str = "") -> Any:
    """Raises `Refusal`. `name` is that of the field that held it, if it isn't the body."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        subject = "is" if name else "The body is"
        raise invalid_value(name, f"{subject} not valid JSON: {error}") from None


def json_response(
    content: object, status: int = 200, headers: dict[str, str] | None = None
) -> Response:
    return Response(orjson.dumps(content), status, headers, "application/json")


def attachment(file: File) -> Response:
    headers = {
        "Content-Disposition": f'attachment; filename="{file.name}"',
        "Content-Security-Policy": "sandbox; default-src 'none'",
    }
    media_type = _MEDIA_TYPES.get(Path(file.name).suffix, "application/octet-stream")
    if isinstance(file.content, Path):
        return FileResponse(file.content, headers=headers, media_type=media_type)
    return Response(file.content, headers=headers, media_type=media_type)
