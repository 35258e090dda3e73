"""Descriptions of strategies. Listing them loads no model."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from learners.strategies.base import Strategy, Task


@dataclass(frozen=True)
class Default:
    description: str

    def __call__(self, task: "Task") -> "Strategy":
        from learners.strategies.bayes import Bayes

        return Bayes(task)


@dataclass(frozen=True)
class Published:
    """The loop of Du and Ling's generalized queries, with a choice of each part. The defaults make AGQ.

    Attributes:
        start: whether a question starts from a record of the pool or a constructed one.
        pick: the criterion that chooses it.
        generalize: how it becomes a question.
        model: how the classifier is trained.
        classifier: any scikit-learn classifier; bagged trees by default, logistic regression when semi-supervised.
        threshold: the mean squared change in probabilities under which a column or a value doesn't matter.
    """

    description: str = ""
    start: Literal["pool", "membership"] = "pool"
    pick: Literal["uncertainty", "committee", "variance", "fisher", "error", "information", "random"] = "uncertainty"
    generalize: Literal["dont-care", "widened", "one-condition", "specific"] = "dont-care"
    model: Literal["supervised", "self-training", "co-training", "spreading"] = "supervised"
    classifier: Any = None
    threshold: float = 0.0001

    def __post_init__(self) -> None:
        if self.pick == "information" and self.model != "spreading":
            raise ValueError("Information gain is measured on the graph of the “spreading” model.")
        if self.start == "membership" and self.generalize == "specific":
            raise ValueError("A constructed record can only be asked as a rule.")

    def __call__(self, task: "Task") -> "Strategy":
        from learners.strategies.published.loop import Loop

        return Loop(task, self)
