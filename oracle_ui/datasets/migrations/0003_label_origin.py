from typing import Any

from django.db import migrations, models


def mark_added_labels(apps: Any, _: Any) -> None:
    """Labels take the next position as they are added, and the audit log has a line for each."""
    for dataset in apps.get_model("datasets", "Dataset").objects.all():
        first_answer = dataset.events.exclude(answer_id=None).order_by("id").first()
        if first_answer is None:
            continue
        added = dataset.events.filter(action="added", detail__startswith="the label ", id__gt=first_answer.id).count()
        late = dataset.labels.filter(position__gte=dataset.labels.count() - added)
        first_ones = dataset.labels.exclude(id__in=late)
        late.exclude(id__in=first_ones.exclude(merged_into=None).values("merged_into")).update(origin="added")


class Migration(migrations.Migration):
    dependencies = [
        ("datasets", "0002_event_rule"),
    ]

    operations = [
        migrations.AddField(
            model_name="label",
            name="origin",
            field=models.CharField(
                choices=[
                    ("first", "There before the first answer"),
                    ("added", "Added later, so earlier answers say nothing of it"),
                    ("coined", "Typed as a group's name"),
                ],
                default="first",
                max_length=10,
            ),
        ),
        migrations.RunPython(mark_added_labels, migrations.RunPython.noop),
    ]
