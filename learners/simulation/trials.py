"""Running a learner against simulated experts, and scoring it on records that it never saw."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from learners.answers import Answer
from learners.learner import Learner
from learners.questions import Question
from learners.simulation.experts import Expert

TEST_SHARE = 0.3


class Split(NamedTuple):
    pool: pd.DataFrame
    truth: np.ndarray
    test: pd.DataFrame
    test_truth: np.ndarray
    labels: list[str]

    @property
    def baseline(self) -> float:
        """The accuracy of always giving the pool's commonest label."""
        return float(np.mean(self.test_truth == pd.Series(self.truth).mode()[0]))


class Step(NamedTuple):
    """One question and its answer. The scores are NaN where they weren't taken."""

    question: Question | None
    answer: Answer | None
    accuracy: float
    balanced_accuracy: float
    calibration_error: float


def split(frame: pd.DataFrame, label: str, seed: int, most: int = 20_000) -> Split:
    """Divide the records that have a label into a pool and a test set, each of at most `most`."""
    frame = frame[frame[label].notna()]
    truth, frame = frame[label].astype(str).to_numpy(dtype=object), frame.drop(columns=label)
    order = np.random.default_rng(seed).permutation(len(frame))
    pool, test = (part[:most] for part in np.split(order, [int(len(frame) * (1 - TEST_SHARE))]))
    return Split(
        frame.iloc[pool].reset_index(drop=True), truth[pool], frame.iloc[test], truth[test], sorted(set(truth))
    )


def interview(
    learner: Learner, experts: Sequence[Expert], count: int
) -> Iterator[tuple[Question | None, Answer | None]]:
    """Put `count` questions to the experts in turn, keeping one ready as the application does."""
    ready = learner.ask()
    for number in range(count):
        question, ready, answer = ready, learner.ask(), None
        if question is not None:
            if (answer := experts[number % len(experts)](question)) is None:
                learner.skip(question)
            else:
                learner.tell(question, answer, expert=number % len(experts))
        yield question, answer


def trial(learner: Learner, experts: Sequence[Expert], data: Split, scored: Collection[int]) -> Iterator[Step]:
    """Yield a step for each question up to the last count in `scored`, with scores at those counts."""
    for count, (question, answer) in enumerate(interview(learner, experts, max(scored)), start=1):
        yield Step(question, answer, *(_scores(learner, data) if count in scored else (np.nan,) * 3))


def _scores(learner: Learner, data: Split) -> tuple[float, float, float]:
    """Expected calibration error is the mean gap between confidence and accuracy over ten bins of confidence."""
    chances = learner.predict_proba(data.test)
    right = (np.array(learner.labels, dtype=object)[chances.argmax(axis=1)] == data.test_truth) & learner.has_evidence
    confidences = chances.max(axis=1)
    gaps = np.bincount((confidences * 10).astype(int).clip(max=9), right - confidences)
    balanced = np.mean([right[data.test_truth == label].mean() for label in sorted(set(data.test_truth))])
    return float(right.mean()), float(balanced), float(np.abs(gaps).sum() / len(right))
