import re

import numpy as np
import pandas as pd
import pytest

from mining.patterns import PatternError, Search, count_columns, count_patterns, counting, matcher, pattern_report
from mining.patterns import spans_of as spans

CODES = {"A": "A", "C": "C", "G": "G", "T": "TU", "R": "AG", "Y": "CTU", "S": "CG", "W": "ATU", "K": "GTU", "M": "AC"}
CODES |= {"B": "CGTU", "D": "AGTU", "H": "ACTU", "V": "ACG", "N": "ACGTU"}
COMPLEMENT = str.maketrans("ACGTRYSWKMBDHVN", "TGCAYRSWMKVHDBN")


def by_regular_expression(text, pattern, is_dna, both_strands):
    forms = {pattern, pattern.translate(COMPLEMENT)[::-1]} if both_strands else {pattern}
    sources = ["".join(f"[{CODES[code]}]" for code in form) if is_dna else re.escape(form) for form in forms]
    return [match.start() for match in re.finditer(f"(?={'|'.join(sources)})", text, re.IGNORECASE)]


@pytest.mark.parametrize("seed", range(30))
def test_counts_coverage_and_spans_equal_those_of_regular_expressions(seed, monkeypatch):
    monkeypatch.setattr(counting, "_BLOCK_BYTES", [50, 5000][seed % 2])
    rng, is_dna, both_strands = np.random.default_rng(seed), seed % 3 > 0, seed % 3 == 2
    letters = [*"AAAAAAAAAAAACGTtaU", *"N-é"[: seed % 4]] if is_dna else list("aaaaaaaaaaaaAAb.É日")
    cells = ["".join(rng.choice(letters, rng.integers(0, 90))) for _ in range(25)]
    symbols = [*"A" * 25, *"NNNN", *CODES] if is_dna else list("aaaaaaaaaaaAb.é日")
    patterns = ["".join(rng.choice(symbols, length)) for length in (1, 2, 3, 4, 5, 6, 8, 14, 18)]
    options = {"iupac": is_dna, "both_strands": both_strands}
    counts = count_patterns(pd.Series(cells), patterns, **options)
    for row, (text, marked) in enumerate(zip(cells, spans(pd.Series(cells), patterns, **options), strict=True)):
        starts = [by_regular_expression(text, pattern, is_dna, both_strands) for pattern in patterns]
        covered = {at + n for p, found in zip(patterns, starts, strict=True) for at in found for n in range(len(p))}
        assert counts.matches[row].tolist() == list(map(len, starts))
        assert (counts.covered[row], counts.lengths[row]) == (len(covered), len(text))
        assert [at for start, end in marked for at in range(start, end)] == sorted(covered)


def test_overlaps_count_but_no_match_runs_into_the_next_cell():
    cells = pd.Series(["AAAAA", "AA", None, "AA", ""], dtype="category")
    assert count_patterns(cells, ["aaaa"]).totals.tolist() == [2, 0, 0, 0, 0]


def test_a_palindromic_site_counts_once():
    counts = count_patterns(pd.Series(["GAATTC", "TTTGC"]), ["GAATTC", "GCAAA"], both_strands=True)
    assert counts.matches.tolist() == [[1, 0], [0, 1]]


def test_a_pattern_is_never_a_regular_expression():
    assert count_patterns(pd.Series(["a" * 50_000 + "!", "(a+)+$"]), ["(a+)+$"]).totals.tolist() == [0, 1]


def test_a_long_run_of_wildcards_is_not_spelled_out():
    text = "GATTACA" + "C" * 186 + "GATTACA"
    assert count_patterns(pd.Series([text]), ["GATTACA" + "N" * 186 + "GATTACA", "N" * 200], iupac=True).totals == 2


def test_a_search_that_would_take_too_long_is_refused_early(monkeypatch):
    monkeypatch.setattr(matcher, "MAX_STEPS", 1e8)
    done = []
    with pytest.raises(PatternError, match="match too often"):
        count_patterns(pd.Series(["A" * 1000] * 10_000), ["AAAA"], progress=done.append)
    assert done[-1] < 0.1


def test_a_search_that_would_fill_the_memory_is_refused():
    with pytest.raises(PatternError, match="match too often"):
        count_patterns(pd.Series(["a" * 100_000]), ["a" * length for length in range(12, 200)])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"patterns": ()}, "one or more"),
        ({"patterns": ("",)}, "1 to 200"),
        ({"patterns": ("A" * 201,)}, "1 to 200"),
        ({"patterns": ("\ud800",)}, "printable"),
        ({"patterns": tuple(map(str, range(1001)))}, "more than 1,000"),
        ({"patterns": ("GAXC",), "iupac": True}, "“X” in “GAXC” is neither"),
        ({"patterns": ("GANC",), "both_strands": True}, "Turn IUPAC codes on"),
        ({"patterns": ("A",), "min_count": 0}, "1 or more"),
        ({"patterns": ("A",), "min_coverage": 50}, "at most 1"),
        ({"patterns": ("A",), "clusters": 1}, "2 to 20"),
    ],
)
def test_a_bad_search_is_refused(settings, message):
    with pytest.raises(PatternError, match=message):
        Search(**settings)


CELLS = pd.Series(["CAGCAG" + "T" * 30, "cagcag", "TTTT", None, "T" * 900 + "CAG" * 9 + "T" * 900], name="dna")


@pytest.mark.parametrize(
    ("thresholds", "rows"),
    [
        ({}, [4, 1, 0]),
        ({"min_count": 3}, [4]),
        ({"min_coverage": 0.1}, [1, 0]),
        ({"min_count": 3, "min_coverage": 0.5}, [4, 1]),
    ],
)
def test_either_threshold_flags_a_record(thresholds, rows):
    search = Search(("CAG", "cag"), **thresholds)
    report = pattern_report(CELLS, search, search.count(CELLS))
    assert [record["row"] for record in report["records"]] == rows
    assert report["patterns"] == [{"pattern": "CAG", "matches": 13, "records": 3, "most": 9}]


def test_an_excerpt_starts_near_the_first_match():
    search = Search(("CAG",))
    pieces = pattern_report(CELLS, search, search.count(CELLS))["records"][0]["excerpt"]
    assert [(piece["text"][:3], len(piece["text"]), piece["match"]) for piece in pieces] == [
        ("…", 1, False),
        ("TTT", 30, False),
        ("CAG", 27, True),
        ("TTT", 543, False),
        ("…", 1, False),
    ]


def test_records_cluster_by_their_counts():
    cells = pd.Series(["CAG" * 9, "CAG" * 10, "CAG" * 11, "TATA" * 6, "TATA" * 7, None])
    search = Search(("CAG", "TATA"), clusters=2)
    counts = search.count(cells)
    assert search.cluster(counts).tolist() == [1, 1, 1, 2, 2, 0]
    report = pattern_report(cells, search, counts, search.cluster(counts))
    assert [cluster["mean_matches"] for cluster in report["clusters"]] == [[10, 0], [0, 12]]
    assert Search(("GG",), clusters=5).cluster(count_patterns(cells, ["GG"])).tolist() == [1, 1, 1, 1, 1, 0]


def test_counts_become_columns_in_which_a_missing_text_stays_missing():
    search = Search(("CAG",))
    assert count_columns(CELLS, search, search.count(CELLS))["CAG count"].tolist() == [2, 2, 0, pd.NA, 9]
