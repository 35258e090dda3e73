import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def patients():
    """A pool with a number, an ordered column, a category and a column of noise, and its true labels."""
    rng, count = np.random.default_rng(0), 400
    levels = ["none", "mild", "moderate", "severe"]
    pool = pd.DataFrame(
        {
            "age": rng.integers(20, 90, count),
            "pain": pd.Categorical(rng.choice(levels, count), levels, ordered=True),
            "site": rng.choice(["north", "south", "east"], count),
            "bmi": np.where(rng.random(count) < 0.1, np.nan, rng.normal(27, 4, count).round(1)),
        }
    )
    return pool, np.where((pool["age"] >= 50) & (pool["pain"] >= "moderate"), "ill", "well")
