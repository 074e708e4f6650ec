"""Trap: a WordPress blog whose every comment has a reply link and a like link with a new nonce.

Later pages of comments are real, and differ from the junk only in a parameter's name.
"""

from .markup import link, listing, neighbours
from .prose import heading, paragraphs, sentence
from .site import NOT_FOUND, Query, Reply, Site, key_of

POSTS = 220
PER_PAGE = 12
LISTED = 20
NONCE = "0000000000"
ACTIONS = ("replytocom", "like_comment", "_wpnonce")


class Comments(Site):
    brand = "The Allotment Diary"
    notice = "Proudly powered by WordPress. This site uses a filter to reduce spam."

    def build(self) -> None:
        self.comments = 0
        posts = [f"/?p={100 + 7 * number}" for number in range(POSTS)]
        links = [self._post(post, neighbours(posts, index)) for index, post in enumerate(posts)]
        # Older posts are reached only through each post's link to the one before.
        self.add("/", "Recent posts", listing(links[-LISTED:]))

    def _post(self, address: str, pager: str) -> str:
        title, article = heading(self.chance), paragraphs(self.chance, 5)
        count = self.chance.choice((1, 1, 1, 2, 4))
        sheets = [address, *(f"{address}&cpage={page}" for page in range(2, count + 1))]
        for index, sheet in enumerate(sheets):
            thread = listing(self._comment(sheet) for _ in range(PER_PAGE))
            body = (
                f'<article>{article}</article>{pager}<section id="comments"><h2>Comments</h2>'
                f"{thread}{neighbours(sheets, index)}<h3>Leave a reply</h3>"
                '<form method="post"><textarea name="comment"></textarea></form></section>'
            )
            self.add(sheet, title, body)
        return link(address, title)

    def _comment(self, sheet: str) -> str:
        self.comments += 1
        reply = link(f"{sheet}&replytocom={self.comments}#respond", "Reply")
        like = link(f"{sheet}&like_comment={self.comments}&_wpnonce={NONCE}", "Like")
        return f"<b>Anonymous</b> says:<p>{sentence(self.chance)}</p>{reply} {like}"

    def improvise(self, path: str, query: Query) -> Reply:
        plain = {name: value for name, value in query.items() if name not in ACTIONS}
        real = self.pages.get(key_of(path, plain))
        if real is None:
            return NOT_FOUND
        nonce = self.chance_for(key_of(path, query)).randbytes(5).hex()
        html = real.html.replace(NONCE, nonce)
        if "replytocom" in query:
            html = html.replace("Leave a reply", f"Reply to comment {int(query['replytocom'])}")
        return Reply(html, page=real.page)
