"""The main job on the census table: upload it without incomes, answer 30 questions over HTTP, and check the export.

python -m benchmarks.real_table DATA_FOLDER

The expert is simulated: it answers from the true incomes.
"""

import io
import sys
from pathlib import Path

import pandas as pd

from benchmarks import harness
from learners import read_table
from tests.support.clinic import SimulatedExpert

file = Path(sys.argv[1], "adult.csv")
cells, table = pd.read_csv(file, dtype=str, keep_default_na=False), read_table(file)
truth = cells.pop(cells.columns[-1])
print(f"{len(truth):,} records; the commonest label has {truth.value_counts(normalize=True).max():.1%}")
for stack in harness.STACKS:
    with harness.running(stack) as (_, admin):
        dataset_id = admin.upload(harness.as_csv(cells), sorted(set(truth)))
        harness.rounds_of_answering(admin, dataset_id, SimulatedExpert(table, truth), 30)
        admin.settled(dataset_id)
        export = pd.read_csv(io.BytesIO(admin.get(f"datasets/{dataset_id}/export.csv").content))
    print(f"{stack}: the export agrees on {(export['label'] == truth).mean():.1%}")
