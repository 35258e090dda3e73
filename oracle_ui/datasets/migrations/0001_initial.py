import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Dataset",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("description", models.TextField(blank=True, help_text="Who or what the records are.")),
                ("credit", models.TextField(blank=True, help_text="Where the data comes from.")),
                ("is_demo", models.BooleanField(default=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("reading", "Reading"),
                            ("preview", "Preview"),
                            ("importing", "Importing"),
                            ("ready", "Ready"),
                            ("failed", "Failed"),
                        ],
                        default="reading",
                        max_length=10,
                    ),
                ),
                ("error", models.TextField(blank=True, help_text="Why the latest file was refused.")),
                (
                    "notes",
                    models.JSONField(
                        default=list, help_text="What the reader did to the file, such as skipping a title."
                    ),
                ),
                ("rows", models.PositiveIntegerField(default=0)),
                (
                    "next_row",
                    models.PositiveIntegerField(default=0, help_text="Rows from here on are hidden or don't exist."),
                ),
                (
                    "learned_rows",
                    models.PositiveIntegerField(default=0, help_text="`next_row` as it was at the latest revision."),
                ),
                ("strategy", models.CharField(default="bayes", max_length=40)),
                ("second_opinion_rate", models.FloatField(default=0.1)),
                ("check_rate", models.FloatField(default=0, help_text="The share of questions that are spot checks.")),
                (
                    "confidence_floor",
                    models.FloatField(default=0, help_text="Below it, the model leaves a record undetermined."),
                ),
                (
                    "revision",
                    models.PositiveIntegerField(
                        default=0, help_text="Rises with all that can change a record's label."
                    ),
                ),
                (
                    "setup",
                    models.PositiveIntegerField(
                        default=0, help_text="Rises with all that outdates prepared questions."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("action", models.CharField(max_length=20)),
                ("detail", models.TextField()),
                ("answer_id", models.BigIntegerField(help_text="Of the answer that it is about.", null=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="events", to="datasets.dataset"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "role",
                    models.CharField(
                        choices=[("admin", "Admin"), ("expert", "Expert"), ("analyst", "Analyst")], max_length=10
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="invitations", to="datasets.dataset"
                    ),
                ),
                (
                    "invited_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Record",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "dataset", "row", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("row", models.IntegerField()),
                ("cells", models.JSONField()),
                (
                    "dataset",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="records",
                        to="datasets.dataset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Segment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first_row", models.PositiveIntegerField()),
                ("end_row", models.PositiveIntegerField()),
                (
                    "erased",
                    models.JSONField(
                        default=list, help_text="Rows of the run that are gone. The others keep their numbers."
                    ),
                ),
                (
                    "version",
                    models.UUIDField(default=uuid.uuid4, help_text="Changes with the content, so it can key a cache."),
                ),
                ("parquet", models.BinaryField()),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="segments", to="datasets.dataset"
                    ),
                ),
            ],
            options={
                "ordering": ["first_row"],
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("filename", models.TextField()),
                ("sheet", models.TextField(blank=True)),
                ("sheets", models.JSONField(default=list)),
                ("column_changes", models.JSONField(help_text="Given in advance, they skip the preview.", null=True)),
                (
                    "dataset",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="upload", to="datasets.dataset"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="UploadPart",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("data", models.BinaryField()),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="parts", to="datasets.upload"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Column",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveSmallIntegerField()),
                ("name", models.TextField()),
                (
                    "use",
                    models.CharField(
                        choices=[
                            ("used", "Used"),
                            ("ignored", "Ignored"),
                            ("private", "Private"),
                            ("labels", "Labels known so far"),
                        ],
                        max_length=10,
                    ),
                ),
                ("stored_format", models.JSONField()),
                ("profile", models.JSONField(default=dict)),
                ("title", models.CharField(blank=True, max_length=200)),
                ("unit", models.CharField(blank=True, max_length=40)),
                ("value_names", models.JSONField(default=dict)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="columns", to="datasets.dataset"
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
                "constraints": [
                    models.UniqueConstraint(fields=("dataset", "position"), name="one_column_per_position")
                ],
            },
        ),
        migrations.CreateModel(
            name="Label",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "position",
                    models.PositiveSmallIntegerField(
                        help_text="Never reused, so snapshots store it in place of the id."
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("definition", models.TextField(blank=True, help_text="What counts, and by when.")),
                (
                    "known_as",
                    models.JSONField(default=list, help_text="Its spellings in the column of labels known so far."),
                ),
                (
                    "known_rate",
                    models.FloatField(help_text="Its share of all records, where that is known.", null=True),
                ),
                (
                    "miss_cost",
                    models.FloatField(default=1, help_text="How many times worse missing it is than a false alarm."),
                ),
                (
                    "widened_at",
                    models.PositiveIntegerField(default=0, help_text="The dataset's revision at its last merge."),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="labels", to="datasets.dataset"
                    ),
                ),
                (
                    "merged_into",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="datasets.label"
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
                "constraints": [models.UniqueConstraint(fields=("dataset", "position"), name="one_label_per_position")],
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[("admin", "Admin"), ("expert", "Expert"), ("analyst", "Analyst")], max_length=10
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="members", to="datasets.dataset"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("dataset", "user"), name="one_role_per_person")],
            },
        ),
    ]
