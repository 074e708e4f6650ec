"""What becomes what. The Markdown is read back with a CommonMark parser."""

import html

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from crawlerproj.extract import ExtractOptions, read_page

URL = "https://example.com/docs/page"
PARSER = MarkdownIt("js-default", {"html": True})


def fields_of(body):
    recipe = ExtractOptions(text=True, full=True)
    return read_page(f"<!doctype html><body>{body}".encode(), URL, "utf-8", recipe).fields


def markdown_of(body):
    return fields_of(body)["markdown"]


def fences_of(body):
    tokens = PARSER.parse(markdown_of(body))
    return [(token.info, token.content[:-1]) for token in tokens if token.type == "fence"]


def shown(inline):
    assert {child.type for child in inline.children} <= {"text", "code_inline", "hardbreak"}
    return "".join(child.content or "\n" * (child.type == "hardbreak") for child in inline.children)


def rows_of(body):
    rows = []
    for token in PARSER.parse(markdown_of(body)):
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline" and rows:
            rows[-1].append("".join(child.content for child in token.children))
    return rows


HIGHLIGHTED = {
    "sphinx": '<div class="highlight-python notranslate"><div class="highlight"><pre><span></span>'
    '<span class="k">if</span> a:\n\n    b\n</pre></div></div>',
    "pygments inline numbers": '<div class="highlight-python"><pre><span class="linenos">1</span>'
    'if a:\n<span class="linenos">2</span>\n<span class="linenos">3</span>    b</pre></div>',
    "pygments table": '<div class="highlight-python"><table class="highlighttable"><tr>'
    '<td class="linenos"><div><pre>1\n2\n3</pre></div></td><td class="code"><div><pre>if a:\n\n'
    "    b</pre></div></td></tr></table></div>",
    "prism": '<pre class="line-numbers language-python"><code>if a:\n\n    b<span '
    'aria-hidden="true" class="line-numbers-rows"><span></span></span></code></pre>',
    "highlight.js": '<pre><button>Copy</button><code class="hljs python">if a:\n\n    b</code>',
    "highlight.js numbers": '<pre><code class="language-python"><table class="hljs-ln">'
    + "".join(
        f'<tr><td class="hljs-ln-numbers"><div></div></td><td class="hljs-ln-code">{line}</td></tr>'
        for line in ("if a:", "", "    b")
    )
    + "</table></code></pre>",
    "shiki": '<pre data-language="python"><code><span class="line">if a:</span>\n'
    '<span class="line"></span>\n<span class="line">    b</span></code></pre>',
    "shiki without newlines": '<pre data-language="python"><code><span class="line">if a:</span>'
    '<span class="line"></span><span class="line">    b</span></code></pre>',
    "chroma": '<pre class="chroma"><code data-lang="python">'
    + "".join(
        f'<span class="line"><span class="ln">1</span><span class="cl">{line}\n</span></span>'
        for line in ("if a:", "", "    b")
    )
    + "</code></pre>",
    "chroma table": '<table class="lntable"><tr><td><pre><code><span class="lnt">1\n</span></code>'
    '</pre></td><td><pre><code class="language-python">if a:\n\n    b</code></pre></td></table>',
    "rouge": '<div class="language-python"><div class="highlight"><pre><code><table><tr>'
    '<td class="rouge-gutter gl"><pre class="lineno">1\n2\n3\n</pre></td><td class="rouge-code">'
    "<pre>if a:\n\n    b\n</pre></td></tr></table></code></pre></div></div>",
    "github": '<div class="highlight highlight-source-python"><pre>if a:\n\n    b</pre></div>',
    "gist": '<table data-lang="python">'
    + "".join(
        f'<tr><td class="blob-num"></td><td class="blob-code">{line}</td></tr>'
        for line in ("if a:", "\n", "    b")
    )
    + "</table>",
    "docusaurus": '<pre class="prism-code language-python"><code><span class="token-line">if a:'
    '<br></span><span class="token-line"><span style="display:inline-block">\n</span><br></span>'
    '<span class="token-line">    b<br></span></code></pre>',
    "divs": '<pre lang="python"><div>if a:</div><div><br></div><div>    b</div></pre>',
    "nested divs": '<pre lang="python"><div><div>if a:</div></div><div><div>\n</div></div>'
    "<div><div>    b</div></div></pre>",
    "syntaxhighlighter": '<pre class="brush: python; gutter: false">if a:<br><br>    b</pre>',
    "no pre": '<div><code class="language-python">if a:<br><br>&nbsp; &nbsp; b</code></div>',
}


@pytest.mark.parametrize("body", HIGHLIGHTED.values(), ids=HIGHLIGHTED)
def test_highlighted_code_is_verbatim_with_its_language(body):
    assert markdown_of(body) == "```python\nif a:\n\n    b\n```"


