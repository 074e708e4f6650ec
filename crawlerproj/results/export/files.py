"""Writes a folder's files, each whole or not at all."""

import contextlib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from crawlerproj.errors import UsageError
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


def write_formats_elsewhere(path: Path, pages: Pages, formats: Collection[Format]) -> None:
    """Writes formats to a folder with no crawl, whose ledger lists only which files are ours."""
    with Folder(path, lock=True, create=True) as folder:
        if folder.runs.latest():
            raise UsageError(f"{path} holds another crawl. Choose another `out`.")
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
