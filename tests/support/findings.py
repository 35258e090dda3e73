"""Generated tables with things to find in them."""

import numpy as np
import pandas as pd


def visits():
    """300 patients of four visits each. Row 7 has a wild TSH, and patients 100 to 111 a rare drug and a high level."""
    rng, size = np.random.default_rng(0), 1200
    table = pd.DataFrame(
        {
            "patient id": [f"P{row // 4:03}" for row in range(size)],
            "age": rng.integers(20, 90, size),
            "TSH": rng.gamma(6, 0.4, size).round(1),
            "ward": rng.choice(["surgery", "medicine", "clinic"], size),
            "urgent": rng.choice(["yes", "no"], size, p=[0.15, 0.85]),
            "stay": rng.choice(["day", "night", "week"], size),
            "drug": rng.choice(["none", "statin"], size),
            "level": rng.normal(5, 1, size).round(1),
        }
    )
    table.loc[7, "TSH"] = 478
    table.loc[table.ward == "surgery", "stay"] = np.where(table.urgent[table.ward == "surgery"] == "yes", "week", "day")
    table.loc[400:444:4, ["drug", "level"]] = [["<b>lithium</b>", 15 + step / 2] for step in range(12)]
    return table.to_csv(index=False)


def patients():
    """The patients of `visits`. Those on the rare drug have a rare diagnosis."""
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"id": [f"p{number:03}" for number in range(300)], "height": rng.integers(150, 195, 300)})
    table["diagnosis"] = rng.choice(["none", "diabetes", "asthma"], 300)
    table.loc[100:111, "diagnosis"] = "bipolar"
    return table.to_csv(index=False)


def genes():
    """60 sequences as FASTA. The first 20 have a run of CAG, and no others have any."""
    rng = np.random.default_rng(2)
    flanks = ["".join(rng.choice(list("ACT"), 90)) for _ in range(120)]
    runs = ["CAG" * (30 - number) * (number < 20) for number in range(60)]
    return "".join(f">gene{at}\n{flanks[at]}{run}\n{flanks[-1 - at]}\n" for at, run in enumerate(runs))
