"""context.rewritten.md, put together from the model's replies in the ledger."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from crawlerproj.formats import Pages
from crawlerproj.formats.boilerplate import trimmed
from crawlerproj.formats.markdown import context_header, context_section
from crawlerproj.models.condensing import Piece, pieces_of
from crawlerproj.results.export.files import write_file
from crawlerproj.store.folder import Folder

REWRITTEN = "context.rewritten.md"
REPLIES = "rewrite"  # The topic of the ledger's memos,
ERRORS = "rewrite_errors"  # and that of the run's notes.


def write_rewritten(folder: Folder, run: int, pages: Pages, model: str) -> dict[str, Any]:
    """Writes the rewritten document, and returns what the report says about it."""
    memos = folder.memos(run)
    counts = Counter(rewritten=0, unchanged=0, kept=0, characters_before=0, characters_after=0)

    def condensed(markdown: str) -> str | None:
        pieces = pieces_of(markdown)
        replies = [
            memos.peek(REPLIES, piece.key(model)) if piece.is_worth_asking else piece.text
            for piece in pieces
        ]
        if None in replies:
            return None
        if replies == [piece.text for piece in pieces]:
            return markdown
        return "\n\n".join(map(Piece.condensed, pieces, replies))

    def content() -> Iterator[bytes]:
        yield context_header(pages)
        for record, before in trimmed(pages, "markdown"):
            after = condensed(before)
            counts[
                "kept" if after is None else "unchanged" if after == before else "rewritten"
            ] += 1
            counts.update(characters_before=len(before), characters_after=len(after or before))
            yield context_section(record, after or before)

    write_file(folder, REWRITTEN, content())
    return {**counts, "errors": folder.view(run).notes(ERRORS).get("pages", {})}
