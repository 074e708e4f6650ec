"""Writes files.csv and files-missing.csv, and removes the saved files that a site no longer has."""

from crawlerproj.formats.table import csv_rows
from crawlerproj.results.export.files import write_file
from crawlerproj.results.saved_files import FILES_KEPT, saved_files
from crawlerproj.rules.files import FILES_FOLDER
from crawlerproj.store.folder import Folder
from crawlerproj.store.view import RunView

SAVED_LIST, MISSING_LIST = "files.csv", "files-missing.csv"
DOWNLOAD_PATHS = (FILES_FOLDER, SAVED_LIST, MISSING_LIST)

_SAVED_COLUMNS = ("url", "file", "media_type", "bytes", "sha256", "page")
_MISSING_COLUMNS = ("url", "outcome", "reason", "detail", "status", "page")


def write_file_lists(folder: Folder, view: RunView) -> None:
    saved = (
        (it.url, it.file, it.media_type, it.bytes, it.sha256, it.page)
        for it in saved_files(view)
        if it.file
    )
    write_file(folder, SAVED_LIST, csv_rows(_SAVED_COLUMNS, saved))
    missing = ((it.url, *it.fate, it.page) for it in saved_files(view) if it.is_missing)
    write_file(folder, MISSING_LIST, csv_rows(_MISSING_COLUMNS, missing))


def remove_unlisted(folder: Folder, view: RunView) -> None:
    """Removes the files that only earlier runs saved."""
    ours = (name for name in folder.own_files() if name.startswith(FILES_FOLDER))
    folder.remove([name for name in ours if not view.note(FILES_KEPT, name)])
