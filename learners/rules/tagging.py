"""Telling which words are columns, values, units and keywords, and where one condition ends and the next begins.

The longest name wins, so "head and neck" is one value if the table has it. Keywords and numbers alone never name
another column or its values, so a sentence with all its names in quotes has one reading in any vocabulary.
"""

from dataclasses import dataclass, replace
from typing import Any

from learners.rules.conditions import RuleError
from learners.rules.keywords import ANSWERS, KEYWORDS
from learners.rules.lexicon import Lexicon
from learners.rules.names import Names, is_typo, was_mended
from learners.rules.scanning import Piece
from learners.tables import Kind

MAX_NAME_PIECES = 40
MAX_KEYWORD_PIECES = 5
SHORT = 3  # a value of so few letters is too often something else to start a condition without "and"
OPERANDS = ("VALUE", "NUMBER")
ENDS = (*OPERANDS, "UNIT", "ONWARD", "MISSING", "KEYWORD")
STARTS = (*OPERANDS, "COLUMN", "NOT", "BOUND", "BETWEEN", "FROM", "EXACTLY", "MISSING")
JOINS = ("AND", "OR", "COMMA")
MIRRORED = {"gte": "lte", "gt": "lt", "lte": "gte", "lt": "gt"}
RESERVED = {"more", "less", *(word for word, (role, _) in KEYWORDS.items() if role not in ("ARTICLE", "FILLER"))}


@dataclass(frozen=True)
class Tag:
    """A token of the grammar."""

    type: str
    text: str
    meaning: str = ""  # a column's name, or which bound
    quoted: bool = False


