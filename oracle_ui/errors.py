"""How a service says no. Pages and the API show these messages as they are."""

from learners.rules import RuleError
from learners.tables import TableError


class InvalidInput(Exception):
    """The request makes no sense as given."""


class Conflict(InvalidInput):
    """The request makes sense, but not in the state that things are in."""


REFUSALS = (InvalidInput, RuleError, TableError)

OUTAGE = "The database is unavailable, or its disk is full."
