import gc

import pytest

from crawlerproj.extract import ExtractOptions, read_page


def prose(topic, paragraphs=4):
    return "".join(
        f"<p>Part {number} explains {topic} slowly, in a sentence long enough to be read as "
        f"running text, and then adds a little more about {topic} to be safe.</p>"
        for number in range(paragraphs)
    )


def links(label, count=6):
    return "".join(f'<li><a href="/{label}/{n}">{label} {n}</a></li>' for n in range(count))


def cards(label, count):
    return "".join(
        f'<div class="card"><a href="/{n}"><img src="/{n}.png" alt="">{label} {n}</a></div>'
        for n in range(count)
    )


def content(body, head="", *, full=False):
    page = f"<!doctype html><head>{head}</head><body>{body}".encode()
    recipe = ExtractOptions(full=full)
    return read_page(page, "https://example.test/", "utf-8", recipe).fields["markdown"]


ARTICLE = f"<h1>Rye</h1>{prose('rye')}"
SPHINX = '<meta name="generator" content="Docutils 0.19">'


@pytest.mark.parametrize(
    "chrome",
    [
        "<nav>Unwanted</nav>",
        "<footer>Unwanted</footer>",
        "<aside>Unwanted</aside>",
        '<div role="dialog">Unwanted</div>',
        '<div id="cookie-banner"><h2>Cookies</h2>Unwanted <button>Accept</button></div>',
        '<div class="ShareButtons">Unwanted</div>',
        '<div class="post__related">Unwanted</div>',
        "<form><label>Unwanted</label><input></form>",
        '<div style="display: none">Unwanted</div>',
        "<noscript>Unwanted</noscript>",
        '<div class="comments"><p>Unwanted</p></div>',
        "<div><h2>You may also like</h2><p>Unwanted</p></div>",
        f"<div>{cards('Unwanted', 3)}</div>",
    ],
)
@pytest.mark.parametrize("tag", ["main", "div"])
def test_chrome_goes_with_or_without_semantic_tags(chrome, tag):
    markdown = content(f"<{tag}>{ARTICLE}{chrome}</{tag}>")
    assert "Part 3 explains rye" in markdown
    assert "Unwanted" not in markdown


@pytest.mark.parametrize(
    "part",
    [
        '<section id="cookies"><h2>Cookies</h2><p>Wanted</p></section>',
        '<div id="menu-bar"><h2>The menu bar</h2><p>Wanted</p></div>',
        '<section id="comments"><h2>Comments</h2><p>Wanted</p></section>',
        '<div class="sidebar"><pre>Wanted</pre></div>',
        '<pre><span class="comment">Wanted</span></pre>',
        '<div role="tabpanel" hidden>Wanted</div>',
        '<div class="tab-pane" style="display:none">Wanted</div>',
        "<details><summary>More</summary>Wanted</details>",
        '<aside class="footnote">Wanted</aside>',
        '<div>It came out on <span class="date">Wanted</span>, at last.</div>',
        '<table><tr><th>Who<th>When<tr><td class="author">Wanted<td>Now</table>',
        "<blockquote>Bake daily.<footer>Wanted</footer></blockquote>",
        f"<h2>See also</h2><ul>{links('Wanted')}</ul>",
        '<div class="has-sidebar tag-cookies">Wanted</div>',
        '<button aria-expanded="false">Wanted</button>',
    ],
)
def test_content_that_resembles_chrome_stays(part):
    assert "Wanted" in content(f"<main>{ARTICLE}{part}</main>")


@pytest.mark.parametrize(
    "body",
    [
        "<nav>Words</nav>",
        "<footer><nav>Words</nav></footer>",
        '<div class="sidebar">Words</div>',
        '<div class="modal">Words</div><div class="consent">Words</div>',
        "<main></main><p>Words</p>",
        "<noscript>Words</noscript>",
        "<form><button>Words</button></form>",
    ],
)
@pytest.mark.parametrize("head", ["", SPHINX])
def test_a_page_with_text_is_never_empty(body, head):
    assert "Words" in content(body, head)


def test_an_unnamed_layout_is_narrowed_to_its_column_of_prose():
    markdown = content(
        f"<table><tr><td><ul>{links('Shop')}</ul><td>{ARTICLE}</table><div>Since 1990</div>"
    )
    assert markdown.startswith("# Rye")
    assert "Shop" not in markdown
    assert "1990" not in markdown


def test_a_wrapper_named_like_chrome_stays():
    assert "explains rye" in content(f'<div class="sidebar-layout">{prose("rye")}</div><p>Bye</p>')


def test_a_consent_form_longer_than_the_page_goes():
    markdown = content(f'<p>Closed today.</p><div id="consent">{prose("tracking")}</div>')
    assert markdown.strip() == "Closed today."


def test_a_menu_longer_than_the_page_goes():
    assert "Shop" not in content(f'<ul class="menu">{links("Shop", 90)}</ul><p>Closed today.</p>')


def test_the_headline_outside_the_article_stays_and_the_site_name_goes():
    markdown = content(
        '<header><h1><a href="/">Bakery</a></h1></header><div><h1>Rye</h1></div>'
        f"<article>{prose('rye')}</article>"
    )
    assert markdown.startswith("# Rye")
    assert "Bakery" not in markdown


@pytest.mark.parametrize(
    "listing",
    [
        f"<ul>{links('Loaf', 30)}</ul>",
        f"<nav><ul>{links('Loaf', 30)}</ul></nav>",
        f"<div>{cards('Loaf', 30)}</div>",
        "".join(f'<div class="promo">Loaf {n}</div>' for n in range(30)),
    ],
)
def test_links_that_are_the_content_stay(listing):
    assert "Loaf 29" in content(f"<main><h1>Loaves</h1><p>All we bake.</p>{listing}</main>")


