"""Surveying a source that can only be searched: frequent itemsets from a small, actively chosen sample."""

from mining.deep_web.allocation import Method
from mining.deep_web.errors import BiasWarning, SourceError, SurveyError
from mining.deep_web.estimates import BiasedCell, Estimate, Itemset
from mining.deep_web.form import Form, Source, bins
from mining.deep_web.sample import Reply
from mining.deep_web.sources.frames import FrameSource
from mining.deep_web.survey import Survey, estimate_supports

__all__ = [
    "BiasWarning",
    "BiasedCell",
    "Estimate",
    "Form",
    "FrameSource",
    "Itemset",
    "Method",
    "Reply",
    "Source",
    "SourceError",
    "Survey",
    "SurveyError",
    "bins",
    "estimate_supports",
]
