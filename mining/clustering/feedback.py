"""Relevance feedback: ranking records by a few that are marked interesting or not."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from mining.clustering.features import ClusteringError, Floats
from mining.clustering.space import Space

BACKGROUND = 1000
BACKGROUND_WEIGHT = 3  # all unmarked records together count as this many that are not interesting


def relevance(space: Space, interesting: Sequence[int], uninteresting: Sequence[int] = ()) -> Floats:
    """Return a score from 0 to 1 for each record, given row positions. It orders records and is no probability.

    A linear model finds the columns that the interesting records share, and the graph finds their near relatives.
    """
    if not len(interesting):
        raise ClusteringError("Mark at least one record as interesting.")
    marked = np.array([*interesting, *uninteresting])
    if marked.dtype.kind not in "iu" or marked.min() < 0 or marked.max() >= len(space):
        raise ClusteringError(f"Marks must be row positions from 0 to {len(space) - 1}.")
    liked, background = np.arange(len(marked)) < len(interesting), space.order[:BACKGROUND]
    linear = LogisticRegression(max_iter=500).fit(
        space.points[np.concatenate([marked, background])],
        np.pad(liked, (0, len(background))),
        np.pad(np.ones(len(marked)), (0, len(background)), constant_values=BACKGROUND_WEIGHT / len(background)),
    )
    at_anchors = space.graph.spread(marked, np.column_stack([liked, ~liked]).astype(float))
    reach = space.graph.links(np.arange(len(space))) @ at_anchors
    nearness = np.log((reach[:, 0] + 0.1) / (reach[:, 1] + 1))
    return expit((linear.decision_function(space.points) + nearness) / 4)
