from typing import Any

from django.db import migrations, models

from learners.support import catch_all_among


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


def mark_catch_alls(apps: Any, _: Any) -> None:
    for dataset in apps.get_model("datasets", "Dataset").objects.all():
        labels = list(dataset.labels.filter(merged_into=None, origin="first"))
        if (position := catch_all_among([label.name for label in labels])) is not None:
            dataset.labels.filter(id=labels[position].id).update(is_catch_all=True)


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
        migrations.AddField(
            model_name="label",
            name="is_catch_all",
            field=models.BooleanField(default=False, help_text="It takes the records that no answer gives to another."),
        ),
        migrations.RunPython(mark_added_labels, migrations.RunPython.noop),
        migrations.RunPython(mark_catch_alls, migrations.RunPython.noop),
    ]
