"""The fixed words of the rule language, each with its part in the grammar and what it says."""

_PHRASES = {
    ("AND", ""): "and|&|&&|;|but|with|where|whose|has|have|having",
    ("OR", ""): "or|nor",
    ("COMMA", ""): ",",
    ("IS", ""): "is|are|was|were|=|==|:|equals|equal to|in|one of|either",
    ("NOT", ""): "not|!=|<>|≠|isn't|isn’t|non-|non|without|neither|other than|except|does not|doesn't|doesn’t",
    ("MISSING", ""): "missing|blank|empty|null|not recorded",
    ("CONTAINS", ""): "contains|contain|containing|includes|mentions",
    ("BETWEEN", ""): "between",
    ("FROM", ""): "from",
    ("TO", ""): "to|-to-|through|-|–|—|..",
    ("EXACTLY", ""): "exactly|on",
    ("BOUND", "gt"): ">|over|above|more than|greater than|higher than|after|later than",
    ("BOUND", "gte"): ">=|≥|at least|no less than|since|on or after|greater than or equal to",
    ("BOUND", "lt"): "<|under|below|less than|fewer than|lower than|before|earlier than",
    ("BOUND", "lte"): "<=|=<|≤|at most|no more than|up to|until|on or before|less than or equal to",
    ("ONWARD", "gte"): "+|or more|or over|or above|or higher|or greater|or older|or later|and over|and above|and up"
    "|and older|onwards",
    ("ONWARD", "lte"): "or less|or fewer|or under|or below|or lower|or younger|or earlier|and under|and below"
    "|and younger",
    ("AGED", ""): "aged",
    ("AGED", "gt"): "older than",
    ("AGED", "lt"): "younger than",
    ("ARTICLE", ""): "a|an|the",
    ("FILLER", ""): "record|records|all records|rows|patient|patients|people|who|that|which|of",
}
KEYWORDS = {phrase: role for role, phrases in _PHRASES.items() for phrase in phrases.split("|")}

ANSWERS = {"yes": True, "true": True, "no": False, "false": False}
NO_AND_YES = (
    ("no", "yes"),
    ("n", "y"),
    ("false", "true"),
    ("f", "t"),
    ("0", "1"),
    ("0.0", "1.0"),
    ("absent", "present"),
)
UNSURE = frozenset({"unknown", "unsure", "?", "n/a", "na", "missing", "not known"})
YEARS = ("years", "year", "yrs", "yr", "y")
YEARS_OLD = ("years old", "year old", "year olds", "years of age", "yo")
