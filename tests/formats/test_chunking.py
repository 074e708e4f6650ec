"""Chunks, their anchors, and the names and links of md/."""

import random

import pytest

from crawlerproj.extract import heading_anchors
from crawlerproj.formats import md_file
from crawlerproj.formats.chunking import chunks_of
from crawlerproj.formats.md import with_relative_links
from crawlerproj.records import Body

URL = "https://example.com/a"


def chunks(markdown, size=512, anchors=(), **fields):
    return list(chunks_of({"url": URL, "markdown": markdown, **fields}, size, anchors=anchors))


def paragraph(seed, words=30):
    chosen = random.Random(seed).choices(["tide", "ferry", "harbour", "rope", "gull"], k=words)
    return f"{seed} {' '.join(chosen)}."


def test_a_chunk_has_the_plain_words_of_the_headings_above_it():
    found = chunks(
        "Intro\n\n# The `__init__` [file](https://a.example/x_(y))\n\n## **One** \\* 2\n\nA\n\n"
        "```sh\n# no heading\n\nls\n```\n\nTwo\n---\n\nB\n\n## Empty"
    )
    top = "The __init__ file"
    assert [it.headings for it in found] == [[], [top, "One * 2"], [top, "Two"], [top, "Empty"]]


def test_plain_text_has_no_headings():
    assert chunks("# a comment\n\nb", media_type="text/plain")[0].headings == []


@pytest.mark.parametrize("indent", ["", "  ", "> "])
def test_code_that_fits_is_whole_even_within_a_block_that_does_not(indent):
    code = "\n".join(indent + line for line in ["````py", "a = 1", "", "```", "b = 2", "````"])
    lines = "\n".join(indent + paragraph(number, 8) for number in range(9))
    assert sum(code in it.text for it in chunks(f"{lines}\n{code}\n{lines}", 32)) == 1


def test_each_piece_of_long_code_has_its_fences():
    lines = [f"run({number})" for number in range(200)]
    found = [it.text.split("\n") for it in chunks("\n".join(["```py", *lines, "```"]), 40)]
    assert {(piece[0], piece[-1]) for piece in found} == {("```py", "```")}
    assert [line for piece in found for line in piece[1:-1]] == lines


def test_each_piece_of_a_long_table_has_its_header_once():
    header = ["| Port | Fee |", "| --- | --- |"]
    rows = [f"| port {number} | {number} |" for number in range(300)]
    found = [it.text.split("\n") for it in chunks("\n".join(header + rows), 50)]
    assert all(piece[:2] == header for piece in found)
    assert [row for piece in found for row in piece[2:]] == rows


@pytest.mark.parametrize("text", ["x" * 999, "潮" * 999, "So it is. " * 99, paragraph(1, 999)])
def test_a_long_paragraph_is_cut_to_size_and_nothing_is_lost(text):
    found = chunks(text, 16)
    assert max(it.tokens for it in found) <= 16
    assert "".join(it.text for it in found) == text
    assert len({it.id for it in found}) == len(found)


@pytest.mark.parametrize("words", [0, 3, 31, 100])
def test_editing_removing_or_adding_a_paragraph_changes_at_most_two_ids(words):
    blocks = [paragraph(number) for number in range(60)]
    before = {it.id for it in chunks("\n\n".join(blocks))}
    for place in range(len(blocks)):
        for replaced in (0, 1):
            new = [paragraph(f"new {place}", words)] if words else []
            edited = blocks[:place] + new + blocks[place + replaced :]
            after = {it.id for it in chunks("\n\n".join(edited))}
            assert max(len(after - before), len(before - after)) <= 2


def test_a_pdfs_chunks_name_their_page_though_its_start_was_trimmed():
    record = {"url": URL, "markdown": "Banner\n\nOne\n\nTwo", "page_offsets": [0, 13, 13]}
    found = [(it.text, it.url, it.page) for it in chunks_of(record, 512, "One\n\nTwo")]
    assert found == [("One", f"{URL}#page=1", 1), ("Two", f"{URL}#page=3", 3)]


def test_headings_that_read_the_same_get_their_own_anchors():
    anchors = [("Use", ""), ("Use", "use"), ("Notes", "n 1"), ("Notes", "n2"), ("Deep", "")]
    found = chunks("# Use\n\na\n\n## Notes\n\nb\n\n## Notes\n\nc\n\n### Deep\n\nd", anchors=anchors)
    assert [it.url.removeprefix(URL) for it in found] == ["#use", "#n%201", "#n2", "#n2"]


def test_an_anchor_is_never_taken_for_an_apps_route():
    found = chunks("# A\n\na\n\n# B\n\nb", anchors=[("A", "/pets/id"), ("B", "!b")])
    assert [it.url.removeprefix(URL) for it in found] == ["#%2Fpets/id", "#%21b"]


@pytest.mark.parametrize(
    ("html", "anchor"),
    [
        ('<h2 id="x">Fees</h2>', "x"),
        ('<h2><a name="x"></a>Fees</h2>', "x"),
        ('<p>Text</p><a name="x"></a>\n<h2>Fees</h2>', "x"),
        ('<section id="x"><span id="old"></span><h2>Fees</h2></section>', "x"),
        ('<div id="x"><h2 id="y">Fees<a href="#x">Permalink</a></h2></div>', "x"),
        ('<main id="main"><h2>Fees</h2></main>', ""),
        ('<div id="x"><p>Text</p><h2>Fees</h2></div>', ""),
    ],
)
def test_the_anchor_of_a_heading(html, anchor):
    assert heading_anchors(Body(html.encode(), "text/html")) == [("Fees", anchor)]


def test_md_files_follow_the_url():
    urls = ["https://a.example/", "http://a.example:81/b/c.html", "http://a.example/caf%C3%A9/"]
    names = [
        "md/a.example/index.md",
        "md/a.example_81/b/c.html.md",
        "md/a.example_80/café/index.md",
    ]
    assert list(map(md_file, urls)) == names


def test_md_files_are_safe_and_distinct():
    paths = (
        "/ /index /a /A /a/ /A/ /a.md/b /a_md/b /a?x /a-x /a//b /..%2F..%2Fup /con /con/a /%C3%A9"
    )
    paths = [
        *paths.split(),
        "/e%CC%81",
        "/#/a",
        "/" + "long" * 99,
        "/deep" * 99,
        "/deep" * 99 + "x" * 300,
        "/.git/a",
    ]
    origins = [
        "http://a",
        "https://a",
        "http://a:81",
        "https://a:81",
        "https://a_81",
        "https://a:80",
    ]
    names = [md_file(origin + path) for origin in origins for path in paths]
    assert len({name.casefold() for name in names}) == len(names)
    for name in names:
        *folders, file = name.split("/")
        assert len(name) < 190
        assert not any(folder.endswith(".md") for folder in folders)
        assert all(part.partition(".")[0] not in ("", "con") for part in (*folders, file))


def test_links_become_relative_except_in_code():
    files = {URL: "md/h/x/a.md", f"{URL}_(b)": "md/h/b.md", f"{URL}.png": "files/a b.png"}
    kept = f"`[a]({URL})` [far](https://far.example/)\n```\n[a]({URL})\n```"
    markdown = f"[![i]({URL}.png)]({URL}_\\(b\\)#c) [top]({URL}#top) {kept}"
    relative = with_relative_links(markdown, "md/h/x/a.md", files.get)
    assert relative == f"[![i](../../../files/a%20b.png)](../b.md#c) [top](#top) {kept}"
