"""Taking values that only erased records had out of questions and answers: the one time that an answer is rewritten."""

from collections.abc import Mapping

from learners.rules import Condition, Rule, Values
from oracle_ui.datasets.models import Dataset
from oracle_ui.labeling.models import Answer, Subject
from oracle_ui.labeling.setup import Setup

ERASED = "(erased)"  # no column has this value, so a rule that is left with only it is set aside

Gone = Mapping[str, set[str]]  # by column


def forget_values(dataset: Dataset, gone: Gone) -> dict[int, Answer]:
    """Each rule still covers the same records of those that remain. Return the answers that changed, by id."""
    setup = Setup(dataset)
    levels = {column.name: column.format.levels for column in dataset.columns.filter(name__in=gone)}

    def without(condition: Condition) -> Condition:
        if not isinstance(condition, Values) or condition.column not in gone:
            return condition
        if kept := tuple(value for value in condition.values if value not in gone[condition.column]):
            return Values(condition.column, kept, condition.negated)
        return Values(condition.column, levels[condition.column] * condition.negated or (ERASED,))

    def rewritten(subject: Subject) -> bool:
        if (rule := Rule(tuple(map(without, subject.rule.conditions)))) == subject.rule:
            return False
        subject.conditions = rule.to_dicts()
        if subject.text:
            subject.text = "Records with a value that was erased" if setup.flaw(subject) else setup.words_for(subject)
        subject.save(update_fields=["conditions", "text"])
        return True

    for question in dataset.questions.all():
        rewritten(question)
    return {answer.id: answer for answer in dataset.answers.all() if rewritten(answer)}
