"""What the command line calls: a crawl in its folder, to ask and to export."""

import os
from collections.abc import Iterable
from pathlib import Path

from crawlerproj.errors import UsageError
from crawlerproj.formats import FORMATS
from crawlerproj.inputs.load import validated
from crawlerproj.options import Options
from crawlerproj.results.explain import explain
from crawlerproj.results.files import write_formats
from crawlerproj.results.pages import StoredPages
from crawlerproj.store.folder import Folder
from crawlerproj.urls import origin_of, web_url


class Crawl:
    """The crawl in a folder. Each call opens the ledger anew, so it may be running."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        Folder(self.folder).close()

    def explain(self, url: str) -> str:
        """Why a URL is in or out. A path stands for that path on the first seed's origin."""
        with Folder(self.folder) as folder:
            run = folder.runs.latest()
            if run is None:
                raise UsageError(f"The crawl in {self.folder} has not begun.")
            view = folder.view(run.id)
            if url.startswith("/"):
                url = origin_of(next(view.seed_urls())) + url
            absolute = web_url(validated({"url": [url]})["urls"][0], routes=True)
            assert absolute
            return explain(view, Options.model_validate(run.options), absolute)

    def export(self, formats: str | Iterable[str] | None = None) -> list[Path]:
        """Writes formats from the ledger, with no network. By default, those of the crawl.

        The pages are those of the last run that ended, or else of the unfinished one.
        """
        with Folder(self.folder, lock=True) as folder:
            run = folder.runs.latest_good() or folder.runs.latest_with_pages()
            if run is None:
                raise UsageError(f"The crawl in {self.folder} has no pages to export.")
            options = Options.model_validate(run.options)
            if formats is not None:
                names = formats if isinstance(formats, str) else list(formats)
                options = options.model_copy(update=validated({"formats": names}))
            wanted = [FORMATS[name] for name in options.formats]
            write_formats(folder, StoredPages(folder.view(run.id), options), wanted)
            return [self.folder / form.path for form in wanted]


def open_crawl(folder: str | os.PathLike[str]) -> Crawl:
    """Raises `UsageError` if the folder holds no crawl."""
    return Crawl(folder)
