"""Pattern counts as columns of the dataset itself, which questions, filters and exports then treat like any other."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from learners.tables import ColumnFormat, Kind
from learners.tables.limits import check_size
from learners.tables.values import level_key
from mining.patterns import PatternError, Search, count_columns
from oracle_ui import bulk
from oracle_ui.datasets import store
from oracle_ui.datasets.changes import locked, log, setup_changed
from oracle_ui.datasets.columns import new_column
from oracle_ui.datasets.importing import json_arrays
from oracle_ui.datasets.models import Column, Dataset, Membership, Record, Segment, Use
from oracle_ui.discovery.analyses import Json, column_named
from oracle_ui.discovery.models import Analysis, CountColumn
from oracle_ui.discovery.sequences import search_of, texts_of
from oracle_ui.errors import Conflict, InvalidInput


def add(analysis: Analysis, progress: Callable[[float], None]) -> Callable[[], Json]:
    """Prepare every segment and record with the new cells. They all change in one transaction, with the columns."""
    dataset, search = analysis.member.dataset, search_of(analysis.settings)
    pool, columns = store.Pool.of(dataset), list(dataset.columns.all())
    source = column_named(dataset, analysis.settings["column"])
    how = {"source": source, "iupac": search.iupac, "both_strands": search.both_strands}
    counted = {pattern.lower() for pattern in CountColumn.objects.filter(**how).values_list("pattern", flat=True)}
    patterns = tuple(pattern for pattern in search.patterns if pattern.lower() not in counted)
    if not patterns:
        raise InvalidInput("These counts are columns already.")
    check_size(rows=dataset.rows, columns=len(columns) + len(patterns))
    counts = _counts(pool.text(source), source, Search(patterns, search.iupac, search.both_strands))
    counts = counts.rename_columns(_free_names(counts.column_names, columns))
    added = [
        new_column(dataset, len(columns) + at, counts.select([at]), ColumnFormat(name, Kind.NUMBER))
        for at, name in enumerate(counts.column_names)
    ]
    widened, done = [], 0
    for segment in pool.segments:
        size = len(store.rows_of(segment))
        widened.append(_widened(segment, columns, counts.slice(done, size)))
        progress((done := done + size) / len(counts))

    def finish() -> Json:
        with locked(dataset):
            if dataset.is_appending or store.Pool.of(dataset).version != pool.version:
                raise Conflict("The records changed while the counts were being added. Add them again.")
            if not dataset.columns.shown_to_experts().filter(id=source.id).exists():
                raise Conflict(f"“{source}” was hidden from experts while the counts were being added.")
            dataset.records.all().delete()
            for segment, (parquet, records) in zip(pool.segments, widened, strict=True):
                Segment.objects.filter(id=segment.id).update(parquet=parquet, version=uuid.uuid4())
                bulk.insert(Record, records)
            for column, pattern in zip(added, patterns, strict=True):
                column.save()
                CountColumn.objects.create(column=column, pattern=pattern, **how)
            log(analysis.member, "added", f"{len(added)} columns of pattern counts in {source.name}")
            setup_changed(dataset)
        return {"columns": counts.column_names}

    return finish


def follow_sources(dataset: Dataset, changed: Sequence[Column], member: Membership | None = None, **_: Any) -> None:
    """Keep each count from experts if its source is: with enough patterns, counts spell out the text."""
    shown = dataset.columns.shown_to_experts()
    exposed = CountColumn.objects.filter(column__in=shown).exclude(source__in=shown).select_related("column", "source")
    if (count := exposed.exclude(source__in=changed).first()) is not None:
        raise InvalidInput(
            f"“{count.column}” counts in “{count.source}”, which experts can't see, so it stays private."
        )
    while count := exposed.first():  # one at a time, since a count may itself be a source
        Column.objects.filter(id=count.column_id).update(use=Use.PRIVATE)
        if member:
            log(member, "changed", f"the column {count.column.name}: private, like its source {count.source.name}")


def with_counts(dataset: Dataset, table: pa.Table) -> pa.Table:
    """Give the records of another file their counts, in place of any that the file has."""
    searches = defaultdict(list)
    for each in CountColumn.objects.filter(column__dataset=dataset).select_related("column", "source").order_by("id"):
        searches[each.source, each.iupac, each.both_strands].append(each)
    for (source, iupac, both_strands), wanted in searches.items():
        if not (alike := _named_like(source.name, table)):
            continue  # the file is about to be refused for that
        text = pa.table({source.name: table[source.name if source.name in alike else alike[0]]})
        try:
            counts = _counts(text, source, Search(tuple(each.pattern for each in wanted), iupac, both_strands))
        except PatternError as refusal:
            raise InvalidInput(str(refusal)) from None
        for each, cells in zip(wanted, counts.columns, strict=True):
            table = table.drop_columns(_named_like(each.column.name, table)).append_column(each.column.name, cells)
    return table


def _counts(text: pa.Table, source: Column, search: Search) -> pa.Table:
    """Return the counts as cells of text, which is how records are stored."""
    cells = texts_of(text, source)
    counts = count_columns(cells, search, search.count(cells))
    return pa.table({name: pc.cast(pa.array(each), pa.string()).fill_null("") for name, each in counts.items()})


def _widened(segment: Segment, columns: Sequence[Column], counts: pa.Table) -> tuple[bytes, pa.Table]:
    text = store.text_of(segment, columns)
    for name in counts.column_names:
        text = text.append_column(name, counts[name])
    rows = store.rows_of(segment)
    records = {"dataset_id": pa.repeat(segment.dataset_id, len(rows)), "row": rows, "cells": json_arrays(text)}
    return store.to_parquet(text), pa.table(records)


def _free_names(wanted: Sequence[str], columns: Sequence[Column]) -> list[str]:
    taken = {level_key(name) for column in columns for name in (column.name, str(column))}
    names = []
    for stem in (" ".join(name.split()) for name in wanted):
        name, copy = stem, 1
        while level_key(name) in taken:
            name = f"{stem} ({(copy := copy + 1)})"
        taken.add(level_key(name))
        names.append(name)
    return names


def _named_like(name: str, table: pa.Table) -> list[str]:
    return [other for other in table.column_names if level_key(other) == level_key(name)]
