"""The grammar: from tags to clauses, which hold what was typed but not yet what it means."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from learners.rules.conditions import RuleError
from learners.rules.tagging import Tag

if TYPE_CHECKING:
    from lark import Lark

NO_OR = "“or” can join only the values of one column, as in “mild or severe”. State a rule for each side of it."
GRAMMAR = """
start: (clause ((AND | EITHER) clause)*)?

clause: [NOT] COLUMN [[NOT] test]   -> column_first
      | [NOT] test [COLUMN]         -> test_first

test: operand (LIST operand)*               -> values
    | BOUND operand                         -> bound
    | operand ONWARD [UNIT]                 -> onward
    | [FROM | BETWEEN] operand TO operand   -> span
    | FROM operand [ONWARD]                 -> since
    | EXACTLY operand                       -> exactly
    | MISSING                               -> missing
    | CONTAINS KEYWORD                      -> contains

operand: (VALUE | NUMBER) [UNIT]

%declare AND EITHER LIST NOT COLUMN VALUE NUMBER UNIT BOUND ONWARD FROM BETWEEN TO EXACTLY MISSING CONTAINS KEYWORD
"""


class Operand(NamedTuple):
    tag: Tag
    unit: Tag | None = None


@dataclass(frozen=True)
class Clause:
    test: str = ""  # values, bounds, missing or contains; empty for a column on its own
    operands: tuple[Operand, ...] = ()
    bounds: tuple[str, ...] = ()  # for each operand, which bound it is
    column: Tag | None = None
    negated: bool = False
    alternative: bool = False  # joined to the clause before by "or"
    typed: str = ""


def clauses_of(tags: list[Tag]) -> list[Clause]:
    from lark import Token, UnexpectedToken

    try:
        tree: Any = _parser().parse([Token(tag.type, tag, start_pos=at) for at, tag in enumerate(tags)])
    except UnexpectedToken as error:
        raise _misplaced(tags, len(tags) if error.token.type == "$END" else error.token.start_pos) from None
    joints = [None, *tree.children[1::2]]
    return [
        replace(_clause(node), alternative=joint is not None and joint.type == "EITHER")
        for joint, node in zip(joints, tree.children[::2], strict=False)
    ]


def _misplaced(tags: list[Tag], at: int) -> RuleError:
    hint = "If it is the name of a column or a value, put it in quotes."
    if at == len(tags) or not tags[at].text:
        return RuleError(f"Something is missing after “{tags[at - 1].text}”.")
    if tags[at].type == "LIST":
        return RuleError(NO_OR)
    if tags[at].type == "COLUMN" and at and tags[at - 1].type == "COLUMN":
        return RuleError(f"“{tags[at].text}” is a column, not a value of “{tags[at - 1].text}”.")
    place = f"after “{tags[at - 1].text}”" if at and tags[at - 1].text else "there"
    return RuleError(f"“{tags[at].text}” doesn't fit {place}. {hint}")


def _clause(node: Any) -> Clause:
    tokens = list(node.scan_values(lambda token: token is not None))
    column = next((token.value for token in tokens if token.type == "COLUMN"), None)
    negated = sum(token.type == "NOT" for token in tokens) == 1
    test = next((_test(child) for child in node.children if hasattr(child, "data")), Clause())
    return replace(test, column=column, negated=negated, typed=" ".join(token.value.text for token in tokens))


def _test(node: Any) -> Clause:
    tags = {child.type: child.value for child in node.children if hasattr(child, "type")}
    operands = tuple(Operand(*(token and token.value for token in o.children)) for o in node.find_data("operand"))
    match node.data:
        case "bound":
            return Clause("bounds", operands, (tags["BOUND"].meaning,))
        case "onward":
            return Clause(
                "bounds", (Operand(operands[0].tag, operands[0].unit or tags.get("UNIT")),), (tags["ONWARD"].meaning,)
            )
        case "span":
            return Clause("bounds", operands, ("gte", "lte"))
        case "since":
            return Clause("bounds", operands, (tags["ONWARD"].meaning if "ONWARD" in tags else "gte",))
        case "exactly":
            return Clause("bounds", operands * 2, ("gte", "lte"))
        case "contains":
            return Clause("contains", (Operand(tags["KEYWORD"]),))
    return Clause(str(node.data), operands)


@cache
def _parser() -> "Lark":
    """Build the parser at first use, which keeps importing this package quick."""
    from lark import Lark
    from lark.lexer import Lexer

    class Tagged(Lexer):
        def __init__(self, _: Any) -> None: ...

        def lex(self, tokens: Any) -> Iterator[Any]:  # type: ignore[override]
            return iter(tokens)

    return Lark(GRAMMAR, parser="lalr", lexer=Tagged)
