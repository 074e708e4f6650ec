from dataclasses import replace

from support.documents import docx, pdf
from support.replies import Reply, page


def test_documents_are_turned_on_and_off_for_one_folder(crawl, serve):
    tides = replace(pdf("High water is at noon."), headers={"ETag": '"1"'})
    files = {
        "/tides.pdf": lambda it: Reply(status=304) if it.headers["If-None-Match"] else tides,
        "/copy.pdf": pdf("High water is at noon."),
        "/scan.pdf": pdf(""),
        "/minutes": docx("The basin will be dredged."),
        "/llms.txt": Reply("# Harbour\n\n- [Fees](/fees)\n", content_type="text/plain"),
    }
    site = serve({"/": page("Home", *files), "/fees": page("Fees"), **files})
    home, everything = site.url("/"), ["/", "/fees", "/llms.txt", "/minutes", "/tides.pdf"]
    assert "3 documents" in crawl(home).output
    assert crawl(home, documents=True, cache="offline").verdict == "limited"

    result = crawl(home, documents=True, cache="reuse", workers=0)
    assert (result.verdict, sorted(result.paths)) == ("complete", everything)
    assert result.fate(site.url("/copy.pdf")) == "duplicate/same_content"
    assert result.fate(site.url("/scan.pdf")) == "skipped/no_text"
    assert result.record(home)["media_type"] == "text/html"
    crawl.command("export", crawl.out, "--formats", "text,html")
    assert "The basin will be dredged." in result.text("pages.txt")
    assert [it.read_bytes() for it in crawl.out.glob("html/tides-*.pdf")] == [tides.body]

    assert crawl(home, documents=True).record(site.url("/tides.pdf"))["change"] == "unchanged"
    result = crawl(home, allow_shrink=True)
    assert (result.paths, result.fate(site.url("/tides.pdf"))) == (["/"], "skipped/not_html")


def test_a_long_list_of_like_files_is_no_trap_and_no_view(crawl, serve):
    files = {
        f"/download?format=pdf&id={number}": replace(
            pdf(f"Notice of the harbour dues that are owed for berth {number}"),
            headers={"X-Robots-Tag": "noindex"},
        )
        for number in range(250)
    }
    site = serve({"/": page("Home", "/list"), "/list": page("Notices", *files), **files})
    result = crawl(site.url("/"), documents=True)
    assert (result.verdict, len(result.paths)) == ("complete", 252)


def test_a_document_is_never_rendered(crawl, serve):
    url = serve({"/tides.pdf": pdf("High water is at noon.")}).url("/tides.pdf")
    assert crawl(url, documents=True, render="always").record(url)["rendered"] is False