def test_a_thread_keeps_every_post_without_the_profiles():
    posts = "".join(
        f'<div class="comment"><div>Joined in May</div><div class="comment-body">{prose(topic)}'
        "</div></div>"
        for topic in ("yeast", "salt", "steam")
    )
    markdown = content(f"<h1>Flat loaves</h1>{posts}")
    assert all(word in markdown for word in ("# Flat loaves", "yeast", "salt", "steam"))
    assert "Joined" not in markdown


def test_a_blog_index_keeps_the_titles_of_its_entries():
    entries = "".join(
        f'<article><h2>Entry {n}</h2><div class="post-content">{prose(n, 1)}</div></article>'
        for n in range(4)
    )
    assert content(entries).count("## Entry") == 4


def test_a_product_page_drops_other_products():
    others = '<div class="products">' + '<p><a href="/tin">Tin</a> for 9 euros</p>' * 3 + "</div>"
    head = '<meta property="og:type" content="product">'
    assert "Tin" not in content(f"<main>{ARTICLE}{others}</main>", head)


def test_a_copy_for_another_screen_size_goes():
    copies = "".join(f'<div class="{size}">{prose("oats", 1)}</div>' for size in ("wide", "narrow"))
    assert content(f"<main>{ARTICLE}{copies}</main>").count("explains oats") == 1


def test_names_are_not_judged_in_a_generated_manual():
    markdown = content(
        '<div role="main"><h1>API</h1><div class="cookie">Jar</div>'
        '<nav class="contents">Outline</nav><nav>Next page</nav></div><div>Built today</div>',
        SPHINX,
    )
    assert markdown.split() == ["#", "API", "Jar", "Outline"]


def test_full_content_keeps_the_chrome_but_no_script():
    markdown = content(f"<nav>Shop</nav>{ARTICLE}<script>track()</script>", full=True)
    assert "Shop" in markdown
    assert "track" not in markdown


@pytest.mark.parametrize(
    "part",
    [
        '<h2 class="release-date">Wanted</h2><p>Fixes.</p>',
        '<h2 class="anchor anchorTargetStickyNavbar_x" id="a">Wanted</h2>',
        '<div class="menu-item"><p>Tomato and basil soup</p><b class="menu-price">Wanted</b></div>',
        '<div id="pagination"><p>Wanted results come fifty at a time.</p></div>',
        '<table><tr><td>Born<td><span class="date">Wanted</span></table>',
        '<table><tr><td colspan=2>Photo<tr><th>By<td><div class="author">Wanted</div></table>',
        '<dl class="section author"><dt>Author<dd>Wanted</dl>',
        '<div class="tabs"><label>Wanted</label></div>',
        '<button role="tab">Wanted</button>',
        '<div class="lightbox-wrapper"><a href="/b"><img src="/s" alt="Wanted"></a></div>',
        '<div><a href="/b"><img src="/s"></a><div class="caption"><a href="/c">Wanted</a></div>',
        "<div><h2>Other products</h2><p>Wanted, as we tested these other ones too.</p></div>",
        "<textarea readonly>Wanted\n  here</textarea>",
        '<my-card><template shadowrootmode="open"><p>Wanted</p></template></my-card>',
        "</main><main><p>Wanted</p>",
    ],
)
def test_its_place_or_shape_marks_a_part_as_content(part):
    assert "Wanted" in content(f"<main>{ARTICLE}{part}</main>")


@pytest.mark.parametrize("name", ["modal-verbs", "page-gdpr"])
def test_a_page_named_like_an_overlay_keeps_its_text(name):
    body = f'<a href="#a">Skip</a><h1>Rye</h1><div class="{name}">{prose("rye")}</div>'
    assert "explains rye" in content(body)


@pytest.mark.parametrize("tag", ["div", "form"])
def test_a_product_keeps_its_price(tag):
    markdown = content(
        f'<main><div><h1>Tin</h1><{tag}><span class="price">9 euros</span></{tag}></div>'
        f'<div class="description">{prose("tins")}</div></main>',
        '<meta property="og:type" content="product">',
    )
    assert markdown.startswith("# Tin\n\n9 euros\n\nPart 0")


def test_a_banner_keeps_the_paragraph_under_its_headline():
    lead = "Bread that is baked slowly, and sold the same day."
    markdown = content(f"<header><h1>Rye</h1><p>{lead}</p></header><main>{prose('rye')}</main>")
    assert markdown.startswith(f"# Rye\n\n{lead}")


@pytest.mark.parametrize("headline", ["<h2>Flat loaves</h2>", "<div class=title>Flat loaves</div>"])
def test_with_no_h1_the_headline_is_what_repeats_the_title(headline):
    body = f"{headline}<article>{prose('rye')}</article>"
    assert "Flat loaves" in content(body, "<title>Flat loaves - Bakery</title>")


def test_a_manual_loses_its_buttons_and_hidden_forms():
    body = "<main><h1>API<button>Copy</button></h1><form hidden>Helpful?</form></main>"
    assert content(body, SPHINX) == "# API"


def test_reading_a_page_leaves_no_cycle_to_hold_its_tree():
    html = b"<div><div><p>Some words.</p><ul><li><a href='/a'>More</a></li></ul></div></div>"
    read_page(html, "https://example.com/", None, ExtractOptions())
    gc.collect()

    read_page(html, "https://example.com/", None, ExtractOptions())

    assert gc.collect() == 0
