from tests.app.routes import ADMIN, Route


def routes(world):
    dataset = world.team.dataset
    at = [dataset.id, dataset.labels.first().id]
    return [Route("merge-label", at, get=ADMIN, post=ADMIN), Route("api-merge-preview", at, post=ADMIN)]
