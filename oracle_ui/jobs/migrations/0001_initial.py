import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("datasets", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=40)),
                (
                    "target",
                    models.BigIntegerField(
                        help_text="The id of what it works on: the dataset, unless its kind says otherwise."
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("queued", "Queued"), ("running", "Running"), ("failed", "Failed")],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("due", models.DateTimeField(default=django.utils.timezone.now)),
                ("heartbeat", models.DateTimeField(null=True)),
                ("progress", models.FloatField(default=0)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                (
                    "outages",
                    models.PositiveSmallIntegerField(default=0, help_text="Attempts that the database let down."),
                ),
                ("error", models.TextField(blank=True)),
                (
                    "within",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="datasets.dataset",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("state", "failed"), _negated=True),
                        fields=("kind", "target", "state"),
                        name="one_job_per_state",
                    )
                ],
            },
        ),
    ]
