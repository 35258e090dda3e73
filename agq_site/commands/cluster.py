"""agq cluster: the groups in a file."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agq_site.commands.mining_io import _printable, explaining, only_table, show, sources_in, table_options

if TYPE_CHECKING:
    from mining.clustering import Group, Link, Pair, PairwiseLearner

A_FILE = click.Path(dir_okay=False, path_type=Path)
HEADER = ["first", "second", "same"]
VERDICTS = {"yes": True, "y": True, "true": True, "1": True, "no": False, "n": False, "false": False, "0": False}
UNIFORMITY = click.Choice(["almost_always", "usually", "about_half"])
SHOWN = 10  # records ranked by --like

Answers = list[tuple["Pair", bool | None]]
Names = tuple[tuple[int, str, str], ...]


@click.command()
@click.argument("source")
@click.option("--groups", "-k", type=int, help="The number of groups. By default it is suggested.")
@click.option("--ignore", multiple=True, metavar="COLUMN", help="Leave a column out. Repeatable.")
@click.option("--text", multiple=True, metavar="COLUMN", help="Use a text column's keywords. Repeatable.")
@click.option("--answers", type=A_FILE, help="A table of “same kind?” answers: first, second, same. --ask adds to it.")
@click.option("--ask", type=click.IntRange(0), default=0, help="Ask up to this many “same kind?” questions first.")
@click.option("--like", multiple=True, type=int, metavar="ROW", help="Rank the records like this one. Repeatable.")
@click.option("--unlike", multiple=True, type=int, metavar="ROW", help="Rank those like this one lower. Repeatable.")
@click.option(
    "--name",
    "names",
    multiple=True,
    type=(int, str, UNIFORMITY),
    metavar="GROUP LABEL SHARE",
    help="Name a group; SHARE is almost_always, usually or about_half. Two labels or more label every record.",
)
@click.option("--output", "-o", type=A_FILE, help="Write each row's group, and any label and confidence, as CSV.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True)
@table_options
def cluster(
    source: str,
    groups: int | None,
    ignore: tuple[str, ...],
    text: tuple[str, ...],
    answers: Path | None,
    ask: int,
    like: tuple[int, ...],
    unlike: tuple[int, ...],
    names: Names,
    output: Path | None,
    seed: int,
    table: str | None,
    readings: tuple[str, ...],
    as_json: bool,
) -> None:
    """Find the groups in SOURCE, a file or a database, and describe each. Rows count from 0, and groups from 1."""
    from mining.clustering import ClusteringError, PairwiseLearner, relevance, summarize

    paths = [Path(path).resolve() for path in (source, answers, output) if path]
    if len(set(paths)) < len(paths):
        raise click.UsageError("SOURCE, --answers and --output must be different files.")
    if names and ask:
        raise click.UsageError("Answers reshape the groups. Use --ask first, and --name once you have seen the result.")
    with explaining(ClusteringError):
        frame = only_table(sources_in(source, table, readings))
        learner = PairwiseLearner(frame, groups, seed, ignore=ignore, text=text)
        scores = relevance(learner.space, like, unlike) if like or unlike else None
        given = _read_answers(answers) if answers and (answers.exists() or not ask) else []
        for pair, same in given:
            _note(learner, pair, same)
        _interview(learner, ask, given, answers)
        found = summarize(learner.space, clusters := learner.clusters()).groups
        report, columns = _report(learner, found), {"row": range(len(frame)), "group": clusters + 1}
        if scores is not None:
            best = (-scores).argsort(kind="stable")[: SHOWN + len(like) + len(unlike)].tolist()
            report["more_like_these"] = [row for row in best if row not in like + unlike][:SHOWN]
        if names:
            columns |= _labels(learner, found, names, text)
            report["label_counts"] = dict(Counter(columns["label"]).most_common())
        if output:
            _write(output, columns)
    show(report, as_json, _lines)


def _labels(
    clustering: "PairwiseLearner", groups: list["Group"], names: Names, text: tuple[str, ...]
) -> dict[str, Any]:
    """Tell the learner each name as an answer about its group's rule, as the Groups page does."""
    from learners import Answer, Learner

    rules = {group.cluster + 1: group.rule for group in groups}
    labels = list(dict.fromkeys(label.strip() for _, label, _ in names))
    if len(labels) < 2 or "" in labels:
        raise click.UsageError("Labeling takes at least two different names, and no empty one.")
    frame = clustering.space.frame[[feature.name for feature in clustering.space.features]]
    learner = Learner(frame, labels, seed=clustering.space.seed, text=[name for name in text if name in frame])
    for number, label, share in names:
        if number not in rules or not rules[number].conditions:
            raise click.UsageError(f"There is no group {number} with a rule to name.")
        learner.tell(rules[number], Answer(label.strip(), share))
    given = learner.predict(frame)
    confidences = learner.predict_proba(frame).max(axis=1).round(3).tolist()
    return {
        "label": given.tolist(),
        "confidence": [label and sure for label, sure in zip(given, confidences, strict=True)],
    }


def _read_answers(path: Path) -> Answers:
    from learners.tables import read_cells

    if path.read_bytes().replace(b'"', b"").strip() == ",".join(HEADER).encode():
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
            rows = [(*pair, {True: "yes", False: "no", None: "?"}[same]) for pair, same in answers]
            _write(path, {name: [row[at] for row in rows] for at, name in enumerate(HEADER)})


def _write(path: Path, columns: dict[str, Any]) -> None:
    import pyarrow as pa

    from learners.tables.writing import write_csv

    table = pa.table(columns)
    path.write_bytes(b"".join(write_csv(table.schema, [table])))


def _report(learner: "PairwiseLearner", found: list["Group"]) -> dict[str, Any]:
    from learners.rules import describe, vocabulary_of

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
        for group in found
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
        lines += ["", f"Left out: {_said(one['answer'])}. Against it: {'; '.join(map(_said, one['against']))}."]
    if "label_counts" in report:
        lines += ["", "Labels: " + ", ".join(f"{name} {count:,}" for name, count in report["label_counts"].items())]
    if "more_like_these" in report:
        lines += ["", f"More like these: rows {', '.join(map(str, report['more_like_these']))}"]
    return lines


def _said(answer: dict[str, Any]) -> str:
    return "rows {} and {} are {}".format(*answer["rows"], "the same kind" if answer["same"] else "different kinds")
