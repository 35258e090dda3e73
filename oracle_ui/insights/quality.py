"""How good the model's labels are, measured on spot checks and on nothing else."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from learners.intervals import Interval, wilson
from oracle_ui.datasets.models import Column, Label
from oracle_ui.insights.breakdown import split
from oracle_ui.labeling.models import State
from oracle_ui.labeling.setup import Setup
from oracle_ui.records.labels import NO_LABEL, Labels


@dataclass(frozen=True)
class LabelQuality:
    label: Label
    count: int
    rate: float  # among all labeled records
    checked_rate: Interval | None
    precision: Interval | None
    recall: Interval | None


@dataclass(frozen=True)
class Quality:
    name: str  # of the records that it is about, if not all
    records: int
    checks: int
    undetermined: int  # checks on which the model gives no label; they lower recall, and accuracy leaves them out
    accuracy: Interval | None
    baseline: float | None  # what always guessing the checks' commonest label scores
    labels: list[LabelQuality]
    declined: int = 0
    taken_back: int = 0  # shown, since dropping the model's misses would raise its accuracy
    not_blind: int = 0  # drawn for someone who had been shown the label, and not checked by anybody else

    @property
    def beats_guessing(self) -> bool:
        return self.accuracy is not None and self.accuracy.low > (self.baseline or 0)


class SpotChecks:
    def __init__(self, setup: Setup, labels: Labels) -> None:
        self.setup, self.labels, pool = setup, labels, setup.pool
        known = setup.known_labels(pool)  # a record may have got one after it was drawn, and then the model saw it
        self.answers = {
            position: answer
            for answer in setup.dataset.answers.checks()
            if answer.row is not None
            and (position := pool.position(answer.row)) is not None
            and (known is None or not isinstance(known.iloc[position], str))
        }
        self.positions = np.array(list(self.answers), int)
        self.truth = np.array([setup.labels[answer.label_id].position for answer in self.answers.values()], int)
        self.guesses = labels.array["model"][pool.rows[self.positions]]

    @cached_property
    def overall(self) -> Quality:
        dataset = self.setup.dataset
        states = Counter(dataset.questions.filter(is_check=True).values_list("state", flat=True))
        quality = self._quality("", dataset.rows, self.labels.counts, np.ones(len(self.truth), bool))
        answered_knowing = dataset.answers.counted().filter(saw_label=True).count()
        return replace(
            quality,
            declined=states[State.SKIPPED],
            taken_back=states[State.ANSWERED] - dataset.answers.checks().count() - answered_knowing,
            not_blind=states[State.PASSED_ON] + answered_knowing,
        )

    def by(self, column: Column) -> list[Quality]:
        pool = self.setup.pool
        names, groups = split(column, pool.frame([column])[column.name])
        cells = groups.astype(np.int32) * (NO_LABEL + 1) + self.labels.array["label"][pool.rows]
        table = np.bincount(cells, minlength=len(names) * (NO_LABEL + 1)).reshape(len(names), -1).tolist()
        labels, checked = self.labels.by_position, groups[self.positions]
        return [
            self._quality(name, sum(counts), {label: counts[at] for at, label in labels.items()}, checked == group)
            for group, (name, counts) in enumerate(zip(names, table, strict=True))
            if any(counts)
        ]

    def _quality(self, name: str, records: int, counts: dict[Label, int], chosen: np.ndarray) -> Quality:
        truth, guesses = self.truth[chosen], self.guesses[chosen]
        judged, by_label = truth[guesses != NO_LABEL], []
        for label, count in counts.items():
            has, given = truth == label.position, guesses == label.position
            hits, rate = int((has & given).sum()), count / max(sum(counts.values()), 1)
            shares = (has.sum(), len(truth)), (hits, given.sum()), (hits, has.sum())
            by_label.append(LabelQuality(label, count, rate, *(wilson(int(part), int(of)) for part, of in shares)))
        accuracy = wilson(int((truth == guesses).sum()), len(judged))
        baseline = float(np.bincount(judged).max() / len(judged)) if len(judged) else None
        return Quality(name, records, len(truth), len(truth) - len(judged), accuracy, baseline, by_label)
