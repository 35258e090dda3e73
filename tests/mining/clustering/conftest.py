import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def three_kinds():
    """Kinds of 90, 60 and 30 records, plain to see in mixed columns."""
    random, truth = np.random.default_rng(0), np.repeat([0, 1, 2], [90, 60, 30])
    frame = pd.DataFrame(
        {
            "age": (np.array([30, 55, 80])[truth] + random.normal(0, 3, 180)).round(),
            "crp": np.array([2.0, 9.0, 2.0])[truth] + random.normal(0, 0.5, 180),
            "site": np.array(["hip", "knee", "hand"])[truth],
        }
    )
    return frame, truth


@pytest.fixture
def misleading():
    """The widest gap in the table has nothing to do with the two kinds."""
    random = np.random.default_rng(1)
    truth, decoy = random.integers(2, size=(2, 400))
    columns = {f"decoy {n}": 4 * decoy + random.normal(size=400) for n in range(3)}
    return pd.DataFrame(columns | {"sign": 5 * truth + random.normal(size=400)}), truth
