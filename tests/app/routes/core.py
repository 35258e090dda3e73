from oracle_ui.accounts.models import ApiToken
from oracle_ui.accounts.services import create_token, password_link
from oracle_ui.datasets.members import invite
from tests.app.routes import ADMIN, ANSWERING, ANYONE, BROWSING, EXPERT, MEMBERS, SIGNED_IN, SITE_ADMINS, Route


def routes(world):
    dataset, expert = world.team.dataset, world.people["expert"]
    at, label, member = dataset.id, dataset.labels.first().id, dataset.members.get(user=expert.user).id
    answer, question = world.team.answer(person=expert)[0]["id"], world.team.question(expert)["id"]
    release = world.team.release()["id"]
    create_token(expert.user, "token")
    invitation = invite(dataset.members.first(), "expert").split("/")[-2]
    return [
        Route("health", get=ANYONE),
        Route("ready", get=ANYONE),
        Route("sign-in", get=ANYONE, post=ANYONE),
        Route("password-link", [password_link(expert.user).split("/")[-2]], get=ANYONE, post=ANYONE),
        Route("join", [invitation], get=ANYONE, post=ANYONE),
        Route("sign-out", post=ANYONE),
        Route("account", get=SIGNED_IN, post=SIGNED_IN),
        Route("revoke-token", [ApiToken.objects.get(user=expert.user).id], post=EXPERT),
        Route("datasets", get=SIGNED_IN),
        Route("upload", get=SITE_ADMINS, post=SITE_ADMINS),
        Route("api-schema", get=SIGNED_IN),
        Route("api-datasets", get=SIGNED_IN, post=SITE_ADMINS),
        Route("api-dataset", [at], get=MEMBERS, patch=ADMIN, delete=ADMIN),
        *(Route(name, [at], get=MEMBERS) for name in ("overview", "import", "history")),
        *(Route(name, [at], get=ANSWERING) for name in ("state-rule", "review", "api-review")),
        *(Route(name, [at], get=BROWSING) for name in ("records", "export")),
        *(
            Route(name, [at], get=ADMIN, post=ADMIN)
            for name in ("preview", "settings", "columns", "labels", "people", "data", "agreement", "delete-dataset")
        ),
        *(Route(name, [at], post=ADMIN) for name in ("api-dictionary", "api-invitations", "api-erase")),
        *(Route(name, [at], get=ADMIN) for name in ("api-members", "api-agreement")),
        *(Route(name, [at], get=MEMBERS, post=ADMIN) for name in ("api-columns", "api-labels")),
        Route("change-label", [at, label], post=ADMIN),
        Route("api-label", [at, label], patch=ADMIN),
        Route("api-merge-label", [at, label], post=ADMIN),
        *(Route(name, [at, label], get=BROWSING) for name in ("label-profile", "api-label-profile")),
        Route("change-member", [at, member], post=ADMIN),
        Route("api-member", [at, member], put=ADMIN, delete=ADMIN),
        Route("revoke-invitation", [at, dataset.invitations.get().id], post=ADMIN),
        Route("withdraw", [at, expert.user.id], post=ADMIN),
        Route("api-expert", [at, expert.user.id], put=ADMIN),
        Route("api-confirm-answer", [at, answer], post=ADMIN),
        Route("answer", [at], get=ANSWERING, post=ANSWERING),
        Route("group-part", [at, "examples"], post=ANSWERING),
        Route("api-next-question", [at], post=ANSWERING),
        Route("api-answers", [at], get=MEMBERS, post=ANSWERING),
        Route("api-read-rule", [at], post=MEMBERS),
        *(
            Route(name, [question], post=EXPERT)
            for name in ("api-answer-question", "api-skip-question", "api-undo-question", "ask-again")
        ),
        Route("change-answer", [answer], get=EXPERT),
        Route("retract-answer", [answer], post=ANSWERING),
        Route("api-answer", [answer], put=EXPERT, delete=ANSWERING),
        Route("api-answer-effect", [answer], get=ANSWERING),
        Route("record", [at, 3], get=MEMBERS),
        Route("api-record", [at, 3], get=BROWSING),
        Route("api-records", [at], get=BROWSING, post=ADMIN),
        Route("spot-check", [at], get=ANSWERING, post=ANSWERING),
        Route("api-quality", [at], get=MEMBERS),
        *(
            Route(name, [at], get=BROWSING)
            for name in ("quality", "sql", "releases", "api-dashboard", "api-rulebook", "api-sql", "api-model")
        ),
        *(Route(name, [at, 3], get=BROWSING) for name in ("why", "api-why")),
        *(Route(name, [at], post=ADMIN) for name in ("ignore-column", "new-release", "api-decisions-preview")),
        *(Route(name, [at], get=ADMIN) for name in ("audit", "api-audit", "api-erasures")),
        Route("decisions", [at], get=ADMIN, post=ADMIN),
        Route("api-decisions", [at], get=BROWSING, patch=ADMIN),
        Route("api-predict", [at], post=BROWSING),
        Route("api-releases", [at], get=BROWSING, post=ADMIN),
        *(Route(name, [at, release], get=BROWSING) for name in ("release", "compare", "api-compare")),
        Route("api-release-export", [at, release, "csv"], get=BROWSING),
        Route("api-export", [at, "csv"], get=BROWSING),
    ]
