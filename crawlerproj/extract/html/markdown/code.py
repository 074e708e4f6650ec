"""Reduces highlighted code, whatever marked it up, to a <pre> of text that names its language."""

import re
import textwrap
from collections.abc import Callable
from functools import cache
from itertools import groupby, islice

from turbohtml import Element, Node, Text

from crawlerproj.extract.html.markdown.diffs import mark_changed_lines, mark_diff, sign_lines

_GUTTER = (
    ".linenos, .lineno, .linenumber, .line-number, .line-numbers, .line-numbers-rows, .ln, .lnt,"
    ".gutter, .rouge-gutter, .blob-num, .hljs-ln-numbers, .crayon-nums, .giallo-ln,"
    "[class*=LineNumber], [aria-hidden=true]"
)
_NOT_CODE = "button, script, style, svg, template, [hidden], [role=button], .copybtn, .ttc"
_LINE = "div, p, li, tr, pre, dt, dd, h1, h2, h3, h4, .line, .code-line, .token-line, .cm-line"
# A quick test for any of the above. Most blocks are only coloured spans.
_INTRICATE = (
    ":not(span, code, a, em, b, i, strong), [class*=line i], [class*=ln], .gutter, .copybtn,"
    "[hidden], [aria-hidden], [role]"
)
_NUMBERS = re.compile(r"[\d\s.:|]*")
_CODE_WITHOUT_PRE = (
    "div:is(.cm-content, .CodeMirror-code), div.fragment:has(> .line),"
    " div.mermaid:not(:has(svg, pre, img))"  # A diagram that is not drawn yet.
)
_MAYBE_DIFF = "div[class*=diff], table[class*=diff], div[class*=patch]"
_NUMBERED_LINE = "div > a[class*=line]:first-child:is(.linenr, .lineno, .line-number, .linenumber)"
_CODE_NAME = re.compile(r"(?<![a-z])(?:code|blob|source|pre|highlight)(?![a-z])")
_NUMBER_CELL = "[class*=num], [class*=line], [id], :has(> a[href*='#'])"
_CODE_CELL = "td.code, td.blob-code, td.hljs-ln-code, td.rouge-code, td.crayon-code"
_ANY_CODE = f"pre, code, kbd, samp, tt, {_CODE_CELL}, .cm-content, .CodeMirror-code, .fragment"
_MASKED = re.compile(r"(?:[0-9a-fA-F]{2}){2,}")  # A key, and then each byte XOR the key.
_PRESERVED_SPACE = re.compile(r"white-space:\s*pre")

_LANGUAGE_CLASS = re.compile(
    r"(?:^|\s)(?:language-|lang[-:]|highlight-(?:source-|text-)?|brush:\s*|src-)([\w+#.-]+)"
)
_LANGUAGE_NAME = re.compile(r"[\w+#.-]{1,30}")
# What stands where a language would, and is none. Wrappers also name the page's human language.
_NOT_LANGUAGES = frozenset(
    """default none text plain plaintext txt undefined nohighlight auto wrapper container
    en en-us en-gb de fr es it ja ko pt pt-br ru zh zh-cn zh-tw""".split()  # noqa: SIM905
)
# Some highlighters give the language as a class with no prefix.
_BARE_LANGUAGES = frozenset(
    """bash c clojure cpp csharp css dart diff dockerfile elixir erlang go haskell html ini java
    javascript js json julia kotlin lua makefile mermaid ocaml perl php powershell python r ruby
    rust scala sh shell sql swift toml ts typescript xml yaml""".split()  # noqa: SIM905
)
_WRAPPERS = 4  # How far above a block its language is looked for.


def flatten_code_blocks(root: Node) -> None:
    _unmask_addresses(root)
    _mark_blocks(root)
    named_by = cache(_language_named_by)  # Blocks share their wrappers.
    blocks = root.select("pre:not(pre *)")
    for pre in blocks:
        language = _language_of(pre, named_by)
        if language == "mermaid":
            _keep_label_breaks(pre)
        has_changes = mark_changed_lines(pre, language)
        text = _text_of(pre).replace("\xa0", " ").replace("\r\n", "\n").replace("\r", "\n")
        # The fence names the language, so a badge needn't.
        if isinstance(badge := pre.previous_sibling, Element) and _is_badge(badge, language):
            badge.extract()
        if has_changes:
            text, language = sign_lines(text.strip("\n")), "diff"
        elif not language and text.startswith("diff --git "):
            language = "diff"
        elif language == "mermaid":
            text = textwrap.dedent(text)
        pre.text = text.strip("\n").rstrip()
        pre.attrs["class"] = f"language-{language}" if language else ""
        if not text.strip():
            pre.tag = "div"
    # A quote around nothing but code is an old way to indent it.
    for pre in [pre for pre in blocks if pre.matches("blockquote > pre:only-child")]:
        if isinstance(quote := pre.parent, Element) and quote.text.strip() == pre.text.strip():
            quote.tag = "div"


