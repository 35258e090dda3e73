"""Make private each count column that experts can see although they can't see its source."""

from typing import Any

from django.db import migrations
from django.db.models import F

SHOWN = ("used", "ignored")


def hide_counts(apps: Any, _: Any) -> None:
    counts = apps.get_model("discovery", "CountColumn").objects
    exposed = counts.filter(column__use__in=SHOWN).exclude(source__use__in=SHOWN).select_related("column")
    datasets = set()
    while count := exposed.first():  # one at a time, since a count may itself be a source
        count.column.use = "private"
        count.column.save(update_fields=["use"])
        datasets.add(count.column.dataset_id)
    apps.get_model("datasets", "Dataset").objects.filter(id__in=datasets).update(
        setup=F("setup") + 1, revision=F("revision") + 1, learned_rows=F("next_row")
    )
    jobs = apps.get_model("jobs", "Job").objects
    for dataset_id in datasets:
        for kind in ("prepare questions", "relabel"):
            jobs.get_or_create(kind=kind, target=dataset_id, state="queued", defaults={"within_id": dataset_id})


class Migration(migrations.Migration):
    dependencies = [("discovery", "0001_initial"), ("jobs", "0001_initial")]
    operations = [migrations.RunPython(hide_counts)]
