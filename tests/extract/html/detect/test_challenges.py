import pytest

from crawlerproj.extract.html.detect.challenges import challenge_by_headers, challenge_of
from crawlerproj.extract.html.parsing import parse

PROSE = "<p>Walls ask you to verify you are human, and then let you in.</p>" * 40
OPTIONS = "<script>window._cf_chl_opt = {}</script>"
WIDGET = '<div class="g-recaptcha"></div>'
IMPERVA = '<script src="/_Incapsula_Resource?a=1"></script>'


def judge(title, body):
    document = parse(f"<!doctype html><title>{title}</title>{body}".encode(), "utf-8")
    before = document.html
    kind = challenge_of(document)
    assert document.html == before
    return kind


@pytest.mark.parametrize(
    ("kind", "title", "body"),
    [
        ("cloudflare", "Einen Moment", OPTIONS),
        ("cloudflare", "Attention Required! | Cloudflare", "<p>Ray ID: 1a2b</p>"),
        ("akamai", "Access Denied", "<p>Reference #18.4f2a.1700000000.9c</p>"),
        ("imperva", "", '<iframe id="main-iframe" src="/_Incapsula_Resource?a=1"></iframe>'),
        ("imperva", "", IMPERVA),
        ("datadome", "shop.test", '<script src="https://ct.captcha-delivery.com/c.js"></script>'),
        ("perimeterx", "Access to this page has been denied", '<div id="px-captcha"></div>'),
        ("aws_waf", "", "<script>window.gokuProps = {}</script>"),
        ("sucuri", "Sucuri WebSite Firewall - Access Denied", "<p>Block ID: 7</p>"),
        ("ddos_guard", "DDoS-Guard", "<h1>Checking your browser</h1>"),
        ("anubis", "Wait", '<script id="anubis_challenge" type="application/json">{}</script>'),
        ("vercel", "Vercel Security Checkpoint", "<p>Enable JavaScript</p>"),
        ("captcha", "Are you a robot?", f"<form>{WIDGET}</form>"),
        ("captcha", "Acme", f"<p>Please confirm you are human.</p><form>{WIDGET}</form>"),
        ("browser_check", "Just a moment...", "<p>Checking your browser.</p><script></script>"),
    ],
)
def test_a_wall_is_named_after_its_vendor_or_kind(kind, title, body):
    assert judge(title, body) == kind


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Just a moment...", PROSE + OPTIONS + WIDGET),
        ("Just a moment", "<p>A short poem.</p><script></script>"),
        ("Markers", "<pre>window._cf_chl_opt = {}</pre><script></script>"),
        ("Hours", '<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>'),
        ("Hours", '<script src="https://js.datadome.co/tags.js"></script>'),
        ("Hours", '<script>window._pxAppId = "a"</script><div id="px-captcha"></div>'),
        ("", f'<div id="root"></div>{IMPERVA}'),
        ("Contact", f"<form><textarea></textarea>Confirm you are human {WIDGET}</form>"),
        ("Security check", f'<form><input type="password">{WIDGET}</form>'),
        ("403 Forbidden", "<h1>Forbidden</h1>"),
        ("Access Denied", "<p>Only members may read this.</p>"),
        ("503 Service Unavailable", "<h1>Back soon</h1><p>Cloudflare Ray ID: 1a2b</p>"),
        ("", ""),
    ],
)
def test_articles_passive_scripts_forms_and_plain_errors_are_not_walls(title, body):
    assert judge(title, body) is None


@pytest.mark.parametrize(
    ("headers", "kind"),
    [
        ({"cf-mitigated": "Challenge"}, "cloudflare"),
        ({"x-amzn-waf-action": "captcha"}, "aws_waf"),
        ({"x-vercel-mitigated": "deny"}, "vercel"),
        ({"server": "cloudflare", "cf-ray": "1a2b", "x-datadome": "protected"}, None),
    ],
)
def test_only_headers_that_report_an_action_count(headers, kind):
    assert challenge_by_headers(headers) == kind
