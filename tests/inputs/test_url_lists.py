import base64
import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawlerproj.errors import UsageError
from crawlerproj.inputs.seeds import read_seeds
from crawlerproj.options import Options

A, B = "https://a.test/", "https://b.test/x,y"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lists")

    def read(content, name="list.csv", **options):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_seeds(Options(urls_file=path, **options)).urls

    return read


@pytest.mark.parametrize("name", ["list.txt", "list.csv"])
@pytest.mark.parametrize(
    "content",
    [
        f"{A}\n{B}",
        f"\ufeff{A}\r\n\r\n{B}\r\n",
        f"{A}\r{B}\r",
        f"# mine, all mine\n  {A}  # home\n#https://c.test/\n\t{B}\xa0\n",
        "a.test\nb.test/x,y\n",
        f"{A}\n{A}#top\n{B}\n",
        f"url\n{A}\n{B}\n",
        f'"URL"\n"{A}"\n"{B}"\n',
        f"Pages to crawl, May\n\n{A}\n{B}\n",
        f'url,title\n{A},Home\n"{B}","One, two"\n',
        f'name, url\nHome, {A}\nMap, "{B}"\n',
        f'#,Address\n1,{A}\n2,"{B}"\n',
        f"sep=;\nName;Adresse;Wert\nHome;{A};1,5\n;;\nMap;{B};2,5\n",
        f"Our pages;;\nMay 2025;;\n;;\n;URL;\n;{A};\n;{B};\n",
        f"Home\t{A}\nMap\t{B}\textra\n",
        f'{A},Home page\n"{B}",Map\n',
        f'{A},,\n"{B}",,\n',
        f'note,url\n"two\n# lines",{A}\nx,"{B}"\n',
        f'referrer,url\nhttps://c.test/,{A}\nhttps://d.test/,"{B}"\n',
        f'owner,mail,page\nann.lee,ann@c.test,{A}\nbo.li,bo@c.test,"{B}"\n',
        f'url,n\n{A},1\nurl,n\n"{B}",2\n',
    ],
)
def test_a_list_as_people_save_it_reads_like_a_clean_one(read, content, name):
    assert read(content, name) == [A, B]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_accents_survive_the_usual_encodings(read, encoding):
    content = f"url\r\n{A}café\r\n{A}größe\r\n".encode(encoding)
    assert read(content) == [f"{A}caf%C3%A9", f"{A}gr%C3%B6%C3%9Fe"]


def test_a_code_page_matters_only_inside_a_url(read):
    assert read(f"Größe;URL\nCafé;{A}\n".encode("cp1252")) == [A]
    with pytest.raises(UsageError, match="line 1: the URL is not UTF-8"):
        read(f"münchen.de\n{A}\n".encode("cp1252"))


def test_a_plain_list_keeps_a_comma_that_is_in_every_url(read):
    assert read(f"{A}@1,2\n{A}@3,4\n", "list.txt") == [f"{A}@1,2", f"{A}@3,4"]


def test_a_csv_without_headings_is_split_at_its_commas_and_says_so(read, caplog):
    assert read(f"{A},Home\n{A}b,About\n") == [A, f"{A}b"]
    assert "name the file .txt" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{A}\n\nnot a url\n", "line 3: 'not a url' is not a URL"),
        (f"htps://a.test/\n{A}\n", "line 1: .* not an http or https URL"),
        (f"/about\n{A}\n", "line 1"),
        (f"url\noops\n{A}\n", "line 2"),
        (f"{A}w_1,h_2,{A}x.png\n", "line 1"),
        (f"{A},{A}a.png,Mug\n{A}b,{A}b.png,Jug\n", "line 1: several columns"),
        (f"{A}my file.pdf\n", "line 1: .* has a space"),
        (f"name,url\nHome,{A}\nLost,\n", "line 3: the row has no URL"),
        (f"url,name\n{A},Home\n#N/A,Lost\n", "line 3"),
        (f"url,name\n{B},Map\n", "line 2: too many cells"),
        (f'url,name\n{A},"Home\n{A}b,About\n', "line 2: a quote is not closed"),
        (f"from,to\n{A},{A}b\n", "line 2: several columns"),
        (f"{A},Home\n{B},Map\n", "line 2: too many cells"),
        (f"{A};1,5\n{A}b;2,5\n", "line 1: either ';' or ','"),
    ],
)
def test_a_row_that_cannot_be_read_is_named_by_its_line(read, content, message):
    with pytest.raises(UsageError, match=rf"list\.csv, {message}"):
        read(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "holds no URLs"), ("url\n# none\n", "holds no URLs"), (b"PK\x03\x04", "save it as CSV")],
)
def test_a_file_without_urls_is_refused(read, content, message):
    with pytest.raises(UsageError, match=message):
        read(content)


def test_skipping_a_row_that_may_not_be_a_title_is_announced(read, caplog):
    assert read(f"url\n{A}\n") == [A]
    assert not caplog.text
    assert read(f"example com\n{A}\n") == [A]
    assert "above line 2" in caplog.text


def test_a_row_that_is_only_guessed_to_hold_headings_is_announced(read, caplog):
    assert read(f"mugs, jugs\n{A},b\n", "list.txt") == [A]
    assert "above line 2" in caplog.text


@pytest.mark.parametrize("between", [" ", ", ", ",", ";", "\t", " | "])
def test_urls_that_share_a_line_are_split(read, between):
    nested = f"{A}go?to=1,{A}"
    text = f"{A}{between}{A}b\n{nested}\n{A}c\n"
    assert read(text, "list.txt") == [A, f"{A}b", nested, f"{A}c"]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"urls_file: can't read .*gone\.txt"):
        read_seeds(Options(urls_file=tmp_path / "gone.txt"))


def test_typed_seeds_come_before_the_files(read):
    assert read(f"{A}\n{B}\n", urls=B) == [B, A]


def test_a_login_moves_from_the_seed_to_a_header_for_its_origin():
    seeds = read_seeds(Options(urls=["https://ann:p%40ss@a.test:8443/x#top", f"{A}@bo"]))
    assert seeds.urls == ["https://a.test:8443/x", f"{A}@bo"]
    assert seeds.logins == {
        "https://a.test:8443": f"Basic {base64.b64encode(b'ann:p@ss').decode()}"
    }
    assert "Basic" not in repr(seeds)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(st.text("ab1,;=/", max_size=6), st.text('ab1 ,;"\n', max_size=6)),
        min_size=1,
        max_size=4,
        unique_by=lambda row: row[0],
    ),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from([1, -1]),
)
def test_any_table_with_headings_gives_back_its_urls(read, rows, separator, quoting, order):
    table = [("url", "note"), *((A + path, note) for path, note in rows)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(row[::order] for row in table)
    assert read(text.getvalue()) == [url for url, _ in table[1:]]
