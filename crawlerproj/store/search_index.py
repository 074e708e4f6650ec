"""The search index: a SQLite file of its own, which can always be made again from the ledger.

FTS5 holds each term of a passage as `term~level`, where the level is the term's weight there. A
search can then read a common term's best passages alone, whereas `bm25()` reads them all.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

LEVELS = 10  # A level is one digit.

_VERSION = 2  # Raise it when passages, terms or levels change: older indexes are then made again.
_PLACE_BITS = 20  # A passage's id is its page's, followed by its place in the page.
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE state (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
    CREATE TABLE pages (
        id INTEGER PRIMARY KEY,
        digest BLOB NOT NULL UNIQUE,  -- of all that was indexed
        ledger_id INTEGER UNIQUE,  -- NULL until the page is found in the present run
        fingerprint BLOB NOT NULL,
        url TEXT NOT NULL,
        title TEXT NOT NULL
    );
    CREATE TABLE passages (id INTEGER PRIMARY KEY, link TEXT, headings TEXT, text TEXT, terms TEXT);
    CREATE TABLE frequencies (term TEXT PRIMARY KEY, passages INTEGER NOT NULL) WITHOUT ROWID;
    CREATE VIRTUAL TABLE postings USING fts5(
        terms, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '_.+#~'''"
    );
    PRAGMA user_version = {_VERSION};
    COMMIT;
"""
_EVERY_PASSAGE = ""  # Counted among the terms.


class StoredPassage(NamedTuple):
    link: str  # The page's URL, perhaps with an anchor.
    headings: list[str]
    text: str
    levels: dict[str, int]  # By term.


def page_of(passage: int) -> int:
    return passage >> _PLACE_BITS


