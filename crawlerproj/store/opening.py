"""Opens a crawl's folder with its ledger, wherever that is."""

from pathlib import Path

from crawlerproj.errors import UsageError
from crawlerproj.store.folder import Folder


def open_folder(
    path: Path,
    store: str | None,
    crawl_id: str | None,
    *,
    lock: bool = False,
    create: bool = False,
    fresh: bool = False,
) -> Folder:
    if store is None:
        return Folder(path, lock=lock, create=create, fresh=fresh)
    assert crawl_id
    try:
        from crawlerproj.store.postgres.folder import SharedFolder
    except ImportError as error:
        raise UsageError(
            f"store needs the postgres extra ({str(error).splitlines()[0]})."
            " Install it with: pip install 'crawlerproj[postgres]'"
        ) from None
    return SharedFolder(path, store, crawl_id, lock=lock, create=create)
