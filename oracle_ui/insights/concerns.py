"""What someone should know before relying on the labels."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from learners.intervals import wilson
from oracle_ui.datasets.models import Column, Label, Origin
from oracle_ui.insights.quality import SpotChecks
from oracle_ui.labeling.history import Entry
from oracle_ui.labeling.models import Answer
from oracle_ui.labeling.setup import Setup
from oracle_ui.records.deciding import costs_in_effect
from oracle_ui.records.labels import count_labels, left_to_model
from oracle_ui.wording import counted, percent

FEWEST_ANSWERS = FEWEST_CHECKS = 10
DRIVES = 0.05  # of all columns' influence
PROTECTED = re.compile(
    r"\b(sex|gender|race|ethnic\w*|religio\w*|national\w*|foreign|native|marital|disab\w*|female|wom[ae]n)\b"
)


@dataclass(frozen=True)
class Concern:
    kind: str
    text: str
    column: Column | None = None
    entry: Entry | None = None


def unsupported_labels(setup: Setup) -> Iterator[Concern]:
    lessons = setup.lessons(setup.answers_in_force())
    if len(lessons) < FEWEST_ANSWERS:
        return
    labels = setup.current_labels
    unrated = [label for label in labels if not label.known_rate]
    if len(unrated) <= 1:  # the others' rates fix the last one's
        return
    for label in unrated:
        imported = setup.known_column and label.known_as
        if not imported and not any(_supports(setup, answer, label) for answer in lessons):
            text = f"No answer says where “{label}” is common, so it may be given far too seldom."
            yield Concern("unsupported_label", f"{text} State a rule for it, or set its known rate.")


def contradicted_rates(checks: SpotChecks) -> Iterator[Concern]:
    labels, total = checks.setup.current_labels, len(checks.truth)
    if total < FEWEST_CHECKS:
        return
    if len(set(costs_in_effect(labels))) > 1:  # then the rates are meant to differ
        return
    array = checks.labels.array
    modelled = array["model"][left_to_model(array)]
    counts = count_labels(modelled)
    truth = checks.truth[[str(guess) in counts for guess in checks.guesses]]  # like the counts, without undetermined
    for label in labels:
        hits, given = int((truth == label.position).sum()), counts.get(str(label.position), 0)
        seen = wilson(hits, len(truth), 1 - 0.05 / (len(labels) - 1))  # 95% over all labels together
        # Of two labels, the one that is given too seldom says it all.
        if seen and ((rate := given / sum(counts.values())) < seen.low or (rate > seen.high and len(labels) > 2)):
            found = f"{hits} of {counted(len(truth), 'spot check')} ({percent(seen.estimate)})"
            yield Concern("contradicted_rate", f"The model gives “{label}” to {percent(rate)}, but {found} have it.")


def outdated_checks(checks: SpotChecks) -> Iterator[Concern]:
    sizes = [answer.pool_size for answer in checks.answers.values()]
    if sizes and sum(sizes) / len(sizes) < 0.8 * checks.setup.dataset.rows:
        yield Concern("outdated_checks", "Many records were added after the spot checks, which say little about those.")


def sensitive_columns(influence: list[tuple[Column, float]]) -> Iterator[Concern]:
    for column, share in influence:
        words = " ".join([column.name, column.title, *map(column.term.name_of, column.term.values[:20])])
        if share >= DRIVES and PROTECTED.search(words.casefold().replace("_", " ")):
            text = f"“{column}” drives the labels: it has {percent(share)} of all columns' influence. Should it?"
            yield Concern("sensitive_column", text, column=column)


def contradicted_answer(entry: Entry, hits: int, known: int) -> Concern:
    said = f"{entry.answer.expert} said “{entry.text} → {entry.answer.share_words} {entry.label_words}”"
    return Concern(
        "contradicted_answer", f"{said}, but of {known:,} known labels there, {hits:,} are that.", entry=entry
    )


def _supports(setup: Setup, answer: Answer, label: Label) -> bool:
    low, high = answer.bounds
    if setup.labels[answer.label_id] == label:
        return low >= 0.5
    # What an answer denies to one of the first two labels is the other's, whatever has been added since.
    first_labels = [one for one in setup.current_labels if one.origin == Origin.FIRST]
    pair = first_labels if len(first_labels) == 2 else setup.current_labels
    return len(pair) == 2 and {label, setup.labels[answer.label_id]} == set(pair) and high <= 0.5
