from tests.app.routes import ADMIN, BROWSING, Route


def routes(world):
    at = [world.team.dataset.id]
    pages = ("peculiar", "mined-rules", "linked-rules", "sequences")
    calls = ("api-peculiar", "api-mined-rules", "api-linked-rules", "api-patterns")
    return [
        *(Route(name, at, get=BROWSING, post=BROWSING) for name in pages + calls),
        *(Route(name, at, post=BROWSING) for name in ("ask-experts", "api-ask-experts")),
        Route("count-columns", at, post=ADMIN),
        Route("api-count-columns", at, get=ADMIN, post=ADMIN),
    ]
