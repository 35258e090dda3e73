"""Finding the groups in a table, alone or from "same kind?" answers, and ranking records by feedback."""

from mining.clustering.constraints import Constraints, Contradiction, Link, Pair
from mining.clustering.features import ClusteringError
from mining.clustering.feedback import relevance
from mining.clustering.learner import MAX_CLUSTERS, STRATEGIES, PairwiseLearner
from mining.clustering.mpck_means import MPCKMeans
from mining.clustering.space import Space
from mining.clustering.summary import Group, Summary, summarize

__all__ = [
    "MAX_CLUSTERS",
    "STRATEGIES",
    "ClusteringError",
    "Constraints",
    "Contradiction",
    "Group",
    "Link",
    "MPCKMeans",
    "Pair",
    "PairwiseLearner",
    "Space",
    "Summary",
    "relevance",
    "summarize",
]
