import pytest

from crawlerproj.extract.html.detect.soft_404 import is_soft_404
from crawlerproj.extract.html.parsing import parse

SORRY = "<p>The page you were looking for is no longer here.</p>"
PROSE = "<p>Servers answer in many ways, and each of them deserves a paragraph.</p>" * 12
MENU = "".join(f'<li><a href="/{n}">Department number {n}</a></li>' for n in range(300))


def judge(title, body):
    document = parse(f"<!doctype html><title>{title}</title>{body}".encode(), "utf-8")
    before = document.html
    verdict = is_soft_404(document)
    assert document.html == before
    return verdict


@pytest.mark.parametrize(
    "words",
    [
        "Page not found",
        "404 Not Found",
        "Error 404: Page Not Found",
        "Oops! That page can’t be found.",
        "We couldn't find that page",
        "Seite nicht gefunden",
        "Page introuvable",
        "Página no encontrada",
        "Página não encontrada",
        "Pagina non trovata",
        "Pagina niet gevonden",
        "Nie znaleziono strony",
        "Sayfa bulunamadı",
        "Страница не найдена",
        "抱歉，您访问的页面不存在",
        "お探しのページは見つかりませんでした",
        "페이지를 찾을 수 없습니다",
        "الصفحة غير موجودة",
    ],
)
def test_a_page_that_only_says_it_is_missing_is_a_soft_404(words):
    assert judge(f"{words} | Acme", f'<h1>{words}</h1><a href="/">Acme</a>')
    assert judge("Acme", f"<h1>{words}</h1>")


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Acme", f"<nav>{MENU}</nav><main><h1>404</h1>{SORRY}</main><footer>{PROSE}</footer>"),
        ("Acme", f'<ul>{MENU}</ul><h1>Not found</h1>{SORRY}<div id="footer">{PROSE}</div>'),
        ("Acme", f"<header><h1>Acme</h1></header><h2>Page not found</h2>{SORRY}"),
        ("Acme - Page not found", f"<h1>Lost at sea?</h1>{SORRY}"),
        ("Acme", "<h1>Page not found</h1><p>Use the menu above, or start at our home page.</p>"),
        ("Acme", "<h1>404</h1><p>Die gesuchte Seite wurde leider nicht gefunden.</p>"),
        ("", "Page not found"),
    ],
)
def test_the_frame_and_the_wording_around_the_apology_do_not_matter(title, body):
    assert judge(title, body)


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("404 Not Found - HTTP | Manual", f"<h1>404 Not Found</h1>{SORRY}{PROSE}"),
        ("404 Not Found", "<h1>404 Not Found</h1><p>Sent when a server has nothing at a path.</p>"),
        ("Page not found", f"<h1>Page not found</h1><blockquote>{SORRY}</blockquote>"),
        ("Page not found - Forum", "<h1>Page not found</h1><p>Sorry, I get this on login.</p>"),
        ("Page not found", "<h1>Page not found</h1><p>Cotton shirt, $19</p>"),
        ("How to fix Page not found", f"<h1>How to fix Page not found</h1>{SORRY}"),
        ("Peugeot 404", "<h1>Peugeot 404</h1>"),
        ("404", "<h1>404</h1><p>Fourth floor, sea view.</p>"),
        ("Not Found", '<h1>Not Found</h1><img src="/painting.jpg">'),
        ("FileNotFoundException", "<h1>FileNotFoundException</h1><p>File not found.</p>"),
        ("Search", "<h1>Not found</h1><p>Sorry, no results for kettle.</p>"),
        ("Acme", f"<p>Open daily.</p><div hidden><h1>Page not found</h1>{SORRY}</div>"),
        ("Acme", f"<template><h1>Page not found</h1>{SORRY}</template><p>Open daily.</p>"),
        ("Acme", f'<h1>Hours</h1><div class="view"><h1>Page not found</h1>{SORRY}</div>'),
        ("Page not found", '<div id="root"></div><script src="/app.js"></script>'),
        ("", ""),
    ],
)
def test_a_page_about_or_named_like_a_missing_page_is_a_page(title, body):
    assert not judge(title, body)
