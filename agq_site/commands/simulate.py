"""agq simulate: try strategies on a labeled table before spending an expert's time."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from agq_site.commands.inspect import _printable

if TYPE_CHECKING:
    from learners.simulation import Split, Step

Trials = dict[str, list[list["Step"]]]  # by strategy, then by run

COUNTS = (5, 10, 20, 30, 50, 75, 100, 150, 200, 300, 500, 1000)
MIN_RECORDS, MAX_LABELS = 10, 50
PICTURES = (".png", ".svg", ".pdf")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--label", required=True, metavar="COLUMN", help="The column that holds the true labels.")
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    metavar="NAME",
    default=("bayes", "uncertainty", "random"),
    show_default=True,
    help="A strategy to compare, or “all”. Repeatable.",
)
@click.option("--answers", type=click.IntRange(1, 2000), default=50, show_default=True, help="Questions in each run.")
@click.option("--runs", type=click.IntRange(1, 100), default=3, show_default=True, help="Splits to average over.")
@click.option(
    "--noise", type=click.FloatRange(0, 10), default=0, help="The spread of each answer's error, in log-odds."
)
@click.option("--bias", type=click.FloatRange(0, 10), default=0, help="An error that all answers share, in log-odds.")
@click.option("--ignore", multiple=True, metavar="COLUMN", help="Leave a column out. Repeatable.")
@click.option("--text", multiple=True, metavar="COLUMN", help="Use a text column's keywords. Repeatable.")
@click.option(
    "--picture",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to save the learning curves: .png, .svg or .pdf. By default a new file here, named after FILE.",
)
@click.option("--sheet", help="The sheet of a workbook to read.")
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, show_default=True)
def simulate(
    file: Path,
    label: str,
    strategies: tuple[str, ...],
    answers: int,
    runs: int,
    noise: float,
    bias: float,
    ignore: tuple[str, ...],
    text: tuple[str, ...],
    picture: Path | None,
    sheet: str | None,
    seed: int,
) -> None:
    """Hide the labels of FILE, let a simulated expert answer from them, and score each strategy on held-out records."""
    from threadpoolctl import threadpool_limits

    from learners import Learner
    from learners.simulation import CountingExpert, trial
    from learners.simulation.picture import draw_curves

    names, picture = _strategies(strategies), _picture(picture, file)
    counts = [*(count for count in COUNTS if count < answers), answers]
    trials: Trials = {name: [] for name in names}
    try:
        splits = _splits(file, sheet, label, range(seed, seed + runs))
        bar = click.progressbar(length=len(names) * runs * answers, label="Simulating", file=sys.stderr)
        with bar, threadpool_limits(1):  # the matrices are too small to share out
            for run, data in enumerate(splits, start=seed):
                for name in names:
                    learner = Learner(data.pool, data.labels, run, ignore=ignore, strategy=name, text=text)
                    expert = CountingExpert(data.pool, data.truth, data.labels, run, noise, bias)
                    trials[name].append([])
                    for step in trial(learner, [expert], data, counts):
                        trials[name][-1].append(step)
                        bar.update(1)
        baseline = sum(data.baseline for data in splits) / runs
        for line in [*_questions(trials), *_table(trials, counts, splits, baseline)]:
            click.echo(_printable(line))
        curves = {name: [_mean(trials[name], count, "accuracy") for count in counts] for name in names}
        draw_curves(picture, counts, curves, baseline, f"{file.name}: {label}")
    except (ValueError, OSError) as error:
        raise click.ClickException(_printable(str(error))) from None
    click.echo(_printable(f"Learning curves: {picture}"))


def _strategies(wanted: tuple[str, ...]) -> list[str]:
    from learners import STRATEGIES

    names = list(dict.fromkeys(name.strip().lower() for given in wanted for name in given.split(",")))
    if unknown := [name for name in names if name not in (*STRATEGIES, "all")]:
        choices = "".join(f"\n  {name:18}{strategy.description}" for name, strategy in STRATEGIES.items())
        raise click.UsageError(f"There is no strategy “{_printable(unknown[0])}”. Choose from:{choices}")
    return list(STRATEGIES) if "all" in names else names


def _picture(given: Path | None, file: Path) -> Path:
    if given is None:
        paths = (Path(f"{file.stem}-curves{f'-{copy}' if copy > 1 else ''}.png") for copy in range(1, 10**6))
        return next(path for path in paths if not path.exists())
    if given.suffix.lower() not in PICTURES or not given.parent.is_dir():
        raise click.UsageError(f"--picture must be in a folder that exists, and end in one of {', '.join(PICTURES)}.")
    return given


def _splits(file: Path, sheet: str | None, label: str, seeds: range) -> list["Split"]:
    from learners import read_table
    from learners.simulation import split

    frame = read_table(file, sheet)
    alike = [name for name in frame.columns if name.casefold() == label.strip().casefold()]
    if label not in frame.columns and len(alike) != 1:
        raise ValueError(f"There is no column “{label}”. The last few are {', '.join(frame.columns[-8:])}.")
    label = label if label in frame.columns else alike[0]
    if not 2 <= (count := frame[label].nunique()) <= MAX_LABELS:
        raise ValueError(f"Labels need 2 to {MAX_LABELS} different values, and “{label}” has {count:,}.")
    if frame[label].count() < MIN_RECORDS:
        raise ValueError(f"A simulation needs at least {MIN_RECORDS} records with a label.")
    return [split(frame, label, seed) for seed in seeds]


def _questions(trials: Trials) -> Iterator[str]:
    for name, (steps, *_) in trials.items():
        asked = [(step.question, step.answer) for step in steps if step.question]
        if all(question.rule is None for question, _ in asked):
            continue
        yield f"Questions that {name} asked in the first run:"
        for number, (question, answer) in enumerate(asked, start=1):
            said = f"{answer.label}, {str(answer.share).replace('_', ' ')}" if answer else "can't say"
            if question.rule is None:
                yield f"{number:4}. One record → {answer.label if answer else said}"
            else:
                yield f"{number:4}. {question.text} ({question.matches:,} records): {said}"
        yield ""


def _table(trials: Trials, counts: list[int], splits: list["Split"], baseline: float) -> Iterator[str]:
    yield f"A simulated expert answered about {len(splits[0].pool):,} records."
    yield f"Accuracy on {len(splits[0].test):,} held-out records, mean of {len(splits)} run{'s' * (len(splits) > 1)}:"
    yield ""
    yield f"{'questions':18}" + "".join(f"{count:7}" for count in counts) + f"  balanced at {counts[-1]}"
    for name, runs in trials.items():
        accuracies = "".join(f"{_mean(runs, count, 'accuracy'):7.1%}" for count in counts)
        yield f"{name:18}{accuracies}  {_mean(runs, counts[-1], 'balanced_accuracy'):.1%}"
    yield ""
    yield f"Always giving the commonest label scores {baseline:.1%}."


def _mean(runs: list[list["Step"]], count: int, score: str) -> float:
    return sum(getattr(steps[count - 1], score) for steps in runs) / len(runs)
