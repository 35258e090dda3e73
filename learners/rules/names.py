"""Finding what a typed name stands for, whatever its case, word order, separators and small typos."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import islice, product
from typing import Generic, NamedTuple, TypeVar

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from learners.rules.keywords import KEYWORDS

T = TypeVar("T")
Words = tuple[str, ...]

SAME_SIGNS = str.maketrans({"–": "-", "−": "-", "≥": ">=", "≤": "<="})
# A hyphen counts only as a sign or in a range: "A-", "-1" and "40-49" keep theirs.
SILENT = re.compile(r"[\u0300-\u036f'’]")
SEPARATOR = re.compile(r"[_?()]|(?<=[^\W\d])-(?=\w)|(?<=\d)-(?=[^\W\d])")
WORD = re.compile(r"\d+(?:\.\d+)?|[^\W\d]+|\S")
GRAMMAR_WORDS = frozenset(word for phrase in KEYWORDS for word in phrase.split())
ORDER_MATTERS = (GRAMMAR_WORDS - {"of", "the", "a", "an", "at", "in", "on", "patient"}) | {"no", "per", "then", "by"}
MAX_SUGGESTIONS = 5


@lru_cache(maxsize=4096)
def fold(text: str) -> Words:
    """Return the words, numbers and signs of `text`, without what may differ between two spellings of it."""
    plain = SILENT.sub("", unicodedata.normalize("NFKD", text.translate(SAME_SIGNS)).casefold())
    return tuple(WORD.findall(SEPARATOR.sub(" ", plain)))


def is_typo(typed: str, word: str) -> bool:
    """Whether one slip turns `word` into `typed`, in a place where a slip seldom makes another word.

    Opposites differ at the front (typical, atypical; micro, macro), and short words differ anywhere (mild, mile).
    """
    if len(word) < 4 or not (typed + word).isalpha() or typed[0] != word[0] or OSA.distance(typed, word) != 1:
        return False
    replaced = len(typed) == len(word) and sorted(typed) != sorted(word)
    return not replaced or (len(word) >= 6 and typed[:3] == word[:3])


class Name(NamedTuple, Generic[T]):
    spelling: str
    meaning: T
    stored: bool = False  # as the table has it, as opposed to how people are shown it


class Names(Generic[T]):
    def __init__(self, names: Iterable[Name[T]]) -> None:
        self._names: dict[Words, list[Name[T]]] = defaultdict(list)
        for name in names:
            self._names[_in_any_order(fold(name.spelling))].append(name)
        self._words = {word for words in self._names for word in words}
        self._longest = max(map(len, self._names), default=0)

    def find(self, text: str, *, quoted: bool = False) -> list[Name[T]]:
        """Return the names that fit `text` best, one for each meaning."""
        found = self.alike(text)
        exact = [name for name in found if name.spelling == text]
        # Stored spellings are unique, so preferring them in quotes leaves a way to say anything.
        preferred = [name for name in exact if name.stored == quoted]
        in_order = [name for name in found if fold(name.spelling) == fold(text)]
        best = preferred or exact or in_order or found or ([] if quoted else self.mended(text))
        return list({name.meaning: name for name in reversed(best)}.values())[::-1]

    def alike(self, text: str) -> list[Name[T]]:
        words = fold(text)
        return [name for name in self._names.get(_in_any_order(words), ()) if words or name.spelling == text]

    def mended(self, text: str) -> list[Name[T]]:
        if len(words := fold(text)) == 1 and len(words[0]) < 4:
            return []
        guesses = islice(product(*map(self._meant_by, words)), 64) if words else ()
        found = [name for guess in guesses for name in self._names.get(_in_any_order(guess), ())]
        return [name for name in found if not (name.spelling.isupper() and len(name.spelling) <= 5)]  # a code

    def may_begin(self, text: str) -> bool:
        """Whether more words could still make `text` a name."""
        words = fold(text.removesuffix("-"))  # "1-" of "1-year survival"
        return len(words) <= self._longest and all(map(self._meant_by, words))

    def nearest(self, text: str, cutoff: int = 70) -> list[Name[T]]:
        typed = " ".join(fold(text))
        found = process.extract(typed, self._phrases, scorer=fuzz.WRatio, score_cutoff=cutoff, limit=50)
        # Any long word holds some one-letter name, which makes that name no likelier.
        keys = [key for phrase, _, key in found if len(phrase) > 2 or len(typed) <= 3]
        return [name for key in keys[:MAX_SUGGESTIONS] for name in self._names[key]]

    def _meant_by(self, typed: str) -> list[str]:
        if typed in self._words:
            return [typed]
        if typed in GRAMMAR_WORDS or not typed.isalpha():
            return []
        near = process.extract(typed, self._by_initial.get(typed[0], ()), scorer=OSA.distance, score_cutoff=1, limit=20)
        return [word for word, _, _ in near if is_typo(typed, word)]

    @cached_property
    def _by_initial(self) -> dict[str, list[str]]:
        words = defaultdict(list)
        for word in sorted(filter(str.isalpha, self._words)):
            words[word[0]].append(word)
        return words

    @cached_property
    def _phrases(self) -> dict[Words, str]:
        return {key: " ".join(fold(names[0].spelling)) for key, names in self._names.items()}


def was_mended(text: str, name: Name[T]) -> bool:
    return sorted(fold(text)) != sorted(fold(name.spelling))


def _in_any_order(words: Words) -> Words:
    """Sort the words, unless their order carries meaning: "left to right", "40-49", "T1 N0", "AB1"."""
    marks = [word for word in words if not word.isalpha() or len(word) == 1]
    free = len(marks) <= 1 and all(map(str.isalnum, marks)) and max(map(len, words), default=0) > 3
    return tuple(sorted(words)) if free and ORDER_MATTERS.isdisjoint(words) else words
