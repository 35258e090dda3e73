import gzip
import io
import random
import zipfile
from datetime import date, datetime

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from learners.tables import TableError, infer_columns, limits, read_cells, read_table, typed_frame

NAMES = ["id", "age", "dose", "pain", "seen"]
ROWS = [["001", 40, 1.125, "mild", date(2024, 3, 4)], ["002", 51, None, "very severe", date(2024, 5, 6)]]
CSV = b"id,age,dose,pain,seen\n001,40,1.125,mild,2024-03-04\n002,51,,very severe,2024-05-06\n"
JSON_LINES = b"""{"id": "001", "age": 40, "dose": 1.125, "pain": "mild", "seen": "2024-03-04"}

{"age": 51, "id": "002", "pain": "very severe", "seen": "2024-05-06"}
"""
ARFF = b"""% a comment
@RELATION clinic
@attribute id string
@attribute 'age' integer
@attribute dose real
@attribute pain {mild, 'very severe'}
@attribute seen date "yyyy-MM-dd"
@data
001, 40, 1.125, mild, "2024-03-04" % another
002,51,?,'very severe',2024-05-06
"""


def saved(write):
    write(file := io.BytesIO())
    return file.getvalue()


def xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book.save)


def ods(rows):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        if isinstance(value, date):
            return f'<table:table-cell office:value-type="date" office:date-value="{value}"/>'
        number = f'office:value-type="float" office:value="{value}"' if value else ""
        return f"<table:table-cell {number}/>"

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<office:body><table:table table:name="A">{body}</table:table></office:body>')
    return file.getvalue()


def parquet(columns):
    return saved(lambda file: pq.write_table(pa.table(columns), file))


