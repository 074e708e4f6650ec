"""Pages as a pandas data frame."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from crawlerproj.api.pages import Page
from crawlerproj.formats.table import flat

if TYPE_CHECKING:
    from pandas import DataFrame


def data_frame(pages: Iterable[Page]) -> "DataFrame":
    try:
        import pandas
    except ImportError as error:
        raise ImportError("to_pandas() needs pandas: pip install pandas", name="pandas") from error
    rows = [flat(page) for page in pages]
    frame = pandas.DataFrame(rows, columns=None if rows else list(Page.__annotations__))
    frame["fetched_at"] = pandas.to_datetime(frame["fetched_at"], utc=True)
    return frame
