"""Clustering, peculiar records, patterns and surveys. Nothing here knows a web framework."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that one tool doesn't pay for the others' imports.
_HOMES = {"PairwiseLearner": "clustering", "estimate_supports": "deep_web", "peculiarity_scores": "peculiarity"}

__all__ = ["PairwiseLearner", "estimate_supports", "peculiarity_scores"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
