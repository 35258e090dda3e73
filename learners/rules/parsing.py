"""Rules in words: "aged 50-65 with moderate or severe knee pain -> osteoarthritis"."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from learners.answers import SHARES
from learners.rules.checking import check, refuse_unstorable
from learners.rules.conditions import RuleError
from learners.rules.grammar import clauses_of
from learners.rules.lexicon import Lexicon, lexicon_of
from learners.rules.meaning import Interpreter
from learners.rules.names import MAX_SUGGESTIONS, Name, Names, was_mended
from learners.rules.rule import Rule
from learners.rules.scanning import Piece, scan
from learners.rules.tagging import Tagger
from learners.rules.vocabulary import Vocabulary

MAX_LENGTH = 2000
IF_THEN = re.compile(r"\s*if\s(.*?),?\sthen\s(.*)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Reading:
    rule: Rule
    label: str | None = None
    corrections: list[tuple[str, str]] = field(default_factory=list)  # (typed, read as), for each mended typo
    share: str | None = None  # as in “→ usually osteoarthritis”


def parse(text: str, vocabulary: Vocabulary, labels: Iterable[str] = ()) -> Reading:
    """Read a rule, and the label after its arrow if it has one. With no `labels`, that label is taken as typed.

    Raises `RuleError`, whose message and suggestions draw on nothing but the arguments.
    """
    if len(text) > MAX_LENGTH:
        raise RuleError(f"A rule can be at most {MAX_LENGTH:,} characters long; this one has {len(text):,}.")
    refuse_unstorable(text)
    pieces, after_arrow = scan(text)
    if after_arrow is None and (found := IF_THEN.fullmatch(text)):
        pieces, after_arrow = scan(text := found.expand(r"\1 -> \2"))
    if not pieces:
        raise RuleError("Write a condition on a column, or “all records”.")
    rule, corrections = read_rule(text, pieces, lexicon_of(vocabulary))
    rule = check(rule, vocabulary)
    corrections = sorted(dict.fromkeys(corrections), key=lambda pair: text.find(pair[0]))
    if after_arrow is None:
        return Reading(rule, None, corrections)
    share, after_arrow = _share(after_arrow, labels := list(labels))
    label, mended = _label(after_arrow, labels)
    return Reading(rule, label, corrections + mended, share)


def read_rule(text: str, pieces: list[Piece], lexicon: Lexicon) -> tuple[Rule, list[tuple[str, str]]]:
    """Return what the words say, which may yet contradict itself, and the typos mended on the way."""
    if text[pieces[0].start : pieces[-1].end].casefold().split() in (["all"], ["all", "records"]):
        return Rule(), []
    tagger, interpreter = Tagger(text, pieces, lexicon), Interpreter(lexicon)
    if not (tags := tagger.run()):
        raise RuleError(f"“{text.strip()}” says nothing about a column. Write a condition, or “all records”.")
    rule = Rule(tuple(interpreter.conditions(clauses_of(tags))))
    return rule, tagger.corrections + interpreter.corrections


def _share(text: str, labels: list[str]) -> tuple[str | None, str]:
    """Split a share's words off the front, unless a label itself starts with them."""
    for share in SHARES:
        words = f"{share.replace('_', ' ')} "
        if text.lstrip().casefold().startswith(words) and not any(one.casefold().startswith(words) for one in labels):
            return share, text.lstrip()[len(words) :]
    return None, text


def _label(text: str, labels: list[str]) -> tuple[str, list[tuple[str, str]]]:
    bare = text.strip().removesuffix("?").strip()
    for spelling in (text.removeprefix(" ").removesuffix("?"), text.strip(), bare):
        if spelling in labels:
            return spelling, []
    typed = bare.removesuffix(".").strip("\"'“”‘’")
    if not typed:
        raise RuleError("A label is missing after the arrow.", labels[:MAX_SUGGESTIONS])
    if not labels:
        return bare, []
    names = Names(Name(label, label) for label in labels)
    match names.find(typed):
        case [name]:
            return name.meaning, [(typed, name.meaning)] if was_mended(typed, name) else []
        case []:
            likely = dict.fromkeys([*(name.meaning for name in names.nearest(typed)), *labels])
            raise RuleError(f"“{typed}” isn't one of the labels.", list(likely)[:MAX_SUGGESTIONS])
        case found:
            raise RuleError(f"“{typed}” could be more than one label.", [name.meaning for name in found])
