"""The synthetic patients of the demo."""

import numpy as np
import pandas as pd

PAIN = np.array(["none", "mild", "moderate", "severe"])


def knee_patients(count: int, seed: int = 0) -> pd.DataFrame:
    """Generate patients whose columns hang together through a hidden degree of joint wear."""
    random = np.random.default_rng(seed)
    age = random.normal(55, 15, count).clip(18, 92).round().astype(int)
    bmi = random.normal(27.5, 4.5, count).clip(16, 50)
    injured = random.random(count) < 0.22
    wear = (age - 55) / 15 + (bmi - 27.5) / 9 + 0.6 * injured + random.normal(0, 0.6, count)
    inflamed = random.random(count) < 0.12
    return pd.DataFrame(
        {
            "patient id": [f"K{number:05d}" for number in range(1, count + 1)],
            "age": age,
            "sex": random.choice(["female", "male"], count),
            "bmi": np.where(random.random(count) < 0.03, np.nan, bmi.round(1)),
            "knee pain": PAIN[np.digitize(wear + inflamed + random.normal(0, 0.7, count), [-1.1, 0, 1.3])],
            "morning stiffness": (random.gamma(2, 5, count) + 4 * wear.clip(0) + 45 * inflamed).round().astype(int),
            "previous knee injury": np.where(injured, "yes", "no"),
            "crp": np.where(random.random(count) < 0.08, np.nan, random.lognormal(0.7 + 2 * inflamed, 0.6).round(1)),
        }
    )