class SearchIndex:
    """An open index. Writes gather in one transaction until `commit`."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path)
        self._counted: Counter[str] = Counter()  # What `commit` has yet to add to `frequencies`.
        try:
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if not version and not self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
                self._db.executescript(_SCHEMA)
            elif version != _VERSION:
                raise sqlite3.DatabaseError("it is of another version")
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._db.close()

    def commit(self) -> None:
        self._db.executemany(
            """INSERT INTO frequencies VALUES (?, ?)
               ON CONFLICT (term) DO UPDATE SET passages = passages + excluded.passages""",
            sorted(self._counted.items()),
        )
        unused = [(term,) for term, change in self._counted.items() if change <= 0]
        self._db.executemany("DELETE FROM frequencies WHERE term = ? AND passages = 0", unused)
        self._counted.clear()
        self._db.commit()

    def state(self, name: str) -> str | None:
        row = self._db.execute("SELECT value FROM state WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def set_state(self, name: str, value: str) -> None:
        self._db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", (name, value))

    def begin_run(self, name: str) -> None:
        """Turns to another run. Pages stay, unseen, until they are confirmed or dropped."""
        self._db.execute("DELETE FROM state")
        self._db.execute("UPDATE pages SET ledger_id = NULL")
        self.set_state("run", name)

    def missing(self, pages: Iterable[tuple[int, bytes]]) -> list[tuple[int, bytes]]:
        """Which of the run's pages, by id and fingerprint, it lacks. Any others become unseen."""
        sql = "SELECT ledger_id, fingerprint FROM pages WHERE ledger_id NOT NULL"
        held, wanted = set(self._db.execute(sql)), set(pages)
        sql = "UPDATE pages SET ledger_id = NULL WHERE ledger_id = ? AND fingerprint = ?"
        self._db.executemany(sql, held - wanted)
        return sorted(wanted - held)

    def confirm(self, digest: bytes, ledger_id: int, fingerprint: bytes) -> bool:
        """Keeps a page for the present run, if it is held with this digest."""
        sql = "UPDATE pages SET ledger_id = ?, fingerprint = ? WHERE digest = ?"
        return self._db.execute(sql, (ledger_id, fingerprint, digest)).rowcount > 0

    def add(
        self,
        digest: bytes,
        ledger_id: int,
        fingerprint: bytes,
        url: str,
        title: str,
        passages: Iterable[StoredPassage],
    ) -> None:
        sql = "INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?)"
        page = self._db.execute(sql, (digest, ledger_id, fingerprint, url, title)).lastrowid or 0
        for passage, (link, headings, text, levels) in zip(_ids_in(page), passages, strict=False):
            terms = "".join([f" {term}~{level}" for term, level in levels.items()])
            row = (passage, link, json.dumps(headings), text, terms)
            self._db.execute("INSERT INTO passages VALUES (?, ?, ?, ?, ?)", row)
            self._db.execute("INSERT INTO postings (rowid, terms) VALUES (?, ?)", (passage, terms))
            self._counted.update((_EVERY_PASSAGE, *levels))

    def drop_unconfirmed(self) -> None:
        gone = self._db.execute("SELECT id FROM pages WHERE ledger_id IS NULL ORDER BY id")
        for (page,) in gone.fetchall():
            ids = _ids_in(page)
            its, ends = "FROM passages WHERE id BETWEEN ? AND ?", (ids[0], ids[-1])
            for passage, terms in self._db.execute(f"SELECT id, terms {its}", ends).fetchall():
                sql = "INSERT INTO postings (postings, rowid, terms) VALUES ('delete', ?, ?)"
                self._db.execute(sql, (passage, terms))
                self._counted.subtract((_EVERY_PASSAGE, *(it[:-2] for it in terms.split())))
            self._db.execute(f"DELETE {its}", ends)
            self._db.execute("DELETE FROM pages WHERE id = ?", (page,))

    def passage_count(self) -> int:
        return self.frequencies([_EVERY_PASSAGE]).get(_EVERY_PASSAGE, 0)

    def frequencies(self, terms: Collection[str]) -> dict[str, int]:
        """How many passages have each term, for those that any has."""
        sql = f"SELECT term, passages FROM frequencies WHERE term IN ({_marks(terms)})"
        return dict(self._db.execute(sql, list(terms)))

    def postings(self, term: str, most: int) -> Iterator[tuple[int, list[int]]]:
        """Each level with the passages that have a term at it, from the top, up to `most`."""
        for level in reversed(range(LEVELS)):
            passages = self._matching(f'"{term}~{level}"', most)
            yield level, passages
            if not (most := most - len(passages)):
                return

    def having_all(self, terms: Iterable[str], most: int) -> list[int]:
        either = (" OR ".join(f'"{term}~{level}"' for level in range(LEVELS)) for term in terms)
        return self._matching(" AND ".join(f"({levels})" for levels in either), most)

    def levels(
        self, passages: Collection[int], terms: Collection[str]
    ) -> Iterator[tuple[int, str, dict[str, int]]]:
        """Each passage's id and text, and the levels of those of `terms` that it has."""
        sql = f"SELECT id, text, terms FROM passages WHERE id IN ({_marks(passages)})"
        for passage, text, held in self._db.execute(sql, list(passages)):
            after = ((term, held.partition(f" {term}~")[2]) for term in terms)
            yield passage, text, {term: int(rest[0]) for term, rest in after if rest}

    def page_has(self, page: int, term: str) -> bool:
        """Whether any passage of a page has a term."""
        ids = _ids_in(page)
        sql = "SELECT 1 FROM passages WHERE id BETWEEN ? AND ? AND instr(terms, ?) LIMIT 1"
        return bool(self._db.execute(sql, (ids[0], ids[-1], f" {term}~")).fetchone())

    def passage(self, passage: int) -> tuple[str, str, str, list[str], str] | None:
        """Its page's URL, and its link, title, headings and text. None if the page is unseen."""
        row = self._db.execute(
            """SELECT url, link, title, headings, text FROM pages, passages
               WHERE pages.id = ? AND passages.id = ? AND ledger_id NOT NULL""",
            (page_of(passage), passage),
        ).fetchone()
        return (row[0], row[1], row[2], json.loads(row[3]), row[4]) if row else None

    def _matching(self, expression: str, most: int) -> list[int]:
        sql = "SELECT rowid FROM postings WHERE postings MATCH ? LIMIT ?"
        return [passage for (passage,) in self._db.execute(sql, (expression, most))]


def _ids_in(page: int) -> range:
    return range(page << _PLACE_BITS, (page + 1) << _PLACE_BITS)


def _marks(values: Collection[object]) -> str:
    return ", ".join("?" * len(values))
