"""Threads and tickets keep their messages. Comments under an article are kept on request."""

import pytest

from crawlerproj.extract import ExtractOptions, read_page

STORY = "<p>The dough rests overnight in a cold room, and is baked before the shop opens.</p>"
SAID = [("ann", "3 March 2024", "Is rye hard?"), ("bob", "4 March 2024", "No, only sticky.")]
WRITTEN = (
    "**ann** · 3 March 2024\n\nIs rye hard?\n\n---\n\n**bob** · 4 March 2024\n\nNo, only sticky."
)
PRODUCT = '<meta property="og:type" content="product">'


def content(body, head="", *, comments=False):
    page = f"<!doctype html><head>{head}</head><body>{body}".encode()
    recipe = ExtractOptions(comments=comments)
    return read_page(page, "https://example.test/", "utf-8", recipe).fields["markdown"]


def each(template):
    return "".join(template.format(who=who, when=when, what=what) for who, when, what in SAID)


POSTS = [
    '<article class="post"><div class="post-author"><a href="/u/1">{who}</a> <time>{when}</time>'
    '</div><div class="post-content">{what}</div><a href="/reply">Reply</a></article>',
    '<div class="post"><dl class="postprofile"><dt><a class="username">{who}</a>'
    '<dd><b>Joined:</b> 1 May 2001</dl><div class="postbody"><h3>Re: Rye</h3>'
    '<p class="author">» {when}</p><div class="content">{what}</div>'
    '<div class="signature">Bake on!</div></div></div>',
    '<div><span itemprop="author"><span itemprop="name">{who}</span></span><time>{when}</time>'
    '<div itemprop="text">{what}</div><span>3 likes</span></div>',
    '<div class="card post"><div class="post-content-wrapper"><p><small>By: '
    '<a href="/member/7">{who}</a> on {when}</small></p><div class="post-content">{what}</div>'
    '</div><div class="post-sidebar">Posts: 47</div></div>',
    '<table><tr><td><b>{who}</b><br>{when}<td><div class="msg_text">{what}</div></table>',
]


@pytest.mark.parametrize("comments", [False, True])
@pytest.mark.parametrize("post", POSTS)
def test_a_thread_is_its_title_and_who_said_what(post, comments):
    body = f"<h1>Rye</h1>{each(post)}<div>2 users online</div>"
    assert content(body, comments=comments) == f"# Rye\n\n{WRITTEN}"


def test_a_thread_of_one_post_has_its_byline():
    post = POSTS[0].format(who="ann", when="3 March 2024", what="Hello?")
    assert content(f"<h1>Rye</h1>{post}") == "# Rye\n\n**ann** · 3 March 2024\n\nHello?"


def test_a_thread_is_headed_by_its_subject_and_not_by_the_site():
    body = f"<h1>Bakers</h1><h2>Rye</h2>{each(POSTS[0])}"
    assert content(body, "<title>Rye - Bakers</title>") == f"## Rye\n\n{WRITTEN}"


def test_a_quoted_or_mentioned_member_is_not_the_author():
    post = (
        '<div class="post"><div class="post-body"><blockquote><a class="username">eve</a> '
        "<time>1 May 2020</time></blockquote>{what}</div>"
        '<a class="username">{who}</a><time>{when}</time></div>'
    )
    markdown = content(f"<h1>Rye</h1>{each(post)}")
    assert "**ann** · 3 March 2024" in markdown
    assert "**eve**" not in markdown


def test_a_guest_with_no_byline_keeps_the_message():
    guest = '<article class="post"><div class="post-content">Me too.</div></article>'
    assert content(f"<h1>Rye</h1>{each(POSTS[0])}{guest}").endswith("---\n\nMe too.")


COMMENT = (
    '<li class="comment"><article class="comment-body"><footer class="comment-meta">'
    '<b class="fn">{who}</b> says: <time>{when}</time></footer>'
    '<div class="comment-content"><p>{what}</p></div>'
    '<div class="reply"><a href="?to=1">Reply</a></div></article></li>'
)
FORM = '<div id="respond"><h3>Leave a reply</h3><form><label>Name</label><input></form></div>'
COMMENTS = f'<div id="comments"><h2>2 comments</h2><ol>{each(COMMENT)}</ol>{FORM}</div>'


@pytest.mark.parametrize(
    ("wrapper", "title"), [('<div class="ticket">', "Rye"), ("<div>", "Bug 12: Rye")]
)
def test_a_ticket_keeps_its_report_its_fields_and_its_comments(wrapper, title):
    report = (
        '<h1>Rye</h1><div class="author">eve</div><div class="date">1 March 2024</div>'
        "<table><tr><th>Status<td>open</table><p>It is flat.</p>"
    )
    markdown = content(f"{wrapper}{report}{COMMENTS}</div>", f"<title>{title}</title>")
    assert markdown.startswith("# Rye\n\neve\n\n1 March 2024\n\n")
    assert "| Status | open |\n\nIt is flat." in markdown
    assert markdown.endswith(WRITTEN)


def test_a_ticket_with_no_comments_keeps_its_reporter():
    body = f'<div class="issue"><h1>Rye</h1><p class="author">eve, 1 March 2024</p>{STORY}</div>'
    assert "eve, 1 March 2024" in content(body)


