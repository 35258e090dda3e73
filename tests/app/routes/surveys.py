from tests.app.routes import SIGNED_IN, Route
from tests.support.team import run_jobs

OWNER = frozenset({"admin"})


def routes(world):
    rehearsal = {"dataset": world.team.dataset.id, "inputs": ["sex"], "outputs": ["knee pain"], "budget": 20}
    at = world.people["admin"].ok("post", "/api/surveys/", rehearsal)["id"]
    run_jobs()
    return [
        *(Route(name, get=SIGNED_IN, post=SIGNED_IN) for name in ("surveys", "api-surveys")),
        Route("api-sources", get=SIGNED_IN),
        Route("survey", [at], get=OWNER, post=OWNER),
        Route("api-survey", [at], get=OWNER, delete=OWNER),
        Route("api-survey-sample", [at], get=OWNER),
        *(Route(name, [at], post=OWNER) for name in ("api-stop-survey", "api-resume-survey", "api-import-sample")),
    ]
