"""Rules: their conditions, their one matcher and their one wording."""

from learners.rules.conditions import Condition, Contains, Missing, Range, RuleError, Values
from learners.rules.rule import Rule
from learners.rules.vocabulary import Term, Vocabulary, vocabulary_of
from learners.rules.wording import Part, describe, question_text, sentence_parts

__all__ = [
    "Condition",
    "Contains",
    "Missing",
    "Part",
    "Range",
    "Rule",
    "RuleError",
    "Term",
    "Values",
    "Vocabulary",
    "describe",
    "question_text",
    "sentence_parts",
    "vocabulary_of",
]
