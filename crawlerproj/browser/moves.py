"""What becomes of a page that tries to leave. The browser never lets it."""

import html
from dataclasses import dataclass

from crawlerproj.browser.jobs import Rendered, RenderFault
from crawlerproj.records import Reason, failed, printable

MOST_RELOADS = 2
_CONTENT_LETTERS = 200  # More than a notice that the page has moved.


@dataclass(frozen=True)
class Move:
    url: str  # With any fragment.
    posts: bool
    reloads: bool

    def spares(self, own_letters: int, *, blank: bool, may_reload: bool) -> bool:
        """Whether the page is worth reading as it stands."""
        if self.reloads and not may_reload:
            return not blank
        return own_letters >= _CONTENT_LETTERS

    def as_link(self) -> str:
        """Markup for a page that was spared, so that the crawl still goes where it led."""
        if self.posts or self.reloads:
            return ""
        return f'<a hidden href="{html.escape(self.url)}"></a>'

    def as_outcome(self) -> Rendered:
        """For a page that has nothing else to offer. Raises `RenderFault`."""
        if self.posts:
            detail = f"it only posts a form, to {printable(self.url)}"
            raise RenderFault(failed(Reason.RENDER_ERROR, detail), transient=False)
        if self.reloads:
            raise RenderFault(failed(Reason.REDIRECT_LOOP, "it keeps reloading"), transient=False)
        return Rendered(moves_to=self.url)
