"""How much of two manuals' HTML editions their PDFs keep, and how fast they are read.

Needs Debian's packages developers-reference and maint-guide.
"""

import re
import time
import unicodedata
from pathlib import Path

import turbohtml

from crawlerproj.extract import ExtractOptions, parse_body
from crawlerproj.records import Body

_SHARE = Path("/usr/share")
_MANUALS = {
    "developers-reference/developers-reference.pdf": "developers-reference/*.html",
    "doc/maint-guide/maint-guide.en.pdf": "doc/maint-guide/html/*.en.html",
}


def phrases(text: str) -> set[tuple[str, ...]]:
    text = re.sub("[⁰¹²³⁴-⁹]", " ", text)
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower())
    return {tuple(words[at : at + 4]) for at in range(len(words) - 3)}


def main() -> None:
    for name, pages in _MANUALS.items():
        wanted: set[tuple[str, ...]] = set()
        for page in _SHARE.glob(pages):
            document = turbohtml.parse(page.read_text("utf-8"))
            document.remove("sup")  # The editions number their footnotes differently.
            for paragraph in document.select("p"):
                wanted |= phrases(paragraph.text)
        body, started = Body((_SHARE / name).read_bytes(), "application/pdf"), time.monotonic()
        fields = parse_body(body, "https://example.com/", ExtractOptions(text=True)).fields
        seconds = time.monotonic() - started
        assert fields
        # A PDF prints a link's address in brackets, where a web page hides it.
        without_addresses = re.sub(r"\(\s*(?:https?|ftp)://[^)]*\)", " ", fields["text"])
        as_read = phrases(fields["text"])
        kept = len(wanted & (as_read | phrases(without_addresses))) / len(wanted)
        print(
            f"{name}: {len(fields['page_offsets'])} pages in {seconds:.1f} s keep {kept:.1%} of "
            f"{len(wanted):,} phrases ({len(wanted & as_read) / len(wanted):.1%} with printed URLs)"
        )


if __name__ == "__main__":
    main()
