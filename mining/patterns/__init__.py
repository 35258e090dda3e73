"""Counting patterns in long texts, such as motifs in DNA."""

from mining.patterns.counting import Counts, count_patterns, spans_of
from mining.patterns.report import Search, count_columns, longest_column, pattern_report
from mining.patterns.strands import PatternError

__all__ = [
    "Counts",
    "PatternError",
    "Search",
    "count_columns",
    "count_patterns",
    "longest_column",
    "pattern_report",
    "spans_of",
]
