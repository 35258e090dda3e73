import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("datasets", "0003_label_origin"),
        ("labeling", "0003_labels_seen_so_far"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="answer",
            name="saw_label",
            field=models.BooleanField(default=False, help_text="Of a spot check, which then doesn't count as one."),
        ),
        migrations.AlterField(
            model_name="question",
            name="state",
            field=models.CharField(
                choices=[
                    ("prepared", "Prepared"),
                    ("requested", "Sent to the experts by a member"),
                    ("passed_on", "A spot check that waits for someone who wasn't shown its label"),
                    ("open", "Open"),
                    ("answered", "Answered"),
                    ("sharpened", "Answered with other conditions"),
                    ("skipped", "Skipped"),
                    ("dropped", "No longer makes sense"),
                ],
                default="prepared",
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="Sighting",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("rows", models.BinaryField(default=b"", help_text="A bit for each row, compressed.")),
                (
                    "dataset",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sightings",
                        to="datasets.dataset",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("dataset", "user"), name="one_sighting_per_person")],
            },
        ),
    ]
