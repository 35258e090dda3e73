"""Pattern counting in megabytes a second of CPU, on random DNA.

python benchmarks/pattern_counting.py
"""

import time

import numpy as np
import pandas as pd

from mining.patterns import count_patterns

SIZE = 50_000_000

rng = np.random.default_rng(0)


def dna(count: int, length: int) -> list[str]:
    letters = np.frombuffer(b"ACGT", np.uint8)[rng.integers(0, 4, count * length, np.uint8)]
    return letters.view(f"S{length}").astype(str).tolist()


SEARCHES = {
    "TATAAA": (["TATAAA"], False),
    "CAG": (["CAG"], False),
    "10 patterns of 6": (dna(10, 6), False),
    "1,000 patterns of 12": (dna(1000, 12), False),
    "TATAWAWR, both strands": (["TATAWAWR"], True),
    "GCCNNNNNGGC, both strands": (["GCCNNNNNGGC"], True),
    "CG": (["CG"], False),
    "A": (["A"], False),
}

if __name__ == "__main__":
    for length in (1_000, 60):
        cells = pd.Series(dna(SIZE // length, length), dtype="str")
        for name, (patterns, is_dna) in SEARCHES.items():
            if len(patterns) * len(cells) <= 100_000_000:
                start = time.process_time()
                counts = count_patterns(cells, patterns, iupac=is_dna, both_strands=is_dna)
                speed = SIZE / 1e6 / (time.process_time() - start)
                print(f"cells of {length:5,}  {name:26} {speed:5.0f} MB/s  {counts.totals.sum():11,} matches")
