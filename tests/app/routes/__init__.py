"""Who may use each route. Every module here has `routes(world)`, and test_access.py walks them all."""

from dataclasses import dataclass, field

PEOPLE = ("admin", "expert", "analyst", "outsider", "nobody")  # the outsider is an admin of another dataset
ANYONE = frozenset(PEOPLE)
SIGNED_IN = ANYONE - {"nobody"}
MEMBERS = SIGNED_IN - {"outsider"}
ANSWERING = frozenset({"admin", "expert"})
BROWSING = frozenset({"admin", "analyst"})
ADMIN = frozenset({"admin"})
EXPERT = frozenset({"expert"})
SITE_ADMINS = frozenset({"admin", "outsider"})


@dataclass
class Route:
    name: str
    arguments: list = field(default_factory=list)
    get: frozenset | None = None
    post: frozenset | None = None
    put: frozenset | None = None
    patch: frozenset | None = None
    delete: frozenset | None = None
