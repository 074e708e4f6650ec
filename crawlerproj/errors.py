"""Faults that reach the user as one message and an exit status, never as a traceback."""


class CrawlError(Exception):
    """A fault whose message is written for the user."""

    exit_status = 1


class UsageError(CrawlError, ValueError):
    """The options, an input file or the folder can't be used. No request was made."""

    exit_status = 2


class StorageError(CrawlError):
    """The ledger or an output file could not be read or written."""


class DamagedLedger(StorageError):
    """The ledger's file is cut short or corrupt."""

    exit_status = 2

    def __init__(self, path: object, cause: str) -> None:
        super().__init__(path, cause)

    def __str__(self) -> str:
        return (
            f"The ledger {self.args[0]} is damaged: {self.args[1]}. Restore it from a copy,"
            " or crawl again with `fresh` (--fresh), which starts a new one."
        )


class DamagedRecord(StorageError):
    """Something in the ledger, such as a page's record, is not as it was written."""


class LeftBehind(CrawlError):
    """While a worker was silent, the others ended its crawl or began it anew."""

    def __str__(self) -> str:
        return "The crawl has gone on without this worker, which was silent."
