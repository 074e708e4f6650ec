"""Fills and sends the form of `login`: over plain HTTP, or in the browser if it needs scripts."""

from collections.abc import Mapping
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from scrapy.http import Response

from crawlerproj.browser.jobs import SignInFault
from crawlerproj.engine.fetch.fetcher import follow_redirects
from crawlerproj.engine.fetch.session import not_trusted
from crawlerproj.engine.scrapy.meta import RAW_BYTES, header, location_of, request_for
from crawlerproj.extract import SignInForm, find_form
from crawlerproj.records import Fate, printable
from crawlerproj.results.explain import in_words
from crawlerproj.rules import media
from crawlerproj.rules.cookies import Cookie
from crawlerproj.rules.sign_in_urls import names_sign_in
from crawlerproj.urls import origin_of

if TYPE_CHECKING:
    from crawlerproj.engine.run import Run

PAGE_BYTES = 2 * 2**20
_MOST_REDIRECTS = 10
_REPEATS_POST = (307, 308)
_TAKES_NO_POST = (404, 405, 501)  # So the password was not tried, and a script must send it.


class LoginForm:
    """Its requests obey the address policy and the throttle. robots.txt is for crawling alone."""

    def __init__(self, run: "Run", url: str, fields: Mapping[str, str]) -> None:
        self.urls = {url}  # With any that it redirects to.
        self._run, self._url, self._fields = run, url, fields
        self._has_cookies = bool(run.options.cookies or run.options.cookies_file)
        self._earned: set[Cookie] = set()  # By the last sign-in.

    async def submit(self) -> bool:
        """Signs in, or raises `SignInFault`. False if the site has shown no sign of either."""
        jar = self._run.fetcher.session.jar
        # Many sites show no form to a visitor who is still signed in.
        jar.put(cookie._replace(expires=1) for cookie in self._earned)
        before = set(jar.cookies())
        is_confirmed = await self._fill_and_send()
        self._earned = set(jar.cookies()) - before
        return is_confirmed

    async def _fill_and_send(self) -> bool:
        rendering = self._run.visits.rendering
        page = await self._open()
        if page is None:
            return True
        form = self._form_in(page)
        if form and form.posts and form.action:
            prefers_browser = form.uses_scripts or self._run.options.render == "always"
            if not (prefers_browser and rendering.is_available):
                self._check_fields(form)
                answer = await self._post(form, form.action, page.url)
                if not (answer.status in _TAKES_NO_POST and rendering.is_available):
                    return await self._judge(answer)
        return await rendering.sign_in(self._url, self._fields)

    async def _open(self) -> Response | None:
        """The form's page. None if the site sends away a visitor who is signed in already."""
        _, page, fate = await follow_redirects(
            self._url, lambda url: self._run.auxiliary.get(url, PAGE_BYTES), _MOST_REDIRECTS
        )
        if fate or page is None:
            raise SignInFault(f"its page could not be read: {in_words(fate) if fate else ''}")
        if self._form_in(page):
            self.urls.add(page.url)
        elif page.url != self._url and self._has_cookies and not names_sign_in(page.url):
            return None
        return page

    def _form_in(self, page: Response) -> SignInForm | None:
        charset = media.charset(header(page, "Content-Type"))
        return find_form(page.body, charset, page.url, self._fields)

    def _check_fields(self, form: SignInForm) -> None:
        if missing := [name for name in self._fields if name not in form.names]:
            names = printable(", ".join(form.names))
            raise SignInFault(f"the form has no field named {missing[0]}. It has: {names}")

    async def _post(self, form: SignInForm, url: str, page: str) -> Response:
        """Sends the form once, with no retry: a second try might lock the account."""
        run = self._run
        kept = [(name, value) for name, value in form.values if name not in self._fields]
        body = urlencode([*kept, *self._fields.items()])
        headers = {
            "Content-Type": "application/x-www-form-urlencoded",
            "Origin": origin_of(page),
            "Referer": page.partition("#")[0],
        }
        for _ in range(_MOST_REDIRECTS):
            if not run.fetcher.session.hosts.trusts(url):
                raise SignInFault(not_trusted(url))
            meta = {RAW_BYTES: PAGE_BYTES}
            request = request_for(url, meta, method="POST", body=body, headers=headers)
            async with run.auxiliary.ahead_of_pages(url) as queue, run.auxiliary.slot(queue):
                answer = await run.fetcher.send_once(request)
            if isinstance(answer, Fate):
                raise SignInFault(f"the form could not be sent: {in_words(answer)}")
            if answer.status not in _REPEATS_POST or not (target := location_of(answer)):
                return answer
            url = target
        raise SignInFault("the form is redirected without end")

    async def _judge(self, answer: Response) -> bool:
        if answer.status >= 400:
            raise SignInFault(f"the site answered the form with status {answer.status}")
        run, landing = self._run, answer
        if target := location_of(answer):
            attempt = await follow_redirects(
                target, lambda url: run.auxiliary.get(url, PAGE_BYTES), _MOST_REDIRECTS
            )
            landing = attempt.response or answer
        again = self._form_in(landing)
        if again and self._fields.keys() <= set(again.names):
            raise SignInFault("the site refused it, and showed the form again. Check `fields`")
        return bool(target) or "Set-Cookie" in answer.headers
