"""The files that `download` saved or could not save: their lists, and the file of each URL."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from crawlerproj.records import Fate, Outcome
from crawlerproj.results.links import Links
from crawlerproj.store.codec import to_fate
from crawlerproj.store.tasks import task_name
from crawlerproj.store.view import RunView

FILES = "files"  # The topic of notes and of memos, each a `SavedFile` under its `task_name`.
FILES_KEPT = "files kept"  # The topic of notes that are named by the files which a run lists.
NOT_WANTED = Fate(Outcome.SKIPPED)  # It turned out to be of another type.


class SavedFile(NamedTuple):
    """A URL that may be a wanted file, and what became of it.

    One that failed still has a `file` if an earlier run's copy stands in.
    """

    url: str
    page: str | None
    is_expected: bool  # To be of a wanted type, and so missed if it fails.
    fate: Fate = Fate(Outcome.QUEUED)
    file: str = ""  # Relative to the crawl's folder.
    media_type: str = ""
    bytes: int = 0
    sha256: str = ""
    served_from: str = ""  # Where its redirects ended, which the next two belong to.
    etag: str = ""
    modified: str = ""

    @property
    def is_missing(self) -> bool:
        return self.fate.reason is not None

    def to_note(self) -> dict[str, Any]:
        return self._asdict() | {"fate": list(self.fate)}

    @classmethod
    def from_note(cls, note: dict[str, Any]) -> "SavedFile":
        return cls(**note)._replace(fate=to_fate(*note["fate"]))


def saved_files(view: RunView) -> Iterator[SavedFile]:
    """All of a run's files, saved or not, by host and URL."""
    return map(SavedFile.from_note, view.tasks(FILES).values())


def file_of(view: RunView, links: Links, url: str) -> str | None:
    """The saved file that an image's or a link's URL leads to, relative to the crawl's folder."""
    note = view.note(FILES, task_name(url.partition("#")[0]))
    if note is None and (entry := view.find(links.key_of(url))):
        note = view.note(FILES, task_name(links.end_of(entry).url))
    return (note and note["file"]) or None
