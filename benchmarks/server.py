"""Serves a site on loopback from a process of its own, whose work is not billed to the crawler."""

import asyncio
import mimetypes
import multiprocessing
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_long
from multiprocessing.synchronize import Event
from pathlib import Path

from aiohttp import web
from generated_site import GeneratedSite


def new_counter() -> c_long:
    """One that the server's process shares."""
    return multiprocessing.get_context("spawn").RawValue(c_long)


@contextmanager
def serving(site: GeneratedSite | Path, served: c_long | None = None) -> Iterator[str]:
    """Serve a generated site or a folder, and give its origin. `served` counts the pages."""
    context = multiprocessing.get_context("spawn")
    ready, served = context.Event(), new_counter() if served is None else served
    with socket.create_server(("127.0.0.1", 0), backlog=256) as listener:
        process = context.Process(target=_serve, args=(site, listener, ready, served), daemon=True)
        process.start()
        try:
            if not ready.wait(timeout=30):
                raise SystemExit("The site's server did not start.")
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            process.terminate()
            process.join()


def _serve(
    site: GeneratedSite | Path, listener: socket.socket, ready: Event, served: c_long
) -> None:
    async def answer(request: web.BaseRequest) -> web.Response:
        path = request.path
        body = _read_file(site, path) if isinstance(site, Path) else site.read(path)
        if body is None:
            return web.Response(status=404)
        served.value += 1
        media_type = "text/html" if path.endswith("/") else mimetypes.guess_type(path)[0]
        return web.Response(body=body, content_type=media_type)

    async def run() -> None:
        handler = web.Server(answer, access_log=None)
        server = await asyncio.get_running_loop().create_server(handler, sock=listener)
        ready.set()
        await server.serve_forever()

    asyncio.run(run())


def _read_file(folder: Path, path: str) -> bytes | None:
    file = folder / path.lstrip("/") / ("index.html" if path.endswith("/") else "")
    return file.read_bytes() if ".." not in Path(path).parts and file.is_file() else None
