"""Starting analyses, telling how they stand, and dropping those that quote records which are gone."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from oracle_ui.datasets.changes import locked
from oracle_ui.datasets.models import ABILITIES, Can, Column, Dataset, Membership, Status, Use
from oracle_ui.datasets.store import Pool
from oracle_ui.digests import digest
from oracle_ui.discovery.job_kinds import ANALYSE
from oracle_ui.discovery.models import Analysis, Topic
from oracle_ui.errors import InvalidInput
from oracle_ui.jobs.models import Job
from oracle_ui.jobs.services import enqueue, progress, trouble

Json = dict[str, Any]


@dataclass(frozen=True)
class State:
    """How a member's analysis stands. `error` says why it failed or, while it is working, what holds it up."""

    status: str = "idle"
    id: int | None = None
    progress: float = 0
    error: str = ""
    outdated: bool = False
    settings: Json | None = None
    result: Json | None = None


def start(member: Membership, topic: Topic, settings: Json) -> State:
    """Replace the member's analysis of a topic. The settings are as the topic's serializer validates them."""
    datasets = _checked_datasets(member, topic, settings)
    with locked(member.dataset):
        discard(member.analyses.filter(topic=topic))
        analysis = member.analyses.create(topic=topic, settings=settings)
        analysis.datasets.set(datasets)
        enqueue(ANALYSE, member.dataset_id, target=analysis.id)
    return State("working", analysis.id, settings=settings)


def state_of(member: Membership, topic: Topic) -> State:
    analysis = member.analyses.filter(topic=topic).first()
    if analysis is None:
        return State()
    datasets = list(analysis.datasets.all())
    if readable_datasets(member).filter(id__in=[dataset.id for dataset in datasets]).count() < len(datasets):
        return State()  # they have lost their access to a linked dataset
    if analysis.status == "working":
        waiting = progress(ANALYSE, analysis.id), trouble(ANALYSE, analysis.id)
        return State("working", analysis.id, *waiting, settings=analysis.settings)
    outdated = analysis.status == "ready" and analysis.basis != basis_of(datasets, topic)
    return State(analysis.status, analysis.id, 1, analysis.error, outdated, analysis.settings, analysis.result)


def readable_datasets(member: Membership) -> QuerySet[Dataset]:
    roles = [role for role, abilities in ABILITIES.items() if Can.BROWSE in abilities]
    return Dataset.objects.filter(members__user_id=member.user_id, members__role__in=roles, status=Status.READY)


def column_named(dataset: Dataset, name: str) -> Column:
    if (column := dataset.columns.filter(name=name).first()) is None:
        raise InvalidInput(f"“{dataset}” has no column “{name[:200]}”.")
    return column


def basis_of(datasets: Iterable[Dataset], topic: str) -> str:
    """Return a digest that changes with anything that a result follows from."""
    parts = [
        (
            Pool.of(dataset).version,
            list(dataset.columns.values_list("use", "stored_format", "title", "unit", "value_names")),
            _label_basis(dataset) if topic == Topic.RULES else None,
        )
        for dataset in sorted(datasets, key=lambda dataset: dataset.id)
    ]
    return digest(*parts)


def discard(analyses: QuerySet[Analysis]) -> None:
    ids = list(analyses.values_list("id", flat=True))
    Job.objects.filter(kind=ANALYSE.name, target__in=ids).delete()
    Analysis.objects.filter(id__in=ids).delete()


def forget_erased(dataset: Dataset, **_: Any) -> None:
    discard(dataset.analyses.all())


def forget_deleted(instance: Dataset, **_: Any) -> None:
    discard(instance.analyses.all())


def _label_basis(dataset: Dataset) -> object:
    snapshot = dataset.snapshots.newest()
    return snapshot and snapshot.id, dataset.revision, list(dataset.labels.values_list("name", flat=True))


def _checked_datasets(member: Membership, topic: Topic, settings: Json) -> list[Dataset]:
    """Refuse settings that name what doesn't exist for this member, and return the datasets that they involve."""
    dataset = member.dataset
    if topic == Topic.LINKED:
        return _linked_datasets(member, settings["links"])
    if name := settings.get("column") or settings.get("entity"):
        column = column_named(dataset, name)
        if topic == Topic.COUNT_COLUMNS and column.use not in (Use.USED, Use.IGNORED):
            raise InvalidInput(f"Experts can't see “{column}”, so they can't be asked about counts in it.")
    return [dataset]


def _linked_datasets(member: Membership, links: list[Json]) -> list[Dataset]:
    ids = {link[side] for link in links for side in ("dataset", "other")}
    datasets = readable_datasets(member).in_bulk(ids)
    if unknown := ids - datasets.keys():
        raise InvalidInput(f"You can read no dataset {min(unknown)}.")
    if member.dataset_id not in ids:
        raise InvalidInput("One of the links must involve this dataset.")
    for link in links:
        if link["dataset"] == link["other"]:
            raise InvalidInput("A dataset can't be linked to itself.")
        column_named(datasets[link["dataset"]], link["key"])
        column_named(datasets[link["other"]], link["other_key"])
    if len({frozenset((link["dataset"], link["other"])) for link in links}) < len(links):
        raise InvalidInput("Two datasets can be linked by only one pair of key columns.")
    return list(datasets.values())