PLACES = [
    "{}",
    "<ol><li>a<ul><li>{}</ul></ol>",
    "<blockquote>a{}</blockquote>",
    "<dl><dt>a<dd>{}</dl>",
    "<table><tr><th>a<th>b<tr><td>c<td>{}</table>",
    "<a href=/a><b>{}</b></a>",
    "<code>{}</code>",
    "<h2>Never closed{}",
    "<sup>{}</sup>",
]
PIECES = [*"`~*_\\|<>&#-+=:![]()a1. ", "```", "&amp;", "<b>", "---", "1. ", "\n", "\n\n\n", "\t"]
TRICKY = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@pytest.mark.parametrize("place", PLACES)
@given(middle=TRICKY)
def test_any_code_in_any_place_is_one_closed_fence(place, middle):
    code = f"x\n{middle}\ny"
    assert fences_of(place.format(f"<pre>{html.escape(code)}</pre>") + "<p>End") == [("", code)]


@given(lines=st.lists(TRICKY.map(lambda text: " ".join(text.split())).filter(bool), min_size=1))
def test_text_that_looks_like_markup_stays_text(lines):
    tokens = PARSER.parse(markdown_of("<p>" + "<br>".join(map(html.escape, lines))))
    assert [token.type for token in tokens] == ["paragraph_open", "inline", "paragraph_close"]
    assert shown(tokens[1]) == "\n".join(lines)


@given(text=TRICKY.map(lambda text: " ".join(text.split())), tag=st.sampled_from(["span", "code"]))
def test_any_text_stays_in_its_cell(text, tag):
    body = f"<table><tr><th>a<th>b<tr><td><{tag}>{html.escape(text)}</{tag}><td>c</table>"
    assert rows_of(body) == [["a", "b"], [text, "c"]]


def test_spans_keep_cells_under_their_columns():
    body = """<table><tr><th rowspan=2>Size<th colspan=2>Price<tr><th>Net<th>Gross
        <tr><td>S<td>1<td>2<tr><td colspan=100>Sold out</table>"""
    assert rows_of(body) == [
        ["Size", "Price", ""],
        ["Size", "Net", "Gross"],
        ["S", "1", "2"],
        ["Sold out", "", ""],
    ]


def test_a_table_without_a_header_gets_an_empty_one_and_keeps_long_rows():
    body = "<table><tr><td>a<td>b<tr><td>c<td>d<td>e</table>"
    assert rows_of(body) == [["", "", ""], ["a", "b", ""], ["c", "d", "e"]]


def test_a_layout_table_is_unwrapped_and_the_table_in_it_kept():
    inner = "<table><caption>Sizes</caption><tr><th>a<th>b<tr><td>1<td>2</table>"
    body = f"<table><tr><td>Side<td><h2>Title</h2>{inner}</table>"
    assert markdown_of(body) == "Side\n\n## Title\n\nSizes\n\n| a | b |\n| --- | --- |\n| 1 | 2 |"


def test_blocks_in_a_cell_are_its_lines():
    body = (
        "<table><tr><th>a<th>b<tr><td><p>w<br><br>x<p>y<td><ul><li>1<li>2</ul><pre>z</pre></table>"
    )
    assert markdown_of(body).endswith("| w<br>x<br>y | - 1<br>- 2<br>`z` |")


def test_a_table_of_code_blocks_names_the_column_of_each_cell():
    body = "<table><tr><th>Task<th>Code<tr><td>Add<td><pre>a\nb</pre></table>"
    assert markdown_of(body).endswith("**Task:** Add\n\n**Code:**\n\n```\na\nb\n```")


TEX = '<annotation encoding="application/x-tex">a_1 * b</annotation>'
FORMULAS = {
    "katex": f'<span class="katex"><span><math><semantics><mi>a</mi>{TEX}</semantics></math></span>'
    '<span class="katex-html" aria-hidden="true">a1b</span></span>',
    "mathjax 2": '<span class="MathJax">a1b</span><script type="math/tex">a_1 * b</script>',
    "mathjax source": r'\(a_1 * b\)<script src="/mathjax/tex.js"></script>',
    "sphinx": r'<span class="math notranslate">\(a_1 * b\)</span>',
    "sphinx image": '<img class="math" src="a.png" alt="a_1 * b">',
    "alttext": '<math alttext="a_1 * b"><mi>a</mi></math>',
}


@pytest.mark.parametrize("formula", FORMULAS.values(), ids=FORMULAS)
def test_a_formula_appears_once_as_tex(formula):
    assert markdown_of(f"<p>Let {formula} grow.") == "Let $a_1 * b$ grow."


