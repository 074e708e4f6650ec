"""Which links would change something."""

import pytest

from crawlerproj.rules.actions import Actions

SITE = "https://example.com"


def is_refused(link, *, has_session=True, include=(), source="/"):
    target, _, label = link.partition(" ")
    actions = Actions(include, has_session=has_session)
    return actions.refusal(SITE + target, label, SITE + source) is not None


ACTIONS = """
/logout
/accounts/logout/
/users/sign_out
/Account/LogOff
/logout.php?next=/
/logout.html
/wiki/logout
/index.php?title=Special:UserLogout&returnto=Main
/index.php/Special:UserLogout
/index.php?route=account/logout
/ucp.php?mode=logout&sid=1
/?logout
/bye Sign out
/bye2 Sign out ann
/exit.html Log out
/logout/all Everywhere
/logout/Xy7kQp2LmZ
/s/end Log out (ann)
/#/logout
/notes/7/delete
/notes/delete/7
/notes/first-note/delete
/wiki/Rota/edit
/issues/7/watch
/topics/12/lock/
/delete_post.php?id=3
/comments/deleteComment?commentId=3
/item.php?id=3&x=1 Delete
/doku.php?id=start&do=edit
/index.php?title=Rota&action=watch
/index.php?title=Rota&action=rollback&from=Ann
/?action=deletecomment&c=2
/vote?id=4&how=up
/fave?item=4&auth=9f2c41d7e0 Like
/post.php?post=4&_wpnonce=ab12
/course/view.php?id=2&sesskey=ab12
/api.php?action=resetpassword&token=ab12
/index.php/Special:MovePage/Rota
/cart/add/31
/account/close
/notifications/mark-all-read
/?add-to-cart=31
"""
PAGES = """
/docs/how-to-delete-a-file
/blog/logout-best-practices Logout
/help/how-to-log-out Log out
/help/logout Log out
/docs/sql-delete.html DELETE
/docs/api/users/delete delete
/api/users/delete
/wiki/Delete Delete
/wiki/Logout Logout
/index.php?title=Logout Logout
/index.php?title=Edit&oldid=7
/index.php/Help:Logout Help:Logout
/blog/2024/05/delete
/blog/delete-files/2
/tags/edit
/shop/watch/123
/shop/men/watch Watch
/watch?v=abc123
/news/vote-2024
/t/cannot-log-out/42
/questions/12/delete-a-branch
/search?q=logout
/list?page_token=abc Next
/report?token=abc
/index.php?title=Rota&action=history
/list?mode=edition
/glossary?a=lock
/authorize?client_id=1&nonce=2
"""


@pytest.mark.parametrize("link", ACTIONS.strip().splitlines())
def test_with_a_session_an_action_is_refused(link):
    assert is_refused(link)


@pytest.mark.parametrize("link", PAGES.strip().splitlines())
def test_a_page_named_like_an_action_is_read(link):
    assert not is_refused(link)


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("/?add-to-cart=31", True),
        ("/cart?remove_item=ab12", True),
        ("/notes?action=delete&id=7", True),
        ("/logout Log out", False),
        ("/notes/7/delete", False),
        ("/manual?cmd=delete", False),
        ("/search?q=add+to+cart", False),
    ],
)
def test_with_no_session_only_a_plain_query_is_refused(link, expected):
    assert is_refused(link, has_session=False) is expected


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [("/notes/*/edit", False), ("re:/edit$", False), ("/notes/*", True), ("/other/*/edit", True)],
)
def test_only_an_include_that_names_the_action_lets_it_through(pattern, expected):
    assert is_refused("/notes/7/edit", include=[pattern]) is expected


def test_a_token_that_every_link_carries_is_no_sign():
    assert not is_refused("/orders?csrf_nonce=b", source="/home?csrf_nonce=a")
