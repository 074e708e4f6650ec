"""Products and repeated items in CSV, Parquet, a workbook and data frames."""

import csv
import io
import sys
from datetime import UTC, datetime

import openpyxl
import orjson
import pyarrow.parquet
import pytest

from crawlerproj.api.frames import pages_frame, rows_frame, urls_frame
from crawlerproj.errors import UsageError
from crawlerproj.formats import FORMATS, parquet, with_companions, workbook
from crawlerproj.formats.table import has_long_cell
from crawlerproj.inputs.load import load_options
from crawlerproj.service.results.file_ids import FILE_TYPES

ABOUT = {
    "url": "https://example.com/about",
    "status": 200,
    "title": "=1+1",
    "markdown": "About\x00",
    "product": None,
    "article": {"authors": ["Ann", "Bo"], "published": "2024-05-01T01:00+02:00", "modified": None},
    "rows": [],
    "links": [],
    "content_hash": "0",
}
JUG = ABOUT | {
    "url": "https://example.com/jug",
    "product": {"name": "Jug", "price": "1299.50", "sku": "007", "gtin": "00012345678905"},
    "article": None,
    "rows": [{"url": "/a", "tags": ["x"]}, {"url": None, "tags": []}],
}


class Records(list):
    def records(self):
        return iter(self)

    def records_json(self):
        return map(orjson.dumps, self)


def content(form, *records):
    [(_, chunks)] = form.files(Records(records))
    return io.BytesIO(b"".join(chunks))


def arrow(*records):
    return pyarrow.parquet.read_table(content(FORMATS["parquet"], *records))


def book(*records):
    return openpyxl.load_workbook(content(FORMATS["xlsx"], *records))


def lines(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_csv_has_product_columns_and_with_rows_a_second_file():
    forms = with_companions([FORMATS["csv"]], {"rows": "li"})
    pages, rows = (content(form, ABOUT, JUG).read().decode("utf-8-sig") for form in forms)

    assert [row["product.sku"] for row in csv.DictReader(io.StringIO(pages))] == ["", "007"]
    assert rows.splitlines()[::2] == ["url,extract.url,tags", "https://example.com/jug,,[]"]
    assert with_companions([FORMATS["csv"]], {"rows": None}) == [FORMATS["csv"]]


def test_parquet_has_typed_columns_with_the_useful_ones_first():
    table = arrow(ABOUT, JUG)
    about, jug = table.to_pylist()

    assert table.column_names[:3] == ["url", "product.name", "product.price"]
    assert (jug["product.price"], jug["product.gtin"]) == (1299.5, "00012345678905")
    assert about["article.published"] == datetime(2024, 4, 30, 23, tzinfo=UTC)
    assert (about["article.authors"], jug["rows"]) == (["Ann", "Bo"], JUG["rows"])
    assert table.schema.field("product.regular_price").type == pyarrow.float64()


@pytest.mark.parametrize(
    ("name", "values", "written"),
    [
        ("n", [1, 2.5], [1.0, 2.5]),
        ("n", [1, "a", True, {"b": []}], ["1", "a", "true", '{"b":[]}']),
        ("n", [1, 2**60], ["1", str(2**60)]),
        ("fetched_at", ["2024-05-01", "May"], ["2024-05-01", "May"]),
        ("links", [[{}], "none"], ["[{}]", "none"]),
        ("product", [None, "Jug"], [None, "Jug"]),
    ],
)
def test_a_column_widens_to_hold_whatever_a_pipeline_put_there(monkeypatch, name, values, written):
    monkeypatch.setattr(parquet, "_GROUP_BYTES", 1)

    assert arrow(*({name: value} for value in values)).to_pydict() == {name: written}


def test_a_workbook_has_typed_cells_no_formula_and_a_sheet_of_rows():
    pages, rows = book(ABOUT, JUG)
    about, jug = lines(pages)

    assert (jug["product.price"], jug["product.sku"], jug["status"]) == (1299.5, "007", 200)
    assert about["article.published"] == datetime(2024, 4, 30, 23)
    assert (about["title"], about["article.authors"]) == ("=1+1", "Ann | Bo")
    assert all(cell.data_type != "f" for row in pages for cell in row)
    assert (pages.freeze_panes, rows.title) == ("A2", "rows")
    assert lines(rows)[0] == {"url": JUG["url"], "extract.url": "/a", "tags": "x"}


@pytest.mark.parametrize(("count", "sizes"), [(0, [0]), (4, [2, 2]), (5, [2, 2, 1])])
def test_a_full_sheet_goes_on_in_the_next(monkeypatch, count, sizes):
    monkeypatch.setattr(workbook, "MOST_ROWS", 3)
    sheets = [lines(sheet) for sheet in book(*({"n": number} for number in range(count)))]

    assert list(map(len, sheets)) == sizes
    assert [row["n"] for sheet in sheets for row in sheet] == list(range(count))


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("a" * 32_767, "a" * 32_767),
        ("a" * 32_768, "a" * 32_766 + "…"),
        ("a" + "😀" * 16_384, "a" + "😀" * 16_382 + "…"),
    ],
    ids=["full", "over", "pairs"],
)
def test_only_a_workbook_cuts_a_long_cell(text, cell):
    assert lines(book({"text": text}).active) == [{"text": cell}]
    assert arrow({"text": text}).to_pylist() == [{"text": text}]
    assert has_long_cell(Records([{"text": text}])) == (text != cell)


@pytest.mark.parametrize(("name", "module"), [("parquet", "pyarrow"), ("xlsx", "xlsxwriter")])
def test_a_missing_extra_is_refused_with_its_install_command(monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)

    with pytest.raises(UsageError, match=r"pip install 'crawlerproj\[tables\]'"):
        load_options({"url": "https://example.com/", "formats": name})


def test_data_frames_have_typed_columns():
    frame = pages_frame([ABOUT, JUG])

    assert (frame["product.price"].sum(), frame["product.sku"][1]) == (1299.5, "007")
    assert frame["article.published"][0] == datetime(2024, 4, 30, 23, tzinfo=UTC)
    assert list(rows_frame([ABOUT, JUG])["tags"]) == [["x"], []]
    assert all("url" in make([]) for make in (pages_frame, rows_frame, urls_frame))


def test_the_service_has_an_id_for_the_file_of_every_format():
    forms = [it for form in FORMATS.values() for it in (form, *form.companions.values())]

    assert {form.path for form in forms if not form.is_folder} <= set(FILE_TYPES.values())
