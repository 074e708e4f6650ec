"""Writes a folder's files, each whole or not at all."""

import contextlib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import orjson

from crawlerproj.errors import UsageError
from crawlerproj.formats import Format, Pages
from crawlerproj.formats.base import Chunks
from crawlerproj.formats.chunks import CHUNKS
from crawlerproj.results.export.pages import StoredPages
from crawlerproj.store.folder import Folder

_PARTIAL = ".crawlerproj.partial"


def write_file(folder: Folder, name: str, content: Chunks) -> None:
    folder.check_free([name])
    folder.claim([name])
    _replace(folder, name, content)


def write_formats(folder: Folder, pages: Pages, formats: Collection[Format]) -> None:
    folder.check_free(_names(pages, formats))
    folder.claim(_names(pages, formats))
    for form in formats:
        for name, content in form.files(pages):
            if form.is_folder:
                _replace_if_changed(folder, name, b"".join(content))
            else:
                _replace(folder, name, content)
    if CHUNKS in formats and isinstance(pages, StoredPages):
        _keep_chunk_ids(folder, pages.run)


def write_formats_elsewhere(path: Path, pages: StoredPages, formats: Collection[Format]) -> None:
    """Writes formats to a folder with no crawl, whose ledger lists only which files are ours."""
    with Folder(path, lock=True, create=True) as folder:
        if folder.runs.latest():
            raise UsageError(f"{path} holds another crawl. Choose another `out`.")
        pages.beside_saved_files = False
        write_formats(folder, pages, formats)
        remove_gone(folder, pages, formats)


def remove_gone(folder: Folder, pages: Pages, formats: Iterable[Format]) -> None:
    """From a format with a file for each page, removes the pages that only earlier runs had."""
    for form in formats:
        if form.is_folder:
            gone = {name for name in folder.own_files() if name.startswith(form.path)}
            gone.difference_update(form.names(pages))
            folder.remove(gone)


def earlier_files(folder: Folder, written: Collection[str]) -> list[str]:
    """The formats that an earlier run wrote and this one didn't, which could pass for current."""
    ours = {"".join(name.partition("/")[:2]) for name in folder.own_files()}
    return sorted(name for name in ours.difference(written) if (folder.path / name).exists())


def _names(pages: Pages, formats: Iterable[Format]) -> Iterator[str]:
    return (name for form in formats for name in form.names(pages))


def _keep_chunk_ids(folder: Folder, number: int) -> None:
    """Records what chunks.jsonl holds, for `diff`, if this is the run's own folder."""
    if run := folder.runs.numbered(number):
        with folder.writing(), (folder.path / CHUNKS.path).open("rb") as lines:
            chunks = ((chunk["id"], chunk["url"]) for chunk in map(orjson.loads, lines))
            folder.chunk_ids(run.id).keep(chunks, run.started_at)


def _replace_if_changed(folder: Folder, name: str, content: bytes) -> None:
    """Leaves a file that is the same alone, so that what syncs or indexes the folder does too."""
    with contextlib.suppress(OSError):
        if (folder.path / name).read_bytes() == content:
            return
    _replace(folder, name, [content])


def _replace(folder: Folder, name: str, content: Chunks) -> None:
    partial, path = folder.path / _PARTIAL, folder.path / name
    try:
        with folder.writing():
            with partial.open("wb", buffering=1 << 18) as file:
                file.writelines(content)
            if Path(name).parent.name:
                path.parent.mkdir(parents=True, exist_ok=True)
            partial.replace(path)
    except BaseException:
        with contextlib.suppress(OSError):
            partial.unlink()
        raise
