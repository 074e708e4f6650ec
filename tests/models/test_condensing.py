"""Code and tables come through a rewrite, whatever the model replies."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from crawlerproj.models.condensing import MOST_CHARACTERS, pieces_of
from crawlerproj.models.enough import has_enough_text
from crawlerproj.models.faults import BadReply

PROSE = "This sentence says very little, and takes a great many words to say it at all. " * 3
TABLE = "| Name | Default |\n| --- | --- |\n| `a` | 1 \\| 2 |"
PAGE = f"""\
# Title

{PROSE}

````md
# not a heading

```
inner
```
````

1. Step

   - Nested

     ```python
     if x:

         y()
     ```

> **Note**
>
> ```
> quoted
>
>   more
> ```

- ```sh
  on the marker's line
  ```

{TABLE}

{PROSE}"""


def code_in(markdown):
    tokens = MarkdownIt().parse(markdown)
    return [(t.info, t.content) for t in tokens if t.type in ("fence", "code_block")]


def test_the_model_sees_no_code_and_no_table():
    (piece,) = pieces_of(PAGE)

    assert len(piece.verbatim) == 5
    assert not any(word in piece.text for word in ("inner", "y()", "quoted", "marker's", "Default"))


FRAGMENTS = [
    *("Words", "\n", "\n\n", "- ", "> ", "    ", "```", "~~~", "<!--", "# Head", "\r"),
    *("[[BLOCK 1]]", "**[[block 3]]**", "`[[BLOCK 2]]`", "[[BLOCK 5]].", "[[BLOCK 99]]"),
    *("[BLOCK 2]", "{{BLOCK_4}}", "[[BLOCKS 1-3]]", "[[BLOCK]]", "\t", "1. "),
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join))
def test_any_reply_that_is_taken_has_every_block_once_and_in_order(reply):
    (piece,) = pieces_of(PAGE)
    try:
        condensed = piece.condensed(piece.read("Short. " + reply))
    except BadReply:
        return
    assert code_in(condensed) == code_in(PAGE)
    assert condensed.count(TABLE) == 1
    assert "BLOCK" not in condensed.upper()


@pytest.mark.parametrize("reply", ["", "[[BLOCK 1]]", "Do:\n```\nrm\n```", "## Source: [a](b)"])
def test_a_reply_that_is_empty_or_would_break_the_file_is_bad(reply):
    with pytest.raises(BadReply):
        pieces_of(PAGE)[0].read(reply)


def test_a_fence_around_the_whole_reply_is_dropped():
    assert pieces_of(PAGE)[0].read("```markdown\n# Short\n```") == "# Short"


def test_a_reply_that_is_no_shorter_is_not_used():
    (piece,) = pieces_of(PROSE.strip())

    assert piece.condensed(piece.read(PROSE * 2)) == PROSE.strip()


def test_a_long_page_is_cut_at_its_headings():
    sections = [f"## Part {number}\n\n{PROSE * 10}".strip() for number in range(7)]

    pieces = pieces_of("\n\n".join(sections))

    assert [piece.text[:9] for piece in pieces] == [f"## Part {n}" for n in (0, 2, 4, 6)]
    assert "\n\n".join(piece.text for piece in pieces) == "\n\n".join(sections)


@pytest.mark.parametrize("text", [PROSE * 100, "字" * 20_000, f"{PROSE}\n\n" * 100])
def test_no_piece_is_too_long_and_no_word_is_lost(text):
    pieces = pieces_of(text)

    assert max(len(piece.text) for piece in pieces) <= MOST_CHARACTERS
    assert "".join("".join(piece.text.split()) for piece in pieces) == "".join(text.split())


def test_a_page_that_quotes_a_marker_keeps_it():
    (piece,) = pieces_of(f"{PROSE}\n\nType [[BLOCK 7]] here.")

    assert piece.condensed("Short.") == "Short.\n\nType [[BLOCK 7]] here."


@pytest.mark.parametrize("margin", ["", "> "])
def test_prose_after_a_nested_block_does_not_become_code(margin):
    lines = ["- a", "", "  - b", "", "    ```", "    x", "    ```", "", "    c", "", "    - d"]
    lines += ["", "      e", "", "      Type [[BLOCK 9]]."]
    (piece,) = pieces_of("\n".join((margin + line).rstrip() for line in lines))

    condensed = piece.condensed(piece.text)

    assert code_in(condensed) == [("", "x\n")]
    assert f"{margin}- d\n{margin.strip()}\n{margin}  e" in condensed


def test_tables_in_neighbouring_items_stay_apart():
    (piece,) = pieces_of("- | a |\n  | --- |\n- | b |\n  | --- |")

    assert piece.verbatim == ["| a |\n| --- |", "| b |\n| --- |"]


def test_a_block_whose_marker_is_dropped_stays_under_its_heading():
    (piece,) = pieces_of(f"# A\n\n{PROSE}\n\n{TABLE}\n\n# B\n\n{PROSE}")

    assert piece.condensed("# A\na\n# B\nb") == f"# A\na\n\n{TABLE}\n\n# B\nb"


def test_markup_that_the_page_only_mentions_is_not_let_through():
    (piece,) = pieces_of(f"{PROSE} `<!--` opens a comment.\n\n{TABLE}")

    with pytest.raises(BadReply):
        piece.read("<!--")


@pytest.mark.parametrize("markup", ["~~~", "<!--"])
def test_a_cut_within_a_line_opens_no_block(markup):
    pieces = pieces_of("`" + f"{markup} " * 4000 + "`\n\n```\nx\n```")

    assert code_in("\n\n".join(piece.condensed(piece.text) for piece in pieces)) == [("", "x\n")]


@pytest.mark.parametrize("unit", ["*", "_", "`", "](", "> ", "- ", " ", "[[", "a"])
def test_a_long_run_of_markup_takes_no_long_time(unit):
    text, started = "x" + unit * 100_000 + "x", time.process_time()

    pieces_of(text)
    has_enough_text(text)
    pieces_of(PAGE)[0].read(text)

    assert time.process_time() - started < 3


def test_a_list_that_goes_on_after_a_block_is_still_a_list():
    (piece,) = pieces_of("9. a\n\n   ```\n   x\n   ```\n\n   b\n10. c\n\n    d")

    assert piece.condensed(piece.text).endswith("b\n\n10. c\n\n    d")
