import uuid

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("datasets", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "version",
                    models.UUIDField(
                        default=uuid.uuid4, help_text="Keys caches, which an id reused after a restore can't."
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("revision", models.PositiveIntegerField()),
                ("end_row", models.PositiveIntegerField()),
                ("array", models.BinaryField(help_text="An entry for each row, laid out as labels.ENTRY.")),
                (
                    "model",
                    models.BinaryField(
                        help_text="As learners.Model writes it, with label ids. Empty before any evidence."
                    ),
                ),
                (
                    "is_indexed",
                    models.BooleanField(default=False, help_text="The label index holds exactly these labels."),
                ),
                ("answers", models.PositiveIntegerField(help_text="How many the model was told.")),
                ("counts", models.JSONField(help_text="Records by label position.")),
                (
                    "changed",
                    models.PositiveIntegerField(help_text="Records whose label differs from the snapshot before."),
                ),
                (
                    "confidences",
                    models.JSONField(help_text="The records that the model decides, by twentieths of confidence."),
                ),
                ("expert_weights", models.JSONField(default=dict, help_text="By user id.")),
                (
                    "surprising_answers",
                    models.JSONField(default=list, help_text="Ids of answers that the others contradict."),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="snapshots", to="datasets.dataset"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="IndexEntry",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "dataset", "row", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("row", models.IntegerField()),
                (
                    "source",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "none"), (1, "model"), (2, "imported"), (3, "expert")]
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="index",
                        to="datasets.dataset",
                    ),
                ),
                (
                    "label",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="datasets.label",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["dataset", "label", "row"], name="label_index")],
            },
        ),
    ]
