"""agq cluster: the groups in a file."""

import csv
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agq_site.commands.inspect import _printable

if TYPE_CHECKING:
    from mining.clustering import Link, Pair, PairwiseLearner

A_FILE = click.Path(dir_okay=False, path_type=Path)
HEADER = ["first", "second", "same"]
VERDICTS = {"yes": True, "y": True, "true": True, "1": True, "no": False, "n": False, "false": False, "0": False}
SHOWN = 10  # records ranked by --like

Answers = list[tuple["Pair", bool | None]]


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--groups", "-k", type=int, help="The number of groups. By default it is suggested.")
@click.option("--ignore", multiple=True, metavar="COLUMN", help="Leave a column out. Repeatable.")
@click.option("--text", multiple=True, metavar="COLUMN", help="Use a text column's keywords. Repeatable.")
@click.option("--answers", type=A_FILE, help="A table of “same kind?” answers: first, second, same. --ask adds to it.")
@click.option("--ask", type=click.IntRange(0), default=0, help="Ask up to this many “same kind?” questions first.")
@click.option("--like", multiple=True, type=int, metavar="ROW", help="Rank the records like this one. Repeatable.")
@click.option("--unlike", multiple=True, type=int, metavar="ROW", help="Rank those like this one lower. Repeatable.")
@click.option("--output", "-o", type=A_FILE, help="Write each row's group to a CSV file.")
@click.option("--sheet", help="The sheet of a workbook to read.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def cluster(
    file: Path,
    groups: int | None,
    ignore: tuple[str, ...],
    text: tuple[str, ...],
    answers: Path | None,
    ask: int,
    like: tuple[int, ...],
    unlike: tuple[int, ...],
    output: Path | None,
    sheet: str | None,
    seed: int,
    as_json: bool,
) -> None:
    """Find the groups in FILE and describe each with a rule. Rows count from 0, and groups from 1."""
    from learners.tables import TableError, read_table
    from mining.clustering import ClusteringError, PairwiseLearner, relevance

    paths = [path.resolve() for path in (file, answers, output) if path]
    if len(set(paths)) < len(paths):
        raise click.UsageError("FILE, --answers and --output must be different files.")
    try:
        learner = PairwiseLearner(read_table(file, sheet), groups, seed, ignore=ignore, text=text)
        scores = relevance(learner.space, like, unlike) if like or unlike else None
        given = _read_answers(answers) if answers and (answers.exists() or not ask) else []
        for pair, same in given:
            _note(learner, pair, same)
        _interview(learner, ask, given, answers)
        report = _report(learner)
        if scores is not None:
            best = (-scores).argsort(kind="stable")[: SHOWN + len(like) + len(unlike)].tolist()
            report["more_like_these"] = [row for row in best if row not in like + unlike][:SHOWN]
        if output:
            _write(output, [("row", "group"), *enumerate((learner.clusters() + 1).tolist())])
    except (TableError, ClusteringError, OSError) as error:
        raise click.ClickException(_printable(str(error))) from None
    click.echo(json.dumps(report) if as_json else "\n".join(map(_printable, _lines(report))))


def _read_answers(path: Path) -> Answers:
    from learners.tables import read_cells

    if path.read_bytes().strip() == ",".join(HEADER).encode():
        return []
    table = read_cells(path.read_bytes(), path.name).table
    if [name.strip().lower() for name in table.column_names] != HEADER:
        raise click.ClickException(f"{path} must have just the columns first, second and same.")
    answers: Answers = []
    for number, cells in enumerate(table.to_pylist(), 1):
        first, second, same = ((cell or "").strip().lower() for cell in cells.values())
        if not (first.isdecimal() and second.isdecimal() and same in (*VERDICTS, "?")):
            raise click.ClickException(f"Answer {number} of {path} must be two rows, and yes, no or ?.")
        answers.append(((int(first), int(second)), VERDICTS.get(same)))
    return answers


def _note(learner: "PairwiseLearner", pair: "Pair", same: bool | None) -> None:
    if same is None:
        learner.skip(pair)
    else:
        learner.tell(pair, same)


def _interview(learner: "PairwiseLearner", questions: int, answers: Answers, path: Path | None) -> None:
    """Ask on the terminal, saving after every answer. It talks on standard error, to keep the report clean."""
    before = len(answers)
    while len(answers) < before + questions and (pair := learner.ask()):
        records = learner.space.frame.iloc[list(pair)].astype(object).fillna("").astype(str).T
        records.columns = [f"row {row}" for row in pair]
        records[""] = (records.iloc[:, 0] != records.iloc[:, 1]).map({True: "≠", False: ""})
        click.echo("\n".join(["", *map(_printable, records.to_string().splitlines())]), err=True)
        keys = click.Choice(["y", "n", "?", "undo", "quit"], case_sensitive=False)
        key = click.prompt("Same kind?", type=keys, err=True)
        if key == "quit":
            return
        if key == "undo":
            learner.undo(pair)
            if len(answers) > before:
                learner.undo(answers.pop()[0])
        else:
            answers.append((pair, VERDICTS.get(key)))
            _note(learner, *answers[-1])
        if path:
            _write(path, [HEADER, *((*pair, {True: "yes", False: "no", None: "?"}[same]) for pair, same in answers)])


def _write(path: Path, rows: list[Any]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def _report(learner: "PairwiseLearner") -> dict[str, Any]:
    from learners.rules import describe, vocabulary_of
    from mining.clustering import summarize

    frame = learner.space.frame
    groups = [
        {
            "group": group.cluster + 1,
            "size": group.size,
            "text": describe(group.rule, vocabulary_of(frame[list(group.rule.columns)])),
            "conditions": group.rule.to_dicts(),
            "precision": group.precision,
            "coverage": group.coverage,
            "typical": group.typical,
        }
        for group in summarize(learner.space, learner.clusters()).groups
    ]
    contradictions = [
        {"answer": _answer(one.link), "against": [_answer(link) for link in one.against]}
        for one in learner.contradictions
    ]
    columns = [feature.name for feature in learner.space.features]
    return {"rows": len(frame), "columns": columns, "groups": groups, "contradictions": contradictions}


def _answer(link: "Link") -> dict[str, Any]:
    return {"rows": list(link.pair), "same": link.same}


def _lines(report: dict[str, Any]) -> list[str]:
    lines = [f"{report['rows']:,} records, {len(report['columns']):,} columns, {len(report['groups'])} groups", ""]
    lines.append("group    records  precision  coverage  rule")
    for group in report["groups"]:
        lines.append("{group:5}  {size:9,}  {precision:9.0%}  {coverage:8.0%}  {text}".format(**group))
        lines.append(f"{'':39}typical rows: {', '.join(map(str, group['typical']))}")
    for one in report["contradictions"]:
        lines += ["", f"Left out: {_said(one['answer'])}. Earlier answers: {'; '.join(map(_said, one['against']))}."]
    if "more_like_these" in report:
        lines += ["", f"More like these: rows {', '.join(map(str, report['more_like_these']))}"]
    return lines


def _said(answer: dict[str, Any]) -> str:
    return "rows {} and {} are {}".format(*answer["rows"], "the same kind" if answer["same"] else "different kinds")
