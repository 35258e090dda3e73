import gzip

import pytest

from learners.tables import TableError, read_cells

FASTA = ">one first, of two\nACGTACGTACGT\nacgt\n\n;a remark\n>two\nGG CC\n"
RECORDS = [
    {"id": "one", "description": "first, of two", "length": "16", "sequence": "ACGTACGTACGTacgt"},
    {"id": "two", "description": "", "length": "4", "sequence": "GGCC"},
]


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (FASTA.encode(), "genes.fasta"),
        (FASTA.encode(), "genes.txt"),
        (FASTA.replace("\n", "\r\n").encode("utf-8-sig"), "GENES.FA"),
        (("\n" + FASTA.strip()).encode("utf-16"), "genes.fna"),
        (gzip.compress(FASTA.encode(), mtime=0), "genes.fa.gz"),
    ],
)
def test_fasta_reads_as_a_table(data, name):
    assert read_cells(data, name).table.to_pylist() == RECORDS


def test_headers_of_one_word_give_no_description():
    assert read_cells(b">a\nAC\n>b\n", "x.fa").table.column_names == ["id", "length", "sequence"]


def test_a_table_whose_header_starts_like_fasta_stays_a_table():
    assert read_cells(b">50k,age\nyes,40\nno,30\n", "people.txt").table.column_names == [">50k", "age"]


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"ACGT\n>a\nAC\n", "must start with"), (b">a\n" + b"ACGT\n" * 40_000, "more than 131,072 characters")],
    ids=["no header", "too long"],
)
def test_bad_fasta_is_refused(data, message):
    with pytest.raises(TableError, match=message):
        read_cells(data, "x.fasta")
