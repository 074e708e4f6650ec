"""Writes a folder's files, each whole or not at all."""

import contextlib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from crawlerproj.formats import Format, Pages
from crawlerproj.formats.base import Chunks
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
            _replace(folder, name, content)


def remove_stale(
    folder: Folder, pages: Pages, formats: Collection[Format], keep: Iterable[str]
) -> None:
    """Removes what an earlier run wrote and this one didn't, which would pass for current."""
    stale = set(folder.own_files())
    stale.difference_update(keep, _names(pages, formats))
    folder.remove(stale)


def _names(pages: Pages, formats: Iterable[Format]) -> Iterator[str]:
    return (name for form in formats for name in form.names(pages))


def _replace(folder: Folder, name: str, content: Chunks) -> None:
    partial, path = folder.path / _PARTIAL, folder.path / name
    try:
        with folder.writing():
            with partial.open("wb", buffering=1 << 18) as file:
                file.writelines(content)
            if Path(name).parent.name:
                path.parent.mkdir(exist_ok=True)
            partial.replace(path)
    except BaseException:
        with contextlib.suppress(OSError):
            partial.unlink()
        raise