def tidy_inline_code(content: Node) -> None:
    for element in list(content.iter_elements(("tt", "samp", "kbd"))):
        element.tag = "code"
    for block in content.select("code pre"):
        while code := block.closest("code"):
            code.tag = "div"
    for link in content.select("code a[href]"):
        if code := link.closest("code"):
            _turn_links_outward(code)
    # Markdown has no way to write two code spans that touch.
    for code in content.select("code + code"):
        before = code.previous_sibling
        if isinstance(before, Element) and before.tag == "code":
            before.extend(code.children)
            code.extract()


def _keep_label_breaks(diagram: Element) -> None:
    """Keeps as text each <br> in a diagram's source, where it breaks the label of a node."""
    if diagram.has_class("mermaid") and "\n" in diagram.text.strip():
        for line_break in diagram.select("br"):
            line_break.replace_with(Text("<br>"))


def _unmask_addresses(root: Node) -> None:
    """Restores code such as `name@1.2`, which Cloudflare masks as if it were a mail address."""
    for mask in root.select("[data-cfemail]"):
        digits = mask.attr("data-cfemail") or ""
        if mask.closest(_ANY_CODE) and _MASKED.fullmatch(digits):
            key, *masked = bytes.fromhex(digits)
            mask.replace_with(Text(bytes(byte ^ key for byte in masked).decode(errors="replace")))


def _mark_blocks(root: Node) -> None:
    """Makes a <pre> of whatever else is shown as lines of code."""
    for element in root.select(_MAYBE_DIFF):
        mark_diff(element)
    _join_numbered_lines(root)
    for element in list(root.iter_elements(("table", "xmp", "listing", "plaintext"))):
        if element.tag == "table":
            _drop_gutter_column(element)
            _join_numbered_rows(element)
        else:
            element.tag = "pre"
    for box in root.find_all("textarea"):
        if box.matches("[readonly]:not([hidden], [style*=none])") and "\n" in box.text.strip():
            box.tag = "pre"
    for element in root.select(_CODE_WITHOUT_PRE):
        element.tag = "pre"
    for code in root.select("code[style], code[class*=language-], code:has(> br)"):
        if _is_block(code):
            code.wrap(Element("pre"))


def _turn_links_outward(code: Element) -> None:
    """Moves a link from inside code to around it, since Markdown's code can't hold a link."""
    pieces: list[Element] = []
    linked = {None, code.closest("a[href]")}
    texts = [node for node in code.descendants if isinstance(node, Text)]
    for link, run in groupby(texts, lambda text: text.parent and text.parent.closest("a[href]")):
        piece = Element("code", children=[Text("".join(text.data for text in run))])
        if link and link not in linked:
            piece = Element("a", {"href": link.attr("href")}, [piece])
            linked.add(link)
        pieces.append(piece)
    code.clear()
    code.tag = "span"
    code.extend(pieces)


def _is_badge(element: Element, language: str) -> bool:
    return element.has_class("lang") and element.text.lower() == language


def _is_block(code: Element) -> bool:
    """Whether a <code> outside any <pre> is shown as lines of code."""
    if code.parent is None or code.closest("pre"):
        return False
    if _PRESERVED_SPACE.search(code.attr("style") or "") and "\n" in code.text.strip():
        return True
    neighbours = (code.previous_sibling, code.next_sibling)
    alone = not any(isinstance(node, Text) and node.data.strip() for node in neighbours)
    in_cell = code.closest("td, th")
    return alone and not in_cell and bool("\n" in code.text.strip() or code.select_one("br"))


def _drop_gutter_column(table: Element) -> None:
    """Undoes a table that only sets line numbers beside code."""
    opening = list(islice(table.iter_elements(("td", "th")), 2))
    # A file's name may stand above both columns.
    name = opening.pop(0) if opening and opening[0].has_class("filename") else None
    if not opening or (first := opening[0]).tag == "th":
        return
    if not (first.matches(_GUTTER) or first.select_one("pre")):
        return
    if not _NUMBERS.fullmatch(first.text) or table.closest("pre"):
        return
    cells = table.select("td")
    if len(cells) == 2 and cells[1].select_one("pre"):
        table.tag = cells[1].tag = "div"
        kept = cells[1].extract()
        table.clear()
        if name:
            name.tag = "div"
            table.append(name)
        table.append(kept)
    elif lines := table.select(_CODE_CELL):
        table.text = "\n".join(_text_of(line).removesuffix("\n") for line in lines)
        table.tag = "pre"