FILES = {
    "t.csv": CSV,
    "t.xlsx": xlsx(visits=[["Clinic export"], [], NAMES, *ROWS]),
    "t.ods": ods([NAMES, *ROWS]),
    "t.parquet": parquet(dict(zip(NAMES, zip(*ROWS, strict=True), strict=True))),
    "t.jsonl": JSON_LINES,
    "t.json": b"[" + JSON_LINES.replace(b"\n\n", b",") + b"]",
    "t.arff": ARFF,
    "T.ARFF.GZ": gzip.compress(ARFF, mtime=0),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_frame(name, tmp_path):
    (tmp_path / name).write_bytes(FILES[name])
    (tmp_path / "clean.csv").write_bytes(CSV)
    frame = read_table(tmp_path / name)
    pd.testing.assert_frame_equal(frame, read_table(tmp_path / "clean.csv"))
    assert frame.iloc[0].tolist() == ["001", 40, 1.125, "mild", datetime(2024, 3, 4)]


def test_the_first_sheet_with_a_table_is_read_unless_one_is_chosen():
    book = xlsx(cover=[["Read me"]], first=[["a", "b"], [0.1 + 0.2, True]], second=[["c"], [datetime(2024, 1, 2, 3)]])
    cells = read_cells(book, "t.xlsx")
    assert (cells.table.to_pylist(), cells.sheets) == ([{"a": "0.3", "b": "TRUE"}], ["first", "cover", "second"])
    assert "“first” was read" in cells.notes[0]
    assert read_cells(book, "t.xlsx", "second").table.to_pylist() == [{"c": "2024-01-02 03:00:00"}]
    with pytest.raises(TableError, match="no sheet “third”"):
        read_cells(book, "t.xlsx", "third")


def test_json_keeps_numbers_as_written_and_flattens_objects():
    cells = read_cells(b'{"a": 1.50, "b": {"c": true, "d": null}, "e": [1, "x"]}', "t.jsonl")
    assert cells.table.to_pylist() == [{"a": "1.50", "b.c": "true", "b.d": "", "e": '[1, "x"]'}]


def test_parquet_from_pandas_loses_its_unnamed_index_and_keeps_other_types():
    frame = pd.DataFrame({"at": pd.to_datetime(["2024-01-02 03:04:05"]), "tags": [[1, 2]], "ok": [True]}, index=["x"])
    cells = read_cells(saved(frame.to_parquet), "t.parquet")
    assert cells.table.to_pylist() == [{"at": "2024-01-02 03:04:05", "tags": "[1, 2]", "ok": "true"}]


def test_sparse_arff_fills_in_zeros_and_first_values():
    arff = b"@attribute a real\n@attribute b {no,yes}\n@data\n{0 2}\n{1 'yes'}\n{}"
    assert read_cells(arff, "t.arff").table.to_pydict() == {"a": ["2", "0", "0"], "b": ["no", "yes", "no"]}


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("t.jsonl", b'{"a": 1}\n{"a": }', "Line 2 is not valid JSON"),
        ("t.jsonl", b'{"a": 1}\n7', "line 2, a record must be an object"),
        ("t.jsonl", b'{"a": 1, "a": 2}', "“a” is given twice"),
        ("t.jsonl", b'{"a": "\\u0000"}', "1st record from the top has a NUL"),
        ("t.jsonl", b'{"a":' * 50_000, "nested too deeply"),
        ("t.arff", ARFF + b"1,2", "Line 11 has 2 values"),
        ("t.arff", ARFF + b"1,2,3,'x,5", "Line 11 has an open quote"),
        ("t.xlsx", FILES["t.xlsx"][:900], "can't be opened"),
        ("t.xls", b"\xd0\xcf\x11\xe0" + bytes(600), "can't be opened"),
        ("t.parquet", FILES["t.parquet"][:200], "damaged"),
    ],
    ids=range(10),
)
def test_a_damaged_file_is_refused_with_its_cause(name, data, message):
    with pytest.raises(TableError, match=message):
        read_cells(data, name)


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx", "t.parquet", "t.jsonl", "t.arff"])
@pytest.mark.parametrize(("limit", "value"), [("MAX_ROWS", 1), ("MAX_COLUMNS", 4), ("MAX_CELLS", 9), ("MAX_BYTES", 9)])
def test_every_format_is_held_to_the_limits(name, limit, value, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(TableError, match=f"more than {value} "):
        read_cells(FILES[name], name)


def test_small_files_that_unpack_past_the_limit_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    repeated = ["x" * 1000] * 200
    for data in (gzip.compress(b"a\n" * 10**5), xlsx(a=[["x"]] * 3000), parquet({"a": repeated})):
        assert len(data) < limits.MAX_BYTES
        with pytest.raises(TableError, match="bytes when unpacked"):
            read_cells(data, "t")


def test_cells_in_far_corners_of_a_sheet_do_not_take_the_process_down():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    with pytest.raises(TableError, match="far outside"):
        read_cells(saved(book.save), "t.xlsx")


def test_an_overlong_cell_is_refused():
    with pytest.raises(TableError, match="2nd record from the top has more than 131,072 characters"):
        read_cells(parquet({"a": ["é" * limits.MAX_CELL_LENGTH, "x" * (limits.MAX_CELL_LENGTH + 1)]}), "t.parquet")


def mutated(data, rng):
    pieces = [*(bytes([byte]) for byte in b"\"',;\t\n\r{}[]\\%?-.:/ 09\0\xff"), b"1e999", "²٣".encode(), b""]
    data = bytearray(data)
    for _ in range(rng.randint(1, 5)):
        at = rng.randrange(len(data) + 1)
        piece = rng.choice(pieces) * rng.choice([1, 1, 3])
        data[at : at + rng.choice([0, len(piece), len(piece), 30])] = piece
    return bytes(data)


@pytest.mark.parametrize("name", FILES)
def test_a_mangled_file_gives_a_table_or_a_table_error(name):
    rng = random.Random(name)
    for _ in range(8 if name in ("t.xlsx", "t.ods") else 100):
        try:
            table = read_cells(mutated(FILES[name], rng), name).table
        except TableError:
            continue
        assert all(table.column_names)
        assert len(set(table.column_names)) == table.num_columns
        assert all(isinstance(cell, str) and "\0" not in cell for row in table.to_pylist() for cell in row.values())
        formats = infer_columns(table)
        formats = [column.choose(column.readings[0].key) if column.readings else column for column in formats]
        assert typed_frame(table, formats).shape == table.shape
