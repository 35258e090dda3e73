import gzip

import pytest

from learners.tables import TableError, read_cells

CLEAN = "id,age,pain,note\n001,40,None,Größe\n002,51,mild,naïve\n003,62,,fell\n"
CELLS = {
    "id": ["001", "002", "003"],
    "age": ["40", "51", "62"],
    "pain": ["None", "mild", ""],
    "note": ["Größe", "naïve", "fell"],
}


def read(text):
    return read_cells(text if isinstance(text, bytes) else text.encode(), "table.csv")


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        *(CLEAN.replace(",", separator) for separator in ";\t|"),
        *(CLEAN.replace("\n", ending) for ending in ("\r\n", "\r", ",\n", "\n\n", "\n,,,\n", "\n  \n")),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be")),
        CLEAN.rstrip(),
        CLEAN.replace("age", " age "),
        "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "\n\n" + CLEAN,
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
)
def test_a_file_saved_another_way_gives_the_same_cells(saved):
    cells = read(saved)
    assert (cells.table.to_pydict(), cells.notes) == (CELLS, [])


@pytest.mark.parametrize(
    ("saved", "note"),
    [
        ("Clinic export\n\n" + CLEAN, "title “Clinic export”"),
        ("Clinic export,,,\n" + CLEAN, "title “Clinic export”"),
        ("Exported,2024-01-01\nBy,ward 3\n" + CLEAN, "title “By ward 3”"),
        ("Patient,,,Visit\n" + CLEAN, "title “Patient Visit”"),
        (CLEAN.replace("note\n", "note\n,years,,\n"), "units “years”"),
        (CLEAN + "Total,153,,\n", "“Total 153” under the table"),
        (CLEAN + "\nAll ages in years\nAsk the ward\n", "“Ask the ward” under the table"),
        (CLEAN + "Source: ward 3\n", "“Source: ward 3” under the table"),
        (CLEAN.replace("002", "id,age,pain,note\n002"), "repeat the header"),
        (CLEAN.encode("cp1252"), "Windows-1252"),
    ],
)
def test_what_is_skipped_or_assumed_is_noted(saved, note):
    cells = read(saved)
    assert cells.table.to_pydict() == CELLS
    assert note in " ".join(cells.notes)


@pytest.mark.parametrize("cell", [" padded ", "a,b;c", 'a ""cane""', "two\r\nlines", "=1+1", "\\N", "Ã©Ã,±§¶", "名前"])
@pytest.mark.parametrize("last_line", ["3,z\n", "3\n"], ids=["regular", "ragged"])
def test_cells_stay_as_typed(cell, last_line):
    assert read(f'n,text\n1,"{cell}"\n2,y\n{last_line}').table["text"][0].as_py() == cell.replace('""', '"')


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("weight, kg;height, cm\n70,5;180,2\n60,1;170,3\n", {"weight, kg": "70,5", "height, cm": "180,2"}),
        ("a\tb\nx, y, z\tq, r\nu, v, w\ts, t\n", {"a": "x, y, z", "b": "q, r"}),
        ("id,tags\n1,a;b;c\n2,d;e;f\n", {"id": "1", "tags": "a;b;c"}),
        ('a;b\n"' + "w,x" * 9000 + '";1\nx;2\n', {"a": "w,x" * 9000, "b": "1"}),
        ('a, b\n1, "x, y"\n', {"a": "1", "b": "x, y"}),
        ("height,n\n5'11\",x\n6'1\",y\n", {"height": "5'11\"", "n": "x"}),
        ("name\nAda\nBo\n", {"name": "Ada"}),
        ("country,2019,2020\nDE,1,2\nFR,3,4\n", {"country": "DE", "2019": "1", "2020": "2"}),
        ("5.1,3.5,a\n4.9,3.0,b\n", {"column 1": "5.1", "column 2": "3.5", "column 3": "a"}),
        (",a,a,a (2)\n0,1,2,3\n", {"column 1": "0", "a": "1", "a (3)": "2", "a (2)": "3"}),
    ],
    ids=range(10),
)
def test_the_header_and_separator_are_found(text, first):
    assert read(text).table.to_pylist()[0] == first


def test_last_records_with_only_a_first_cell_are_kept():
    text = "text,label,by\nthe knee gave way,yes,A\n(no pain) at rest,,\n" + "note: worse at night,,\n" * 9
    assert read(text).table.num_rows == 11


def test_a_value_called_total_is_no_total_row():
    assert read("replacement,age\ntotal,70\npartial,60\ntotal,65\n").table.num_rows == 3


def test_short_lines_are_filled_and_noted():
    cells = read("a,b,c\n1,2,3\n4,5\n")
    assert cells.table["c"].to_pylist() == ["3", ""]
    assert "line 3" in cells.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('a,b\n"two\nlines",1\n2,"open\n3,x\n', "Line 4 has an open quote"),
        ("a,b\n" + "1,x\n" * 200 + '2,"open\n3,"x"\n', "Line 202 has an open quote"),
        ("a,b\n" + "1,x\n" * 200 + "2,x,y\n", "Line 202 has 3 cells, but the header has 2"),
        ("bmi\n21,5\n22,5\n", "Line 2 has 2 cells"),
        ("a,b\n1,2\n3,x\0\n", "Line 3 holds a NUL"),
        ("a,b\n", "no records"),
        ("", "empty"),
        (",,\n,,\n", "empty"),
        ("<html><table>", "web page"),
        (b"a,b\nx\x81y,1\n", "not text"),
        (("a,b\n" + "é,é\n" * 50).encode()[:-2], "not text"),
        ("Clinic export\n\na,b,c\n", "no records"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "cut short"),
    ],
    ids=range(13),
)
def test_a_bad_file_is_refused_with_its_line_and_cause(text, message):
    with pytest.raises(TableError, match=message):
        read(text)
