"""`login` and `cookies_file` in the service."""

from support import library
from support.members import Members, login_at
from support.service import issues


def test_a_login_reaches_the_site_and_no_answer_log_or_file(api, service, serve):
    site = serve(Members().routes(library(2)))
    options = {"urls": [site.url()], "login": login_at(site.url("/enter"))}
    answers = []
    api.event_hooks["response"] = [lambda response: answers.append(response.read())]
    saved = api.data("POST", "/sites", json={"name": "Members", "options": options})
    api.data("PUT", f"/sites/{saved['id']}", json={"name": "Edited", "options": saved["options"]})

    job = api.ended(api.data("POST", f"/sites/{saved['id']}/crawl")["id"])

    assert "/books/2" in site.fetched
    assert job["input"]["login"]["fields"] == {"user": "***", "password": "***"}
    files = [path.read_bytes() for path in (service.data / "jobs" / job["id"]).iterdir()]
    assert not [it for it in (*answers, *files, service.log.encode()) if b"sesam" in it]


def test_a_hidden_password_cannot_be_sent_to_another_form(api, serve):
    site = serve({})
    options = {"urls": [site.url()], "login": login_at(site.url("/enter"))}
    saved = api.data("POST", "/sites", json={"name": "Members", "options": options})
    moved = {"login": saved["options"]["login"] | {"url": site.url("/guestbook")}}

    answer = api.put(f"/sites/{saved['id']}", json={"name": "A", "options": options | moved})

    assert list(issues(answer)) == ["options.login"]


def test_a_client_cannot_name_a_file_of_the_server(api, serve, tmp_path):
    body = {"urls": [serve({}).url()], "cookies_file": str(tmp_path / "cookies.txt")}

    assert list(issues(api.post("/scrapers/crawler/jobs", json=body))) == ["cookies_file"]
