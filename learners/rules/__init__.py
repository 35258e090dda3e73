"""Rules: their conditions, their one matcher, their one wording and their one parser."""

from learners.rules.checking import check
from learners.rules.conditions import Condition, Contains, Missing, Range, RuleError, Values
from learners.rules.parsing import Reading, parse
from learners.rules.rule import Rule
from learners.rules.vocabulary import Term, Vocabulary, vocabulary_of
from learners.rules.wording import Part, describe, question_text, sentence_parts

__all__ = [
    "Condition",
    "Contains",
    "Missing",
    "Part",
    "Range",
    "Reading",
    "Rule",
    "RuleError",
    "Term",
    "Values",
    "Vocabulary",
    "check",
    "describe",
    "parse",
    "question_text",
    "sentence_parts",
    "vocabulary_of",
]
