"""Peculiar values, records and entities: those that are few and far from the rest."""

from mining.peculiarity.factors import attribute_factors
from mining.peculiarity.records import peculiarity_scores, record_factors
from mining.peculiarity.relevance import Relation, functional_relation, relevance
from mining.peculiarity.report import entity_column, peculiar_report

__all__ = [
    "Relation",
    "attribute_factors",
    "entity_column",
    "functional_relation",
    "peculiar_report",
    "peculiarity_scores",
    "record_factors",
    "relevance",
]
