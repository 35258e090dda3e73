"""Accuracy when simulated experts answer at random, guess, give percentages or can't judge a column.

python -m benchmarks.learner_experts DATA_FOLDER [--sets adult vote] [--splits 2]
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.learner_sets import load, show
from learners import Answer, Learner
from learners.simulation import CountingExpert, RandomExpert, Split, interview

SETS = "adult credit-a diabetes ionosphere kr-vs-kp vote"
TEAM_ANSWERS, ANSWERS = 90, 30
GUESS_WEIGHT, GUESS_NOISE = 0.3, 3.0


def accuracy(learner: Learner, data: Split) -> float:
    return float(np.mean(learner.predict(data.test) == data.test_truth))


def team(data: Split, seed: int) -> dict[str, float]:
    good, figures = CountingExpert(data.pool, data.truth, data.labels), {}
    for title, third in (("three careful", good), ("one of three at random", RandomExpert(data.labels, seed))):
        learner = Learner(data.pool, data.labels, seed)
        list(interview(learner, [good, good, third], TEAM_ANSWERS))
        figures[title] = accuracy(learner, data)
    weights = learner.expert_weights()
    return figures | {"weight of the careful": (weights[0] + weights[1]) / 2, "weight of the random": weights[2]}


def kinds_of_answer(data: Split, seed: int) -> dict[str, float]:
    """Answer the same questions in steps, in percentages, and with every other one a wild guess."""
    learner = Learner(data.pool, data.labels, seed)
    asked = list(interview(learner, [CountingExpert(data.pool, data.truth, data.labels)], ANSWERS))
    figures = {"five steps": accuracy(learner, data)}
    guesser = CountingExpert(data.pool, data.truth, data.labels, seed, noise=GUESS_NOISE)
    answered = [(question, answer, guesser(question)) for question, answer in asked if question and answer]
    learner.forget()
    for question, answer, _ in answered:
        rows = question.rule.matches(data.pool) if question.rule else [question.row]
        learner.tell(question, Answer(answer.label, round(20 * np.mean(data.truth[rows] == answer.label)) / 20))
    figures["percentages"] = accuracy(learner, data)
    for title, weight in (("half guessed, unmarked", 1), ("half guessed, marked", GUESS_WEIGHT)):
        learner.forget()
        for number, (question, answer, guess) in enumerate(answered):
            learner.tell(question, *((guess, weight) if guess and number % 2 else (answer, 1)))
        figures[title] = accuracy(learner, data)
    avoided = next(iter(learner.column_importance()))
    return figures | without(avoided, data, seed)


def without(column: str, data: Split, seed: int) -> dict[str, float]:
    learner, uses = Learner(data.pool, data.labels, seed), 0
    expert = CountingExpert(data.pool, data.truth, data.labels)
    for _ in range(ANSWERS):
        if (question := learner.ask(avoid=[column])) and (answer := expert(question)):
            learner.tell(question, answer)
            uses += any(condition["column"] == column for condition in question.conditions)
    return {"top column avoided": accuracy(learner, data), "questions that used it": uses}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", nargs="+", default=SETS.split())
    parser.add_argument("--splits", type=int, default=2)
    args = parser.parse_args()
    experiments: dict[int, Callable[[Split, int], dict[str, float]]] = {TEAM_ANSWERS: team, ANSWERS: kinds_of_answer}
    for answers, experiment in experiments.items():
        show(f"{answers} answers", [*(name[:8] for name in args.sets), "mean"], "s")
        runs = [experiment(load(args.folder, name, seed), seed) for name in args.sets for seed in range(args.splits)]
        for title in runs[0]:
            means = np.reshape([run[title] for run in runs], (-1, args.splits)).mean(axis=1)
            show(title, [*means, means.mean()])


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
