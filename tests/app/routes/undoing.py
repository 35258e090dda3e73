from tests.app.routes import EXPERT, Route
from tests.support.team import run_jobs


def routes(world):
    team, expert = world.team, world.people["expert"]
    answer = team.state("aged over 70 -> other", person=expert)["id"]
    question = team.question(expert)["id"]
    pair_answer = expert.ok("post", f"{team.api}pair-answers/", {"rows": [4, 5], "same": True})["answer"]["id"]
    expert.post(f"{team.api}pairs/next/")
    run_jobs()
    pair = expert.ok("post", f"{team.api}pairs/next/")["id"]
    return [
        Route("api-undo-answer", [answer], post=EXPERT),
        Route("api-undo-skip", [question, 0], post=EXPERT),
        Route("api-undo-pair-answer", [pair_answer], post=EXPERT),
        Route("api-undo-pair-skip", [pair, 0], post=EXPERT),
    ]