@pytest.mark.parametrize(
    ("body", "markdown"),
    [
        ('<a href="#top" title="Up">up</a>', f"[up]({URL}#top)"),
        ('<a href="mailto:a@example.com">write</a>', "[write](mailto:a@example.com)"),
        ('<a href=" JavaScript:go()">go</a>', "go"),
        ('a<a href="/x"><i class="icon"></i></a>', "a"),
        ('<code><a href="/v">Vec</a>&lt;T></code>', "[`Vec`](https://example.com/v)`<T>`"),
        ('<a href="/x"><h2>A</h2><p>b</p></a>', "## [A](https://example.com/x)\n\nb"),
        ('<h2>A<a href="#a">¶</a></h2>', "## A"),
        ('<h2><a href="#a">A</a></h2>', "## A"),
        ('<h2><a class="headerlink" href="#a">A</a></h2>', "## A"),
        ('<img src="data:image/png;base64,AAAA" alt="A plan">', "A plan"),
        ('<img src="blank.gif" data-src="/a.png" alt="A">', "![A](https://example.com/a.png)"),
        ('<img srcset="/a.png 1x, /b.png 2x" alt="A">', "![A](https://example.com/a.png)"),
        ("<img data-src=/a><noscript><img src=/a></noscript>", "![](https://example.com/a)"),
        ('<img src="/pixel" width="1" height="1">a', "a"),
    ],
)
def test_links_and_images_are_absolute_or_become_text(body, markdown):
    assert markdown_of(body) == markdown


@pytest.mark.parametrize(
    ("body", "markdown"),
    [
        ("<ol start=3><li>a<ul><li>b</ul><li>c</ol>", "3. a\n   - b\n4. c"),
        ("<ul><li>a</li><ul><li>b</ul></ul>", "- a\n  - b"),
        ("<ul><li><input type=checkbox disabled checked> a</ul>", "- [x] a"),
        ("<dl><dt>a<dd>b<dl><dt>c<dd>d</dl></dl>", "- a\n\n  b\n\n  - c\n\n    d"),
        (
            '<div class="admonition"><p class="admonition-title">Note<p>a</div>',
            "> **Note**\n>\n> a",
        ),
        ("10<sup>3</sup> snake_case _a_", r"10<sup>3</sup> snake_case \_a\_"),
        (
            "<p><em>‘a’</em>, <em>‘b’</em> or <b>c</b>.<p><em>d</em>",
            "*‘a’*, *‘b’* or **c**.\n\n*d*",
        ),
        (r"<code>a\_b &lt;em>c&lt;/em> d</code>", r"`a\_b <em>c</em> d`"),
        ("<h2>1.&nbsp;Start</h2>", "## 1.\xa0Start"),
        ("<blockquote><pre>a</pre></blockquote>", "```\na\n```"),
        ("<p><br>a<br><br><br>b", "a  \nb"),
        ("<tt>a</tt><kbd>b</kbd>", "`ab`"),
        ("<p>a<p>&nbsp;<h2></h2><p>b", "a\n\nb"),
        (
            "<math display=block><mfrac><msup><mi>x</mi><mn>2</mn></msup><mn>3</mn></mfrac></math>",
            r"$$\frac{x^{2}}{3}$$",
        ),
        (r'<span class="math">\(a&lt;b&gt;c\)</span>', "$a< b>c$"),
    ],
)
def test_structure_becomes_its_nearest_markdown(body, markdown):
    assert markdown_of(body) == markdown


def test_plain_text_has_no_markdown_and_no_urls():
    body = """<h1>Title</h1><p><b>See</b> <a href=/x>a_b</a> <img src=a alt=c>10<sup>3</sup>
        <ul><li><p>One</ul><pre>if a:\n    b</pre><table><tr><th>a<th>b<tr><td>1<td>2</table>"""
    assert fields_of(body)["text"] == "Title\n\nSee a_b 10^3\n\n• One\n\nif a:\n    b\n\na\tb\n1\t2"


def test_line_numbers_go_from_under_a_file_name():
    table = (
        '<table><tr><th colspan="2" class="filename">a.py<tr><td class="linenos"><pre>1\n2</pre>'
        '<td class="code"><pre>a\nb</pre></table>'
    )
    assert markdown_of(table) == "a.py\n\n```\na\nb\n```"


@pytest.mark.parametrize(
    ("code", "text"),
    [('f(<span aria-hidden="true">...</span>)', "f(...)"), ("<code class=line-numbers>4", "4")],
)
def test_code_that_resembles_a_gutter_stays(code, text):
    assert fences_of(f"<pre>{code}</pre>") == [("", text)]


@pytest.mark.parametrize(
    ("body", "markdown"),
    [
        ("<div class=language-sh><span class=lang>sh</span><pre>a</pre></div>", "```sh\na\n```"),
        ("<ul><li><label><input type=checkbox disabled checked></label> a</ul>", "- [x] a"),
        ("<div class=custom-block><p class=custom-block-title>Stop</div>", "> **Stop**"),
        ("<h2>A<span class=mw-editsection>[<a href=e>edit</a>]</span></h2>", "## A"),
        ("<a class=anchor href=#a>§</a><h2>A</h2>", "## A"),
        ("<p>A</p><video>Your browser can't play this.</video>", "A"),
    ],
)
def test_the_furniture_of_site_generators(body, markdown):
    assert markdown_of(body) == markdown
