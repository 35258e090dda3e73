"""Answers saved against scikit-activeml's margin sampling, with a simulated expert.

python -m benchmarks.learner_savings DATA_FOLDER PEER_FILE [--answers 200] [--noise 0.7] [--bias 0.7] [--sets a b]

PEER_FILE comes from `benchmarks.learner_peer`. The saving is the number of labels that the peer needs to reach our
mean accuracy, divided by our number of answers: the geometric mean at 10, 20, 30 and 50 answers.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.learner_sets import load, needed, show
from learners import Learner
from learners.simulation import CountingExpert, Step, trial

COUNTS, HEADLINE = (10, 20, 30, 50, 100, 200), 4


def run(args: argparse.Namespace, name: str, seed: int, counts: list[int]) -> list[Step]:
    data = load(args.folder, name, seed)
    expert = CountingExpert(data.pool, data.truth, data.labels, seed, args.noise, args.bias)
    return list(trial(Learner(data.pool, data.labels, seed), [expert], data, counts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("peer", type=Path)
    parser.add_argument("--sets", nargs="+")
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--answers", type=int, default=50, choices=COUNTS[HEADLINE - 1 :])
    parser.add_argument("--noise", type=float, default=0, help="the spread of each answer's error, in log-odds")
    parser.add_argument("--bias", type=float, default=0, help="an error that all answers share, in log-odds")
    args = parser.parse_args()
    peer, counts = json.loads(args.peer.read_text()), [count for count in COUNTS if count <= args.answers]
    names, at_counts = args.sets or list(peer["curves"]), [peer["steps"].index(count) for count in counts]
    theirs = np.array([peer["curves"][name] for name in names])[:, :, : args.splits].mean(axis=2)
    ours, lengths = [], []
    show("accuracy: ours, peer", [*counts, *counts], "d")
    for name, setups in zip(names, theirs, strict=True):
        runs = [run(args, name, seed, counts) for seed in range(args.splits)]
        ours.append(np.mean([[steps[count - 1][2:] for count in counts] for steps in runs], axis=0))
        questions = [step.question for steps in runs for step in steps if step.question]
        lengths += [len(question.conditions) if question.rule is not None else np.nan for question in questions]
        show(name, [*ours[-1][:, 0], *setups[:, at_counts, 0].max(axis=0)])
    (accuracy, balanced, calibration), best = np.mean(ours, axis=0).T, theirs.mean(axis=0).max(axis=0)
    show("mean accuracy", [*accuracy, *best[at_counts, 0]])
    show("mean balanced accuracy", [*balanced, *best[at_counts, 1]])
    show("calibration error", calibration)
    savings = needed(accuracy, peer["steps"], best[:, 0]) / counts
    show("saving", savings[:HEADLINE], ".1f")
    print(f"{np.isfinite(lengths).mean():.0%} generalized questions, with {np.nanmean(lengths):.1f} conditions each")
    print(f"saving {np.exp(np.log(savings[:HEADLINE]).mean()):.2f}x")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
