"""Parses JSON request bodies strictly, and builds JSON and download responses."""

from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

import orjson
from fastapi import Request, Response
from fastapi.responses import FileResponse
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException

from crawlerproj.service.errors import invalid_value
from crawlerproj.service.results.downloads import File
from crawlerproj.service.settings import MAX_BATCH_URLS

# No HTML among them: a crawled page must never be a live page of our origin.
_MEDIA_TYPES = {
    ".json": "application/json",
    ".jsonl": "application/x-ndjson",
    ".csv": "text/csv",
    ".md": "text/markdown",
    ".txt": "text/plain",
    ".parquet": "application/vnd.apache.parquet",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_MAX_VALUES = MAX_BATCH_URLS + 10_000
_MAX_LEVELS = 32


class _StrictRequest(Request):
    async def json(self) -> Any:
        value = orjson.loads(await self.body())
        if excess := _exceeded_limit(value):
            raise HTTPException(400, f"The body {excess}.")  # FastAPI lets no other error through.
        return value


class JsonRoute(APIRoute):
    """A route that rejects the lone surrogates, NaN and deep nesting that Python's JSON allows."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_strictly(request: Request) -> Response:
            return await handle(_StrictRequest(request.scope, request.receive))

        return handle_strictly


def parse_json(text: str | bytes, name: str = "") -> Any:
    """Parses JSON within the limits on size and nesting. Raises `ApiError`.

    `name` is the form field that held the text, if it wasn't the whole body.
    """
    subject = "" if name else "The body "
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise invalid_value(name, f"{subject}is not valid JSON: {error}") from None
    if excess := _exceeded_limit(value):
        raise invalid_value(name, subject + excess)
    return value


def _exceeded_limit(value: object) -> str | None:
    """Returns a message if a JSON value holds too many values or is nested too deeply.

    Validation makes an error for each bad value, and millions of them would stall the loop.
    """
    level, count = [value], 0
    for _ in range(_MAX_LEVELS):
        containers = [item for item in level if isinstance(item, list | dict)]
        count += sum(map(len, containers))
        if count > _MAX_VALUES:
            return f"holds too many values: a job has at most {MAX_BATCH_URLS:,} URLs"
        level = [
            item for it in containers for item in (it.values() if isinstance(it, dict) else it)
        ]
    return "is nested too deeply" if level else None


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