def _join_numbered_rows(table: Element) -> None:
    """Undoes a table that has a row for each line of a file: its number, and then its code."""
    first = table.select_one("tbody > tr > :first-child") if table.tag == "table" else None
    if first is None or first.text.strip() not in ("", "1") or not first.matches(_NUMBER_CELL):
        return
    lines = []
    for count, row in enumerate(table.select("tbody > tr"), 1):
        number, *cells = [cell for cell in row if isinstance(cell, Element)] or [row]
        if not cells or any(cell.text.strip() for cell in cells[:-1]):
            return
        if (number.text.strip() or number.attr("data-line-number")) != str(count):
            return
        lines.append(cells[-1])
    if _CODE_NAME.search(f"{table.attr('class')} {lines[0].attr('class')}"):
        table.text = "\n".join(_text_of(line).strip("\n") for line in lines)
        table.tag = "pre"


def _join_numbered_lines(root: Node) -> None:
    """Makes one <pre> of each run of blocks that begin with a line's number."""
    pre = None
    for number in root.select(_NUMBERED_LINE):
        line = number.parent
        if line is None or not number.text.strip().isdecimal() or line.closest("pre, .fragment"):
            continue
        if line.select_one("div, p, pre") or not line.text.startswith(number.text):
            continue
        text = line.text.removeprefix(number.text).removeprefix(" ").removesuffix("\n")
        before = (node for node in line.previous_siblings if node.text.strip() or node == pre)
        if pre is None or next(before, None) != pre:
            line.insert_before(pre := Element("pre"))
        pre.append(Text(f"{text}\n"))
        line.extract()


def _text_of(block: Element) -> str:
    if not block.select_one(_INTRICATE):
        return block.text
    block.remove(_NOT_CODE)
    for gutter in block.select(_GUTTER):
        text = gutter.text
        numbered = _NUMBERS.fullmatch(text) and (not text or any(map(str.isdigit, text)))
        if numbered and gutter.tag != "code":
            gutter.extract()
    block.strip_tags(f":not(br, {_LINE})")
    block.normalize()
    return _lines_of(block)


def _lines_of(block: Element) -> str:
    """The text of a block in which every element left is a line or a <br>."""
    parts = ["\n"]
    owed = False  # A line's element has ended, and no newline has followed it yet.
    pending: list[Node | int] = list(reversed(block.children))
    while pending:
        node = pending.pop()
        if isinstance(node, int):  # The end of a line, which began at that many parts.
            if len(parts) == node:
                parts.append("")
            owed = not parts[-1].endswith("\n")
        elif isinstance(node, Text) and (text := node.data):
            parts.append("\n" + text if owed and text[0] != "\n" else text)
            owed = False
        elif isinstance(node, Element) and node.tag == "br":
            # Prism's React renderer fills an empty line with a newline, and then breaks it too.
            if not (pending and pending[-1] == len(parts) - 1 and parts[-1] == "\n"):
                parts.append("\n")
            owed = False
        elif isinstance(node, Element):
            if owed or (node.tag != "span" and not parts[-1].endswith("\n")):
                parts.append("\n")
            owed = False
            pending += (len(parts), *reversed(node.children))
    return "".join(parts[1:])


def _language_of(pre: Element, named_by: Callable[[Element], str | None]) -> str:
    name = None
    for element in (*islice(pre.iter_elements("code"), 1), pre):
        bare = _BARE_LANGUAGES.intersection((element.attr("class") or "").lower().split())
        name = name or named_by(element) or min(bare, default=None) or element.attr("lang")
    for wrapper in islice(pre.ancestors, _WRAPPERS):
        if name or not isinstance(wrapper, Element) or wrapper.tag == "body":
            break
        name = named_by(wrapper)
    if name and _LANGUAGE_NAME.fullmatch(name) and name.lower() not in _NOT_LANGUAGES:
        return name.lower()
    return ""


def _language_named_by(element: Element) -> str | None:
    if name := element.attr("data-language") or element.attr("data-lang"):
        return name
    match = _LANGUAGE_CLASS.search(element.attr("class") or "")
    return match[1] if match else "mermaid" if element.has_class("mermaid") else None