class Tagger:
    def __init__(self, text: str, pieces: list[Piece], lexicon: Lexicon) -> None:
        self.text, self.pieces, self.lexicon = text, pieces, lexicon
        self.corrections: list[tuple[str, str]] = []
        self.tags: list[Tag] = []
        self.at = 0
        self.column: str | None = None  # of the condition being read, if it came first
        self.after_is = self.in_between = self.in_brackets = False

    def run(self) -> list[Tag]:
        if len(self.pieces) > 1 and self._typed(0, 2).casefold() in ("records with", "records where", "records aged"):
            self.at = 1  # even if a column has that name
        while self.at < len(self.pieces):
            tag, self.at = self._next()
            self._add(tag)
        if self.after_is:
            raise RuleError(f"Something is missing after “{self.pieces[-1].text}”.")
        return self.tags

    @property
    def _last(self) -> str:
        return self.tags[-1].type if self.tags else "AND"

    def _next(self) -> tuple[Tag, int]:
        """Return the tag that starts here, and where it ends."""
        piece, at = self.pieces[self.at], self.at
        keyword, keyword_end = self._keyword(at)
        if self._last == "CONTAINS":
            return self._free_text("KEYWORD")
        if self._last in (*OPERANDS, "ONWARD") and (end := self._unit_end()):
            return Tag("UNIT", self._typed(at, end)), end
        kind = self.lexicon.terms[self.column].kind if self.column is not None else None
        expected = self.column is not None and self._last not in ENDS
        free = expected and kind in (Kind.TEXT, Kind.ID)
        if piece.kind == "quoted":
            return self._name(piece.text, is_value=expected and self._has(piece.text, True), quoted=True), at + 1
        if piece.text in ".?" and at + 1 == len(self.pieces) and not self.after_is and self._last in (*ENDS, "COLUMN"):
            return Tag("FILLER", piece.text), at + 1
        if (piece.text == "(" and self.after_is) or (piece.text == ")" and self.in_brackets):
            self.in_brackets = not self.in_brackets
            return Tag("FILLER", piece.text), at + 1
        if free and not keyword and self._last not in JOINS:
            return self._free_text("VALUE")

        own_end = self._own_value_end() if expected else 0
        measuring = expected and kind in (Kind.NUMBER, Kind.DATE) and self._last not in JOINS
        column_end = value_end = 0
        if not (measuring and self._is_grammar(at, at + 1)):
            column_end = self._name_end(self.lexicon.columns)
            value_end = self._name_end(self.lexicon.bare_values)
        if keyword and keyword.type == "ARTICLE":
            if self._is_grammar(at + 1, at + 2) or (self._last == "COLUMN" and not self.after_is):
                keyword = None  # "hepatitis a"
            elif value_end == at + 1:
                value_end = 0  # "with a bmi over 30" isn't about blood group A
        if self._last == "NUMBER" and value_end == at + 1 and len(piece.text) <= SHORT:
            value_end = 0  # "over 100 F" isn't about women
        if (end := max(own_end, column_end, value_end)) and end >= keyword_end:
            return self._name(self._typed(at, end), is_value=end == own_end or end > column_end), end
        if keyword:
            return keyword, keyword_end
        if free:
            return self._free_text("VALUE")
        if piece.kind in ("number", "date"):
            return Tag("NUMBER", piece.text), at + 1
        return self._unknown()

    def _name(self, text: str, *, is_value: bool, quoted: bool = False) -> Tag:
        found = [] if is_value else self.lexicon.columns.find(text, quoted=quoted)
        if not found or (was_mended(text, found[0]) and self.lexicon.bare_values.alike(text)):
            return Tag("VALUE", text, quoted=quoted)
        if len(found) > 1:
            raise RuleError(f"“{text}” could be more than one column.", self.lexicon.titles(n.meaning for n in found))
        if was_mended(text, found[0]):
            self.corrections.append((text, found[0].spelling.strip()))
        return Tag("COLUMN", text, found[0].meaning, quoted)

    def _name_end(self, names: Names[Any], *, own: bool = False) -> int:
        """Return where the longest of `names` that starts here ends, or 0."""
        longest = 0
        for end in range(self.at + 1, min(self.at + MAX_NAME_PIECES, len(self.pieces)) + 1):
            typed = self._typed(self.at, end)
            if self.pieces[end - 1].kind == "quoted" or not names.may_begin(typed):
                break
            unbalanced = typed.count(")") != typed.count("(")
            if not unbalanced and (own or not self._is_grammar(self.at, end)) and names.find(typed):
                longest = end
        return longest

    def _own_value_end(self) -> int:
        """Right after its column, a value may look like grammar: "<0", "40-49", "OR"."""
        assert self.column is not None
        end = self._name_end(self.lexicon.values(self.column), own=True)
        pieces = self.pieces[self.at : end]
        if end and self._is_grammar(self.at, end) and not any(piece.kind in ("number", "date") for piece in pieces):
            stands_alone = (self.after_is or self._last != "COLUMN") and self._ends_phrase(end)
            return end if stands_alone and "missing" not in self._typed(self.at, end).casefold() else 0
        return end

    def _unit_end(self) -> int:
        if self._last == "VALUE" and not self.tags[-1].text[-1:].isdigit():
            return 0
        keyword, keyword_end = self._keyword(self.at)
        if keyword and keyword.type in (*JOINS, "ONWARD", "TO"):
            return 0
        end = self._name_end(self.lexicon.units, own=True)
        if not end or any(name.meaning == self.column for name in self.lexicon.units.alike(self._typed(self.at, end))):
            return end
        return end if end > max(self._name_end(self.lexicon.columns), keyword_end) else 0

    def _keyword(self, at: int) -> tuple[Tag | None, int]:
        for end in range(min(at + MAX_KEYWORD_PIECES, len(self.pieces)), at, -1):
            typed = self._typed(at, end)
            if not (role := KEYWORDS.get(" ".join(typed.casefold().split()))):
                continue
            takes_operand = end - at > 1 and typed.split()[-1].casefold() in ("over", "above", "under", "below")
            opens_next = end < len(self.pieces) and self.pieces[end].text.casefold() in ("than", "to")
            if role[0] == "ONWARD" and end - at > 1 and (opens_next or (takes_operand and self._is_operand(end))):
                continue  # "over 50 and under 65"
            return Tag(role[0], typed, role[1]), end
        return None, 0

    def _is_operand(self, at: int) -> bool:
        if at >= len(self.pieces):
            return False
        piece = self.pieces[at]
        listed = self.column is not None and self.lexicon.terms[self.column].is_listed
        return piece.kind in ("number", "date") or (listed and self._has(piece.text))

    def _free_text(self, type: str) -> tuple[Tag, int]:
        if (piece := self.pieces[self.at]).kind == "quoted":
            return Tag(type, piece.text, quoted=True), self.at + 1
        end = self.at + 1
        while not self._ends_phrase(end) and self.pieces[end].kind != "quoted":
            end += 1
        return Tag(type, self._typed(self.at, end)), end

    def _unknown(self) -> tuple[Tag, int]:
        """Take a word for a mistyped keyword, or else for a value that will be looked up, and reported, later."""
        word, end = self.pieces[self.at].text, self.at + 1
        if word in "()":
            raise RuleError(f"“{word}” doesn't fit there: brackets can only hold a list of values, after “in”.")
        meant = [key for key in KEYWORDS if len(key) > 4 and is_typo(word.casefold(), key)]
        if len({KEYWORDS[key] for key in meant}) == 1:
            self.corrections.append((word, meant[0]))
            return Tag(KEYWORDS[meant[0]][0], word, KEYWORDS[meant[0]][1]), end
        if word.casefold() in ANSWERS:
            return Tag("VALUE", word), end
        while end < len(self.pieces) and self.pieces[end].kind == "word" and not self._is_grammar(end, end + 1):
            end += 1
        if end < len(self.pieces) and self.pieces[end].text in ("+", "-"):
            end += 1
        typed = self._typed(self.at, end)
        if self.column is None or self._last in ("VALUE", "UNIT", "COMMA"):
            raise RuleError(f"“{typed}” isn't a column or a value of this table.", self.lexicon.suggest(typed))
        term = self.lexicon.terms[self.column]
        if self._last == "NUMBER":
            typed = self.text[self.pieces[self.at].start :].split()[0].rstrip(",;")  # all of "mg/dL"
            unit = f" {term.title} is in {term.unit}." if term.unit else ""
            suggestions = [term.unit] if term.unit else self.lexicon.suggest(typed)
            raise RuleError(f"“{typed}” isn't understood after “{self.tags[-1].text}”.{unit}", suggestions)
        return Tag("VALUE", typed, "unknown"), end

    def _add(self, tag: Tag) -> None:
        if tag.type in ("FILLER", "ARTICLE"):
            return
        if (self.after_is and tag.type in JOINS) or (self._last == "BOUND" and tag.type == "IS"):
            raise RuleError(f"“{tag.text}” doesn't fit after “{self._before(tag)}”.")
        if tag.type == "IS":
            self.after_is = True
            return
        if tag.type == "AGED":
            self._add_age(tag)
            return
        if tag.type == "COLUMN" and self._follows_its_bound():
            number, _, bound = self.tags[-3:]
            self.tags[-3:] = tag, replace(bound, meaning=MIRRORED[bound.meaning]), number
            self.column = tag.meaning
            return
        if tag.type == "AND" and self.in_between:
            tag = replace(tag, type="TO")
        self.in_between = tag.type == "BETWEEN" or (self.in_between and tag.type != "TO")
        self._join(tag)
        self.after_is = False
        if tag.type == "AND":
            self.column = None
            if self._last in ("AND", "NOT") and (self._last == "AND" or tag.text.casefold() in ("have", "with")):
                return
        elif tag.type == "COLUMN":
            self.column = None if self._last in ENDS else tag.meaning
        self.tags.append(tag)

    def _before(self, tag: Tag) -> str:
        return self.text[: self.pieces[self.at - 1].end].removesuffix(tag.text).strip()

    def _follows_its_bound(self) -> bool:
        """Whether the condition so far is the start of "30 < bmi < 40"."""
        types = ["AND", *(tag.type for tag in self.tags[-4:])][-4:]
        return types == ["AND", "NUMBER", "AND", "BOUND"] and not self.tags[-2].text and self.tags[-1].text[0] in "<>≤≥"

    def _add_age(self, tag: Tag) -> None:
        if len(ages := self.lexicon.ages) != 1:
            suggestions = self.lexicon.titles(ages) or self.lexicon.suggest("age")
            raise RuleError(f"It isn't clear which column “{tag.text}” is about. Name the column.", suggestions)
        if self.column != ages[0] or self._last != "COLUMN":
            self._add(Tag("COLUMN", tag.text, ages[0]))
        if tag.meaning:
            self._add(replace(tag, type="BOUND"))

    def _join(self, tag: Tag) -> None:
        """Settle what the last comma or "or" joins, or supply the "and" that was left out before `tag`."""
        last = self._last
        if last in ("COMMA", "OR"):
            joint = self.tags.pop()
            if tag.type == "OR" and last == "COMMA":
                return
            listing = self._last in (*OPERANDS, "UNIT") and tag.type in OPERANDS
            if listing and (last == "OR" or self._continues_list(tag)):
                self.tags.append(replace(joint, type="LIST"))
            elif last == "OR" or self._last != "AND":
                self.tags.append(replace(joint, type="EITHER" if last == "OR" else "AND"))
                self.column = None
        elif tag.type in STARTS and self._starts_condition(tag):
            if last == "VALUE" and self.column is None and self.tags[-1].text.casefold() == "no":
                self.tags[-1] = replace(self.tags[-1], type="NOT")
            else:
                self.tags.append(Tag("AND", ""))
                self.column = None

    def _continues_list(self, tag: Tag) -> bool:
        if self.column is None:
            owners = set(self.lexicon.owners(self.tags[-1].text)) & set(self.lexicon.owners(tag.text))
            return bool(owners) or self._last == tag.type == "NUMBER"
        if self.lexicon.terms[self.column].kind in (Kind.TEXT, Kind.ID):
            return tag.quoted or tag.text.isdigit() or not self.lexicon.owners(tag.text)
        following = self._name_end(self.lexicon.columns)  # "hip pain is mild, severe knee pain"
        columns = self.lexicon.columns.find(self._typed(self.at, following)) if following else []
        return self._has(tag.text, tag.quoted) and not any(self._has(tag.text, column=n.meaning) for n in columns)

    def _starts_condition(self, tag: Tag) -> bool:
        last = self.tags[-1] if self.tags else Tag("AND", "")
        if last.type == "COLUMN":
            if self.column is None or tag.type == "COLUMN":
                return not (self.after_is and self.column is not None)
            is_flag = self.lexicon.flag_values(self.column, True) and not self.after_is  # "smokers over 50 years"
            foreign = tag.type == "VALUE" and len(tag.text) > SHORT and not (tag.meaning or self._has(tag.text))
            return bool(is_flag) and (foreign or (tag.type == "BOUND" and self.lexicon.terms[self.column].is_listed))
        if last.type in ENDS and tag.type == "COLUMN" and self.column is None:  # "severe knee pain", "over 3 visits"
            if last.type == "UNIT":
                return all(name.meaning != tag.meaning for name in self.lexicon.units.find(last.text))
            return last.type == "VALUE" and not self._has(last.text, last.quoted, column=tag.meaning)
        return last.type in ENDS

    def _has(self, text: str, quoted: bool = False, column: str | None = None) -> bool:
        """Whether `text` can be a value of the column, by default the one being read."""
        column = self.column if column is None else column
        assert column is not None
        term = self.lexicon.terms[column]
        if term.kind in (Kind.TEXT, Kind.ID):
            return column == self.column
        return bool(self.lexicon.find_value(column, text, quoted=quoted)) or (
            not term.is_listed and text[-1:].isdigit()
        )

    def _is_grammar(self, start: int, end: int) -> bool:
        """Whether these pieces are all numbers and keywords, leaving out those that any name outranks."""
        return all(
            piece.kind in ("number", "date") or (piece.kind != "quoted" and piece.text.casefold() in RESERVED)
            for piece in self.pieces[start:end]
        )

    def _ends_phrase(self, at: int) -> bool:
        if at >= len(self.pieces) or (self.in_brackets and self.pieces[at].text == ")"):
            return True
        return KEYWORDS.get(self._typed(at, at + 1).casefold(), ("",))[0] in JOINS

    def _typed(self, start: int, end: int) -> str:
        return self.text[self.pieces[start].start : self.pieces[end - 1].end]
