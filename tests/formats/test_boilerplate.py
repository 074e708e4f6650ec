"""Blocks that repeat at the edges of a site's pages."""

from crawlerproj.formats.boilerplate import Boilerplate


def trim(*contents, host="example.com"):
    pages = [(f"https://{host}/{number}", content) for number, content in enumerate(contents)]
    boilerplate = Boilerplate(pages)
    return [boilerplate.trim(url, content) for url, content in pages]


def test_repeated_blocks_go_from_both_ends_and_stay_in_the_middle():
    pages = [f"Sale!\n\nMenu\n\n# {n}\n\nSale!\n\nText {n}\n\nLegal" for n in "abc"]

    assert trim(*pages) == [f"# {n}\n\nSale!\n\nText {n}" for n in "abc"]


def test_what_only_half_of_the_pages_share_stays():
    pages = [f"Item {n}\n\n{'In stock' if n % 2 else 'Sold out'}" for n in range(8)]

    assert trim(*pages) == pages


def test_two_pages_are_not_a_pattern():
    assert trim("One\n\nLegal", "Two\n\nLegal") == ["One\n\nLegal", "Two\n\nLegal"]


def test_code_is_never_cut():
    pages = [f"```\nimport os\n\nprint({n})\n\nexit()\n```" for n in range(4)]

    assert trim(*pages) == pages


def test_a_page_of_nothing_but_repeats_is_kept_whole():
    assert trim("A\n\nLegal", "B\n\nLegal", "Legal")[2] == "Legal"


def test_a_repeated_heading_stays_over_its_own_text():
    pages = [f"Menu\n\n## Name\n\nCommand {n}" for n in range(3)]

    assert trim(*pages)[0] == "## Name\n\nCommand 0"


def test_a_link_to_the_top_of_each_page_is_one_block():
    pages = [f"Text {n}\n\n[Top](https://example.com/{n}#top)" for n in range(3)]

    assert trim(*pages) == ["Text 0", "Text 1", "Text 2"]


def test_each_host_has_its_own_boilerplate():
    small = [(f"https://small.example/{n}", f"Text {n}\n\nLegal") for n in range(3)]
    large = [(f"https://large.example/{n}", f"Other {n}") for n in range(20)]
    boilerplate = Boilerplate(small + large)

    assert boilerplate.trim(*small[0]) == "Text 0"
    assert boilerplate.trim("https://large.example/x", "Other\n\nLegal") == "Other\n\nLegal"


def test_code_is_not_cut_from_plain_text():
    pages = [(f"https://example.com/{n}", f"print({n})\n\nexit()\n\nLegal") for n in range(4)]

    trimmed = Boilerplate(pages).trim(*pages[0], code="print(0)\n\nexit()")

    assert trimmed == "print(0)\n\nexit()"
