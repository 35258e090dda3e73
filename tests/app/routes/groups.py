from tests.app.routes import ANSWERING, BROWSING, EXPERT, MEMBERS, Route
from tests.support.team import run_jobs


def routes(world):
    team, expert = world.team, world.people["expert"]
    at = team.dataset.id
    answer = expert.ok("post", f"{team.api}pair-answers/", {"rows": [1, 2], "same": True})["answer"]["id"]
    world.people["analyst"].ok("post", f"{team.api}like/", {"row": 3, "interesting": True})
    expert.post(f"{team.api}pairs/next/")
    run_jobs()
    question = expert.ok("post", f"{team.api}pairs/next/")["id"]
    return [
        Route("groups", [at], get=MEMBERS, post=MEMBERS),
        Route("group-count", [at], post=BROWSING),
        Route("api-groups", [at], get=MEMBERS, put=BROWSING),
        Route("one-group", [at, 1], get=MEMBERS),
        *(Route(name, [at, 1], post=ANSWERING) for name in ("name-group", "api-name-group")),
        Route("same-kind", [at], get=ANSWERING, post=ANSWERING),
        Route("compare-pair", [at, 1, 2], get=MEMBERS),
        *(Route(name, [at], post=ANSWERING) for name in ("state-pair", "api-next-pair")),
        Route("api-pair-answers", [at], get=MEMBERS, post=ANSWERING),
        *(
            Route(name, [question], post=EXPERT)
            for name in ("api-answer-pair", "api-skip-pair", "api-undo-pair", "ask-pair-again")
        ),
        Route("retract-pair", [answer], post=ANSWERING),
        Route("api-pair-answer", [answer], delete=ANSWERING),
        Route("more-like-these", [at], get=BROWSING, post=BROWSING),
        Route("api-more-like-these", [at], get=BROWSING, post=BROWSING, delete=BROWSING),
    ]
