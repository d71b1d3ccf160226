"""The index of changes on disk, and what can be asked of it. It has a document for each commit.

`added` and `removed` hold the names of which some file gained or lost occurrences, and `kept` the
other names on changed lines. `words` and `prose` are stemmed, and serve the ranking.

To save disk, `added`, `removed` and `kept` share one field, in which a mark follows each name, and
a commit's id is cut into numbers.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping

import tantivy
from tantivy import Query

from gitmem.base.lean_typing import NamedTuple
from gitmem.index import analysis, folder, queries

VERSION = 2  # of the schema and of what goes into it
_MARKS = {"added": "+", "removed": "-", "kept": "="}
NAME_FIELDS = tuple(_MARKS)

_ID_COLUMNS = ("id0", "id1", "id2", "id3", "id4")
_ID_DIGITS = 14  # in each column; they leave room for a leading 1, which keeps their zeros
_HEAP = 30_000_000

_Hit = tuple[float, tantivy.DocAddress]


class Term(NamedTuple):
    field: str
    text: str


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for column in _ID_COLUMNS:
        builder.add_unsigned_field(column, fast=True)
    builder.add_text_field("flag", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("names", tokenizer_name="name", index_option="basic")
    for field in ("words", "prose"):
        builder.add_text_field(field, tokenizer_name="stem", index_option="freq")
    return builder.build()


_SCHEMA = _schema()


def new_document(commit: str) -> tantivy.Document:
    made = tantivy.Document()
    for column, number in _numbers(commit):
        made.add_unsigned(column, number)
    return made


def add_names(document: tantivy.Document, field: str, names: list[str]) -> None:
    if names:
        document.add_text("names", f"{_MARKS[field]} ".join(names) + _MARKS[field])


def _numbers(commit: str) -> list[tuple[str, int]]:
    starts = range(0, len(commit), _ID_DIGITS)
    numbers = [int("1" + commit[at : at + _ID_DIGITS], 16) for at in starts]
    return list(zip(_ID_COLUMNS, numbers, strict=False))


def _stored(field: str, text: str) -> tuple[str, str]:
    return ("names", text + _MARKS[field]) if field in _MARKS else (field, text)


def is_name(text: str) -> bool:
    plain = text.replace("_", "a")
    if not plain.isalnum() or plain[0].isdigit():
        return False
    return len(text.encode()) <= analysis.MAX_TOKEN_BYTES


class Table:
    def __init__(self, path: str) -> None:
        """Opens the index in this folder, or starts one. Raises ValueError if it is damaged."""
        writable = os.access(path, os.W_OK, effective_ids=True)
        self._index = tantivy.Index(_SCHEMA, path if writable else folder.mirror(path))
        self._index.config_reader("manual")
        self._searcher = self._index.searcher()
        self._writer: tantivy.IndexWriter | None = None

    @classmethod
    def open(cls, path: str) -> Table | None:
        """None if it is missing or damaged."""
        try:
            return cls(path) if os.path.exists(os.path.join(path, "meta.json")) else None
        except (ValueError, OSError):
            return None

    @property
    def size(self) -> int:
        return self._searcher.num_docs

    def commits(self) -> list[str]:
        return list(filter(None, self._ids(self._hits(Query.all_query(), self.size))))

    def count(self, field: str, text: str) -> int:
        return self._searcher.doc_freq(*_stored(field, text))

    def holding(self, name: str, fields: Iterable[str]) -> list[str]:
        """The commits that have the name in any of these fields."""
        most = sum(self.count(field, name) for field in fields)
        return list(self.best({Term(field, name): 1.0 for field in fields}, most))

    def best(self, weights: Mapping[Term, float], limit: int) -> dict[str, float]:
        """The commits with the highest BM25 for any of the terms, best first."""
        query = queries.either(
            queries.boosted(Query.term_query(_SCHEMA, *_stored(*term), "freq"), weight)
            for term, weight in weights.items()
        )
        hits = self._hits(query, limit)
        found = zip((score for score, _ in hits), self._ids(hits), strict=True)
        return {commit: score for score, commit in sorted(found, reverse=True)}

    def _hits(self, query: Query, limit: int) -> list[_Hit]:
        return self._searcher.search(query, limit, count=False).hits if limit else []

    def _ids(self, hits: list[_Hit]) -> list[str]:
        places = [place for _, place in hits]
        columns = [self._searcher.fast_field_values(column, places) for column in _ID_COLUMNS]
        pieces = [[f"{n:x}"[1:] if n else "" for n in column] for column in columns if any(column)]
        return list(map("".join, zip(*pieces, strict=True)))

    def add(self, document: tantivy.Document) -> None:
        self._opened_writer().add_document(document)

    def delete(self, commits: list[str]) -> None:
        """This only marks them: see `erasing.py`."""
        for commit in commits:
            parts = (
                Query.range_query(_SCHEMA, column, tantivy.FieldType.Unsigned, number, number)
                for column, number in _numbers(commit)
            )
            self._opened_writer().delete_documents_by_query(queries.combine(list(parts)))
        self.commit()
        self.close()

    def _opened_writer(self) -> tantivy.IndexWriter:
        if self._writer is None:
            names = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
            names = names.filter(tantivy.Filter.remove_long(analysis.MAX_TOKEN_BYTES + 2))
            self._index.register_tokenizer("name", names.build())
            self._index.register_tokenizer("stem", analysis.analyzer(stemmed=True))
            self._writer = self._index.writer(_HEAP, 1)
        return self._writer

    def commit(self) -> None:
        if self._writer:
            self._writer.commit()
            self._index.reload()
            self._searcher = self._index.searcher()

    def close(self) -> None:
        if self._writer:
            writer, self._writer = self._writer, None
            writer.wait_merging_threads()
