"""context.rewritten.md, put together from the model's replies in the ledger."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from crawlerproj.formats import Pages
from crawlerproj.formats.boilerplate import trimmed
from crawlerproj.formats.markdown import context_header, context_section
from crawlerproj.models.condensing import pieces_of
from crawlerproj.results.files import write_file
from crawlerproj.store.folder import Folder

REWRITTEN = "context.rewritten.md"
REPLIES = "rewrite"  # The topic of the ledger's memos,
ERRORS = "rewrite_errors"  # and that of the run's notes.


def write_rewritten(folder: Folder, run: int, pages: Pages, model: str) -> dict[str, Any]:
    """Gives the report's account of it."""
    memos = folder.memos(run)
    counts = Counter(rewritten=0, kept=0, characters_before=0, characters_after=0)

    def condensed(markdown: str) -> str | None:
        pieces = pieces_of(markdown)
        if not any(piece.is_worth_asking for piece in pieces):
            return markdown
        parts = []
        for piece in pieces:
            reply = memos.peek(REPLIES, piece.key(model)) if piece.is_worth_asking else piece.text
            if reply is None:
                return None
            parts.append(piece.condensed(reply))
        return "\n\n".join(parts)

    def content() -> Iterator[bytes]:
        yield context_header(pages)
        for record, before in trimmed(pages, "markdown"):
            after = condensed(before)
            counts["kept" if after is None else "rewritten"] += 1
            counts.update(characters_before=len(before), characters_after=len(after or before))
            yield context_section(record, after or before)

    write_file(folder, REWRITTEN, content())
    return {**counts, "errors": folder.view(run).notes(ERRORS).get("pages", {})}