def test_a_change_to_a_ticket_is_a_message():
    change = (
        '<div class="change"><h3 class="change">Changed {when} by <span class="author">{who}</span>'
        '</h3><ul class="changes"><li>Owner set</ul><div class="comment"><p>{what}</p></div>'
        "<form><input type=submit value=Reply></form></div>"
    )
    markdown = content(f'<div class="ticket"><h1>Rye</h1>{STORY}{each(change)}</div>')
    assert markdown.endswith("### Changed 4 March 2024 by bob\n\n- Owner set\n\nNo, only sticky.")


def test_a_short_question_stays_above_its_answers():
    answer = '<div class="answer"><div class="answer-body">{what}</div><b>{who}</b> {when}</div>'
    markdown = content(f"<h1>Rye</h1><p>Why?</p>{each(answer)}")
    assert markdown == f"# Rye\n\nWhy?\n\n---\n\n{WRITTEN}"


def test_a_mail_keeps_its_sender_and_date():
    head = '<div><h1>Rye</h1><p class="author">ann</p><p class="date">3 March 2024</p></div>'
    markdown = content(f'{head}<div class="msgBody"><pre>Is rye hard?</pre></div>')
    assert markdown == "# Rye\n\nann\n\n3 March 2024\n\n```\nIs rye hard?\n```"


@pytest.mark.parametrize("paragraphs", [1, 12])
@pytest.mark.parametrize("page", ["<main>{}{}</main>", "<main>{}</main>{}"])
def test_comments_follow_the_article_only_on_request(page, paragraphs):
    article = f"<article><h1>Rye</h1>{STORY * paragraphs}</article>"
    body = page.format(article, COMMENTS)
    assert content(body) == content(article)
    assert content(body, comments=True) == f"{content(article)}\n\n## 2 comments\n\n{WRITTEN}"


def test_replies_follow_the_comment_that_holds_them():
    start = (
        '<div class="comment"><b>{who}</b> <time>{when}</time><p class="comment-text">{what}</p>'
    )
    body = f"<article><h1>Rye</h1>{STORY}</article>{each(start)}</div></div>"
    assert content(body, comments=True).endswith(WRITTEN)
    assert "sticky" not in content(body)


def test_reviews_follow_a_product_only_on_request():
    review = '<li class="review"><h3>Good tin</h3><p>{what}</p><p>By <b>{who}</b> on {when}</p>'
    body = f"<h1>Tin</h1><p>Steel.</p><h2>Reviews</h2><ul>{each(review)}</ul>"
    assert content(body, PRODUCT) == "# Tin\n\nSteel."
    kept = "## Reviews\n\n### Good tin\n\nIs rye hard?\n\nBy **ann** on 3 March 2024"
    assert kept in content(body, PRODUCT, comments=True)


def test_comments_with_unknown_markup_are_kept_as_a_section():
    section = f'<div class="comments"><p>ann: Is rye hard?</p>{FORM}</div>'
    body = f"<article><h1>Rye</h1>{STORY * 4}</article>{section}"
    assert content(body, comments=True).endswith("---\n\nann: Is rye hard?")
    assert "ann" not in content(body)


def test_a_page_of_nothing_but_comments_keeps_them():
    assert content(f"<h1>Rye</h1>{COMMENTS}").endswith(WRITTEN)


def test_recent_comments_in_a_sidebar_are_not_the_article_s():
    body = f"<article><h1>Rye</h1>{STORY * 4}</article><aside><ul>{each(COMMENT)}</ul></aside>"
    assert "sticky" not in content(body, comments=True)


def test_signed_entries_with_titles_are_a_listing():
    entry = (
        '<article class="post"><h2><a href="/{who}">On {who}</a></h2><b>{who}</b>'
        '<time>{when}</time><div class="post-content">{what}</div></article>'
    )
    assert "## [On bob](https://example.test/bob)\n\n**bob**4" in content(each(entry))


@pytest.mark.parametrize("name", ["last-post", "post"])
def test_a_list_of_forums_keeps_their_names(name):
    row = (
        '<div><a href="/f/{who}">Forum of {who}</a>'
        f'<div class="{name}">'
        'By: <a href="/member/1">{who}</a><br>{when}</div></div>'
    )
    assert "[Forum of bob]" in content(f"<h1>Forums</h1>{each(row)}")


@pytest.mark.parametrize("name", ["Like", "Edith", "Byron"])
def test_an_author_may_be_named_like_a_label(name):
    post = POSTS[1].format(who=name, when="3 March 2024", what="Hello?")
    assert f"**{name}** · 3 March 2024" in content(f"<h1>Rye</h1>{post}")


def test_a_signed_notice_makes_no_thread():
    notice = '<div class="message-box">Saved on 3 March 2024 by our <a href="/user/1">ann</a></div>'
    assert "The dough rests" in content(f"<h1>Rye</h1>{notice}{STORY}")


def test_a_faq_keeps_its_questions():
    pairs = each('<h2>Ask {who}?</h2><div class="answer-text" itemprop="text">{what}</div>') * 2
    assert content(f"<h1>Help</h1>{pairs}").count("## Ask") == 4


def test_an_age_becomes_the_date_that_the_page_states():
    post = POSTS[0].replace("<time>{when}", '<time datetime="2024-03-03T09:30:00Z">2 days ago')
    assert "**bob** · 2024-03-03 09:30 UTC" in content(f"<h1>Rye</h1>{each(post)}")
